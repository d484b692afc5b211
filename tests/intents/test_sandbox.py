import random

import pytest

from accounts.models import Module
from audit import chain
from intents.registry import OPERATIONS
from records.models import Ticket
from routine.models import Reminder
from tests.intents.expectations import LATER, ORDER, WRITES
from tests.intents.scenery import set_up_releases
from tests.support.doors import refusal
from tests.support.state import last_entry, notices_of, real_state, records

QUERIES = [
    "query_tickets",
    "query_recent_syslogs",
    "query_receipts",
    "query_broadcasts",
    "query_approvals",
    "query_deployments",
    "query_agents",
    "query_developers",
    "query_my_status",
    "query_activity",
    "query_modules",
    "query_notices",
    "query_reminders",
]
LISTS = ["/tickets", "/logs", "/logs/maintenance", "/logs/receipts", "/logs/broadcasts"]
BANNER = "⚠️ 预览环境 · 你的操作不影响正式站"
CHANGES = [
    {"note": "练习 @冰朔"},
    {"status": "待验证"},
    {"assignee": "冰朔"},
    {"add_labels": ["练习"], "due": "2030-01-01"},
    {"duplicate_of": 1},
]


def random_write(dice):
    """Any write, aimed at any ticket, entry or person, whether real or not."""
    rows = [r for r in WRITES if r.operation in OPERATIONS and r.operation != "switch_environment"]
    row = dice.choice(rows)
    aims = {
        "ticket": dice.randint(1, Ticket.objects.count()),
        "tickets": [dice.randint(1, Ticket.objects.count()) for _ in range(2)],
        "problem": 1,
        "reminder": dice.randint(1, Reminder.objects.count()),
        "entry": dice.randint(1, last_entry().id),
        "dev_id": dice.choice(["DEV-002", "DEV-005", "TCS-0002"]),
    }
    arguments = {name: aims.get(name, value) for name, value in row.arguments.items()}
    if row.operation in ("update_ticket", "update_tickets"):
        arguments |= dice.choice(CHANGES)
    return row.operation, arguments


@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_of_sandbox_operations_shows_in_production(
    api, manager, team, tip, settings, seed
):
    settings.WRITES_PER_MINUTE = 1000
    dice = random.Random(seed)
    callers = {"冰朔": manager, "小草莓": api("小草莓"), "肥猫": api("肥猫")}

    def move_everyone(environment):
        for name in callers:
            team(name, level=3, environment=environment)

    def production():
        move_everyone("production")
        answers = [each.run(query).json() for each in callers.values() for query in QUERIES]
        return real_state(), answers, [notices_of(name) for name in callers]

    move_everyone("production")
    for caller in callers.values():
        caller.data("create_ticket", title="真的", module="status-board")
        caller.data("submit_syslog", content="真的")
        caller.data("set_reminder", at=LATER, content="真的")
    manager.data("create_broadcast", content="真的")
    manager.data("report_problem", title="真的")
    set_up_releases(Module.objects.get(name="status-board"), tip, with_request=True)
    before = production()

    move_everyone("preview")
    for _ in range(80):
        name = dice.choice(list(callers))
        team(name, level=dice.choice([0, 1, 2, 3, 3, 3]))
        operation, arguments = random_write(dice)
        answer = callers[name].run(operation, **arguments)
        token = answer.json().get("confirmToken")
        if token and "这不是练习" not in answer.json()["reply"]:  # the two ways out, which say so
            answer = callers[name].run(operation, **arguments, confirmToken=token)
        assert answer.status_code != 500

    assert sum(map(len, records(sandbox=True))) > 5
    assert production() == before
    assert chain.first_break() is None


@pytest.mark.parametrize(
    ("write", "arguments", "query", "page"),
    [
        ("create_ticket", {"title": "练手"}, "query_tickets", "/tickets"),
        ("submit_syslog", {"content": "练手"}, "query_recent_syslogs", "/logs"),
        (
            "submit_receipt",
            {"content": "练手", "instruction_id": ORDER},
            "query_receipts",
            "/logs/receipts",
        ),
        ("create_broadcast", {"content": "练手"}, "query_broadcasts", "/logs/broadcasts"),
    ],
)
def test_the_sandbox_shows_real_rows_and_ones_own_practice(
    api, visit, manager, write, arguments, query, page
):
    manager.data(write, **dict.fromkeys(arguments, "REAL"))
    she, he = api("小草莓", level=3), api("肥猫", level=3)
    assert she.data(write, **arguments)["sandbox"] is True

    assert she.listed("sandbox", query) == [True, False]
    assert he.listed("sandbox", query) == manager.listed("sandbox", query) == [False]
    assert "[SANDBOX] 练手" in visit("小草莓").read(page)
    assert "练手" not in visit("冰朔").read(page)
    she.data("switch_environment", environment="production")
    assert she.listed("sandbox", query) == [False]


def test_managers_see_practice_in_the_audit(api, manager):
    api("小草莓", level=1).data("create_ticket", title="练手")
    newest = manager.data("query_audit", dev_id="DEV-005")["results"][0]
    assert (newest["environment"], newest["after"]["title"]) == ("preview", "练手")


def test_a_sandbox_card_says_that_nobody_will_act_on_it(visit):
    with visit("小草莓", level=1).tab() as tab:
        reply = tab.say("给 frontend 建一个工单，标题是练手")
    assert "[SANDBOX] 练手" in reply
    assert "不会有人" in reply
    assert notices_of("肥猫") == []


def test_a_refusal_names_the_way_to_switch(api, manager):
    manager.data("create_ticket", title="真的")
    manager.data("switch_environment", environment="preview")
    assert "切到正式环境" in refusal(manager.run("update_ticket", ticket=1, priority="P0"), 403)
    assert "切到正式环境" in refusal(
        manager.run("set_permission_level", dev_id="肥猫", level=1), 403
    )
    learner = api("小草莓", level=1, environment="production")
    assert "回沙箱" in refusal(learner.run("create_ticket", title="练手"), 403)


def test_every_page_carries_the_banner_in_the_sandbox_only(visit):
    newcomer, manager = visit("小草莓", level=1), visit("冰朔")
    for path in ["/", *LISTS, "/audit", "/account"]:
        assert BANNER in newcomer.read(path)
        assert BANNER not in manager.read(path)
