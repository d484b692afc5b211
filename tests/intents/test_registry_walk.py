"""Every operation at every level, in both environments, by socket and by REST."""

import re

import pytest

from conversations.models import Message
from integrations.models import Job
from intents.registry import OPERATIONS
from tests.intents.expectations import ROWS
from tests.intents.scenery import arrange
from tests.support.state import last_entry, whole_state

# A door gives a function that asks for a row, and gives each status that it meets on the way.


@pytest.fixture
def rest(api):
    caller = api("小草莓")

    def ask(row, numbers):
        def filled(value):
            if isinstance(value, list):
                return [filled(each) for each in value]
            return value.format(**numbers) if isinstance(value, str) else value

        arguments = {name: filled(value) for name, value in row.arguments.items()}
        response = caller.run(row.operation, **arguments)
        if token := response.json().get("confirmToken"):
            yield "confirm"
            response = caller.run(row.operation, **arguments, confirmToken=token)
        assert response.status_code != 500
        yield {200: "done", 403: "denied"}.get(response.status_code, "failed")

    return ask


@pytest.fixture
def socket(visit):
    """One socket for all the cells, so it was opened before each change of level."""
    with visit("小草莓").tab() as tab:

        def say(sentence):
            return re.search(r'class="message theirs (\w+)', tab.say(sentence))[1]

        def ask(row, numbers):
            status = say(row.sentence.format(**numbers))
            assert Message.objects.exclude(status="").latest("id").operation == row.operation
            if status == "confirm":
                yield status
                status = say("确认执行")
            yield status

        yield ask


def outcome(ask, row, numbers, expected):
    real, practice = before = whole_state()
    audited, jobs = last_entry().id, Job.objects.count()
    statuses = ask(row, numbers)
    status = next(statuses)
    if expected == "+" and status != "denied":
        return "+"
    if confirmed := status == "confirm":
        assert whole_state() == before
        status = next(statuses)
    real_now, practice_now = whole_state()
    if status == "done":
        letter = "w" if real_now != real else "s" if practice_now != practice else "r"
        is_audited = last_entry().id > audited
        if letter == "r" and is_audited and Job.objects.count() > jobs:
            letter = "j"
        assert is_audited == (letter != "r")
        return letter.upper() if confirmed else letter
    assert (real_now, practice_now) == before
    entry = last_entry()
    assert (entry.id, entry.operation, entry.outcome) == (audited + 1, row.operation, status)
    # A sandbox ticket that one may not see is refused as if it did not exist.
    is_hidden = any("sandbox" in name for name in numbers)
    return "." if (status == "denied" or is_hidden) and not confirmed else "!"


@pytest.mark.parametrize("door", ["rest", "socket"])
@pytest.mark.parametrize(
    "row",
    ROWS,
    ids=lambda row: "-".join(
        [row.operation, *(str(v) for v in row.arguments.values() if str(v).isascii())]
    ),
)
def test_who_may_do_what(row, door, team, tip, request, settings):
    settings.WRITES_PER_MINUTE = 100
    ask = request.getfixturevalue(door)
    found = []
    for environment, cells in zip(["preview", "production"], row.outcomes.split(), strict=True):
        found.append("")
        for level, expected in enumerate(cells):
            team("小草莓", level=level, environment=environment, status="", round="")
            found[-1] += outcome(ask, row, arrange(team, row, tip), expected)
    assert " ".join(found) == row.outcomes


def test_every_declared_operation_has_a_row():
    assert set(OPERATIONS) == {row.operation for row in ROWS}


@pytest.mark.parametrize("level", range(4))
@pytest.mark.parametrize(("half", "environment"), [(0, "preview"), (1, "production")])
def test_the_tools_on_offer_are_those_that_would_run(api, level, half, environment):
    usable = {row.operation for row in ROWS if row.outcomes.split()[half][level] != "."}
    tools = (
        api("小草莓", level=level, environment=environment, round="")
        .get("/api/tools")
        .json()["data"]
    )
    assert {tool["name"] for tool in tools["results"]} == usable
