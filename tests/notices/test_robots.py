import logging
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from django.core import serializers
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from accounts.actor import acting
from audit.models import Door, Entry
from conversations import outgoing
from conversations.addresses import set_address
from conversations.models import Message, UnsentNotice
from conversations.notices import tell
from integrations.models import Job, ServiceState
from tests.standins.robots import KEY, SECRET
from tests.standins.server import DROP, Fault
from tests.support.outbox import run_jobs

KINDS = ["dingtalk", "feishu", "wecom"]
REAL_GAP = outgoing.GAP


@pytest.fixture
def listener(team, robots):
    """Someone whose robot has had its greeting, which is then forgotten."""

    def listen(kind, name="肥猫", secret="", key=KEY):
        person = team(name)
        set_address(acting(person, Door.PAGE), robots.address(kind, key), secret)
        run_jobs()
        robots.posted[kind].clear()
        return person

    return listen


@pytest.fixture
def wait(monkeypatch):
    """Stops the clocks that notices go by, and `wait(seconds)` moves them. Daphne keeps its own."""
    now = [time.time()]
    clock = SimpleNamespace(time=lambda: now[0])
    monkeypatch.setattr("integrations.robots.time", clock)
    monkeypatch.setattr("tests.standins.robots.time", clock)
    monkeypatch.setattr(timezone, "now", lambda: datetime.fromtimestamp(now[0], UTC))

    def wait(seconds):
        now[0] += seconds

    return wait


def inbox(person):
    return [message.text for message in Message.objects.filter(conversation__owner=person)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_notice_is_in_the_chat_at_once_and_at_the_robot_later(listener, robots, kind, settings):
    robots.secret, robots.keyword = SECRET, "光湖"
    person = listener(kind, secret=SECRET)

    tell(person, "有一个发布等你授权。", link="/releases/7", detail="status-board")
    assert (inbox(person), robots.posted[kind]) == (["有一个发布等你授权。"], [])

    run_jobs()
    assert robots.posted[kind] == [
        f"【光湖】肥猫：有一个发布等你授权。\nstatus-board\n{settings.PUBLIC_URL}/releases/7"
    ]
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    ("kind", "key", "reason"),
    [
        ("dingtalk", KEY, "错误码 310000）：请检查加签密钥"),
        ("feishu", KEY, "错误码 19021）：请检查签名密钥"),
        ("wecom", "0" * 36, "错误码 93000）：这个地址无效"),
    ],
)
def test_200_with_an_error_code_counts_as_not_sent(listener, robots, kind, key, reason):
    robots.secret = SECRET
    person = listener(kind, key=key)
    tell(person, "今晚停机")
    run_jobs(rounds=3)

    assert robots.posted[kind] == []
    assert reason in Job.objects.get(state=Job.State.PARKED).reason
    assert sum(reason in text for text in inbox(person)) == 1

    set_address(acting(person, Door.PAGE), robots.address(kind), SECRET)
    run_jobs(rounds=3)
    assert "".join(robots.posted[kind]).count("今晚停机") == 1
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    "fault",
    [
        Fault(200, {}),
        Fault(200, {"errcode": None}),
        Fault(200, {"errcode": False}),
        Fault(200, {"code": 0}),
        Fault(200, [0]),
        Fault(200, b"<html>ok</html>"),
        Fault(200, {"errcode": 130101}),
        Fault(429),
        Fault(502),
        Fault(DROP),
    ],
)
def test_anything_but_an_explicit_zero_is_tried_again(listener, robots, fault):
    person = listener("dingtalk")
    robots.fail(fault)
    tell(person, "今晚停机")

    run_jobs()
    assert person.notice_addresses.get().trouble
    run_jobs(rounds=1)

    assert len(robots.posted["dingtalk"]) == 1
    assert not person.notice_addresses.get().trouble


def test_a_retry_hours_later_is_signed_afresh(listener, robots, wait):
    robots.secret = SECRET
    person = listener("feishu", secret=SECRET)
    robots.fail(Fault(503))
    tell(person, "今晚停机")
    run_jobs()
    wait(3 * 3600)
    run_jobs()
    assert len(robots.posted["feishu"]) == 1


def test_one_robot_s_limit_holds_up_no_other(listener, robots):
    limited, other = listener("dingtalk"), listener("wecom", "桔子")
    robots.fail(Fault(200, {"errcode": 130101}), path="/robot/send")
    tell(limited, "一")
    tell(other, "二")
    run_jobs()

    assert len(robots.posted["wecom"]) == 1
    job = Job.objects.get()
    assert job.due_at - job.created_at >= timedelta(minutes=10)


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        (
            "dingtalk",
            Fault(200, {"errcode": 660026, "errmsg": "sending too many messages per minute"}),
        ),
        ("feishu", Fault(400, {"code": 9499, "msg": "too many request", "data": {}})),
    ],
)
def test_every_way_of_saying_slow_down_is_waited_out(listener, robots, kind, answer):
    person = listener(kind)
    robots.fail(answer)
    tell(person, "有一个发布等你授权。")
    run_jobs()
    assert Job.objects.get().state == Job.State.WAITING
    run_jobs(rounds=1)
    assert len(robots.posted[kind]) == 1


def test_the_same_code_for_a_malformed_request_is_a_refusal(listener, robots):
    person = listener("feishu")
    robots.fail(Fault(400, {"code": 9499, "msg": "Bad Request", "data": {}}))
    tell(person, "今晚停机")
    run_jobs()
    assert Job.objects.get().state == Job.State.PARKED


def test_a_redirect_is_not_followed(listener, robots):
    person = listener("wecom")
    robots.fail(Fault(307, headers={"Location": f"{robots.url}/elsewhere"}))
    tell(person, "今晚停机")
    run_jobs()
    assert robots.received(path="/elsewhere") == []
    assert Job.objects.get().state == Job.State.PARKED


def test_people_who_share_a_robot_get_one_message(listener, robots):
    for person in [listener("wecom", name) for name in ("肥猫", "桔子", "花尔")]:
        tell(person, "今晚停机", link="/logs/broadcasts")
    run_jobs()
    [message] = robots.posted["wecom"]
    assert message.startswith("【光湖】肥猫、桔子、花尔：今晚停机\n")


def test_a_flood_is_merged_and_stays_within_the_rate(listener, robots, wait, monkeypatch):
    people = [listener("wecom", name) for name in ("肥猫", "桔子")]
    monkeypatch.setattr(outgoing, "GAP", REAL_GAP)
    for second in range(130):
        if second < 120:
            tell(people[second % 2], f"第{second}条。")
        run_jobs()
        assert not people[0].notice_addresses.get().trouble
        wait(1)

    said = "".join(robots.posted["wecom"])
    assert [said.count(f"第{second}条。") for second in range(120)] == [1] * 120


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    kind=st.sampled_from(KINDS),
    texts=st.lists(
        st.tuples(st.text('汉😀a<"\x01', min_size=1), st.integers(1, 3000)), min_size=1, max_size=4
    ),
)
def test_any_text_fits_the_robot_and_keeps_its_link(team, robots, wait, kind, texts):
    wait(3600)
    person = team("肥猫")
    person.notice_addresses.all().delete()
    set_address(acting(person, Door.PAGE), robots.address(kind))
    robots.posted[kind].clear()
    for number, (text, times) in enumerate(texts):
        tell(person, text * times, link=f"/tickets/{number}")
    run_jobs(rounds=6)

    said = "".join(robots.posted[kind])
    assert all(f"/tickets/{number}" in said for number in range(len(texts)))
    assert "<" not in said  # which could @ everyone, or make a link


@pytest.mark.parametrize("kind", KINDS)
def test_the_address_and_secret_are_never_shown(listener, robots, visit, caplog, kind):
    caplog.set_level(logging.INFO)
    key = KEY.replace("7", "8")
    person = listener(kind, secret=SECRET, key=key)  # refused, in words that quote the key
    robots.stop()
    tell(person, "今晚停机")
    run_jobs()

    stored = [row for model in (Entry, Job, Message, ServiceState) for row in model.objects.all()]
    shown = serializers.serialize("json", stored) + caplog.text + visit("肥猫").get("/account").text
    assert "连不上" in shown
    assert key not in shown
    assert SECRET not in shown


def test_a_secret_in_a_notice_does_not_reach_the_group(listener, robots):
    tell(listener("wecom"), "用这个 ghp_" + "a" * 36)
    run_jobs()
    assert "用这个 ghp_••••••" in robots.posted["wecom"][0]


def test_someone_who_has_left_is_told_nothing_more(listener, robots, team):
    tell(listener("wecom"), "内部消息")
    team("肥猫", is_active=False)
    run_jobs()
    assert (robots.posted["wecom"], UnsentNotice.objects.count()) == ([], 0)
