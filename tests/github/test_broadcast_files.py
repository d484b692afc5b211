import random
from itertools import count

import pytest
import yaml

from audit.origin import the_system
from conversations.models import Message
from integrations import outbox
from integrations.models import Job
from tests.standins.github import PROTECTIONS
from tests.standins.server import DROP, HANG, Fault
from tests.support.outbox import run_jobs


def files_on(hub, branch):
    files = hub.files(branch).items()
    return {path: text.decode() for path, text in files if path.startswith("broadcasts-outbox/")}


def card_of(name):
    return Message.objects.get(conversation__owner__name=name, card__kind="broadcast").card


def test_each_recipient_gets_a_file_and_the_card_becomes_a_link(api, hub):
    title = '停机: "今晚" [skip ci] fixes #1'
    sent = api("冰朔").data("create_broadcast", title=title, content="十点停机。\n---\n请保存。")
    assert (hub.requests, card_of("肥猫")["github"]) == ([], {"state": "waiting"})

    run_jobs()

    files = files_on(hub, "main")
    assert len(files) == 10
    _, head, body = files[f"broadcasts-outbox/DEV-002/{sent['id']}.md"].split("---\n", 2)
    assert body == "\n十点停机。\n---\n请保存。\n"
    assert yaml.safe_load(head) == {
        "id": sent["id"],
        "title": title,
        "from": "TCS-0002",
        "to": "DEV-002",
        "date": sent["created_at"],
    }
    assert not any("skip ci" in commit["message"] for commit in hub.commits.values())
    assert card_of("肥猫")["github"]["url"].endswith("/tree/main/broadcasts-outbox")


def test_the_sandbox_writes_to_the_preview_branch_only(api, hub):
    main = hub.branches["main"]
    api("冰朔", environment="preview").data("create_broadcast", content="练习", target="肥猫")
    run_jobs()

    [(path, text)] = files_on(hub, "preview").items()
    assert path.startswith("broadcasts-outbox/DEV-002/")
    assert "[SANDBOX]" in text
    assert hub.branches["main"] == main


def test_without_github_nothing_claims_to_reach_it(api):
    api("冰朔").data("create_broadcast", content="今晚停机", target="肥猫")
    assert (card_of("肥猫")["github"], Job.objects.count()) == (None, 0)


def test_a_hanging_github_does_not_hold_up_the_reply(api, hub):
    hub.fail(Fault(HANG), times=None)
    manager = api("冰朔")
    assert manager.data("create_broadcast", content="今晚停机")["id"]
    assert manager.data("query_repo_status")["source"] == "github"
    assert hub.requests == []


@pytest.mark.parametrize("seed", range(3))
def test_whatever_goes_wrong_each_file_is_committed_once(api, hub, seed):
    dice = random.Random(seed)
    faults = [Fault(status, after=after) for status in (500, 502, DROP) for after in (False, True)]
    faults += [Fault(429, headers={"Retry-After": 70}), Fault(403, {"message": "API rate limit"})]

    def fault_for(request):
        if request.method == "GET":
            return dice.choice(faults) if dice.random() < 0.05 else None
        if request.method == "PUT" and dice.random() < 0.1:
            return Fault(409, {"message": "is at 1a2b3c but expected 4d5e6f"})
        return dice.choice(faults) if dice.random() < 0.4 else None

    hub.fault_for = fault_for
    for environment in ("preview", "production", "preview", "production"):
        api("冰朔", environment=environment).data("create_broadcast", content=environment)
    run_jobs(rounds=300)

    assert not Job.objects.exists()
    assert len(hub.received("PUT")) > 45
    assert len(hub.commits) == 1 + 40
    for branch, environment in [("main", "production"), ("preview", "preview")]:
        texts = files_on(hub, branch).values()
        assert sum(text.endswith(f"\n{environment}\n") for text in texts) == 20
    assert len(files_on(hub, "main")) == 20


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda hub: hub.protected.add("main"), "main 分支受保护"),
        (lambda hub: hub.lacking.add("contents:write"), "Contents: Read and write"),
    ],
)
def test_a_refusal_is_parked_explained_and_can_be_retried(api, hub, spoil, reason):
    spoil(hub)
    api("冰朔").data("create_broadcast", content="今晚停机", target="肥猫")
    run_jobs(rounds=3)

    assert reason in card_of("肥猫")["github"]["reason"]
    assert reason in Message.objects.get(conversation__owner__name="冰朔").text

    hub.protected.clear()
    hub.lacking.clear()
    outbox.retry(the_system(), Job.objects.all())
    run_jobs()
    assert card_of("肥猫")["github"]["url"].endswith("/blob/main/broadcasts-outbox/DEV-002/1.md")


@pytest.mark.parametrize("protection", PROTECTIONS)
def test_every_kind_of_protection_is_named_at_the_first_try(api, hub, protection):
    hub.protected.add("main")
    hub.protection = protection
    api("冰朔").data("create_broadcast", content="今晚停机", target="肥猫")
    run_jobs(rounds=3)

    assert "main 分支受保护" in card_of("肥猫")["github"]["reason"]
    assert len(hub.received("PUT")) == 1


def test_a_conflict_that_never_ends_is_parked_and_holds_up_no_later_broadcast(api, hub):
    hub.fail(Fault(409, {"message": "Something new"}), "PUT", "/1.md", times=None)
    for content in ("一", "二"):
        api("冰朔").data("create_broadcast", content=content, target="肥猫")
    run_jobs(rounds=20)

    assert list(files_on(hub, "main")) == ["broadcasts-outbox/DEV-002/2.md"]
    assert "Something new" in Job.objects.get(state=Job.State.PARKED).reason


def test_someone_else_s_file_is_not_overwritten_and_blocks_no_later_one(api, hub):
    hub.push({"broadcasts-outbox/DEV-002/1.md": "以前的广播"})
    for content in ("一", "二"):
        api("冰朔").data("create_broadcast", content=content, target="肥猫")
    run_jobs()

    assert files_on(hub, "main")["broadcasts-outbox/DEV-002/1.md"] == "以前的广播"
    assert "没有覆盖" in Job.objects.get().reason
    assert len(files_on(hub, "main")) == 2


def test_a_pasted_token_is_not_committed(api, hub):
    api("冰朔").data("create_broadcast", content="新令牌 ghp_" + "a" * 36, target="肥猫")
    run_jobs()
    [text] = files_on(hub, "main").values()
    assert text.endswith("新令牌 ghp_••••••\n")


def test_the_back_off_starts_afresh_with_each_file(api, hub):
    api("冰朔").data("create_broadcast", content="十点停机")
    puts = count()
    hub.fault_for = lambda request: request.method == "PUT" and next(puts) % 2 and Fault(502)

    run_jobs(rounds=5)

    assert len(files_on(hub, "main")) == 6
    assert Job.objects.get(kind="github.broadcast").failures == 1


def test_a_broadcast_to_one_person_never_goes_to_a_public_repository(api, hub):
    hub.is_private, manager = False, api("冰朔")
    asked = {"content": "稿费的事", "target": "肥猫"}
    readers = manager.run("create_broadcast", **asked).json()["data"]["facts"]["谁能看到"]
    assert "肥猫" in readers and "GitHub" in readers

    manager.data("create_broadcast", **asked)
    run_jobs()

    assert (files_on(hub, "main"), card_of("肥猫")["github"]) == ({}, {"state": "withheld"})
