import json

import pytest
from django.db import OperationalError

from autonomy.watching.vitals import observe_all
from conversations.messengers.models import Received
from conversations.notices import tell
from integrations.checkup import CHECKS, findings_of
from integrations.messengers import MESSENGERS, connection, feishu_frames
from integrations.models import Job
from intents.doors.messengers import handling, intake
from records.models import Ticket
from tests.standins.messenger import SECRET
from tests.standins.server import DROP, Fault
from tests.support.doors import wait_until
from tests.support.messengers import GROUP, only

SECRET_SETTING = {"feishu": "FEISHU_APP_SECRET", "dingtalk": "DINGTALK_CLIENT_SECRET"}


@pytest.fixture
def me(bot):
    number = bot.bind("冰朔")
    bot.service.posts.clear()
    return number


def tile(service):
    return next(
        seen for vital, seen in observe_all().items() if vital.key == f"{service.key}_connection"
    )


def doctor(service):
    import conversations.doctor  # noqa: F401

    return list(findings_of(CHECKS[MESSENGERS[service.key].label]))


def test_a_repeat_is_acknowledged_and_dropped(bot, me):
    message = bot.service.say(me, "建个工单：目录页白屏")
    bot.service.redeliver(message)
    bot.settle()
    bot.after(bot.service.redeliver, message)
    assert (Ticket.objects.count(), len(bot.service.posts)) == (1, 1)


@pytest.mark.parametrize("end", ["drop", "close"])
def test_it_connects_again_however_the_socket_ends(bot, me, end):
    for opened in (2, 3):
        getattr(bot.service, end)()
        bot.ask(me, f"建个工单：第{opened}次")
        assert bot.service.opened == opened


@only("dingtalk")
def test_a_ping_is_echoed_and_an_order_to_disconnect_obeyed(bot, me):
    bot.after(bot.service.event, "ping", {"opaque": "abc"}, "SYSTEM")
    assert json.loads(bot.service.answers[-1]["data"]) == {"opaque": "abc"}
    bot.after(bot.service.event, "disconnect", {"reason": "expired"}, "SYSTEM")
    wait_until(lambda: bot.service.opened == 2)


@only("feishu")
def test_it_pings(bot):
    assert wait_until(lambda: bot.service.pings) == 1


def test_frames_agree_with_the_official_sdk():
    written_by_it = bytes.fromhex(
        "080710ac0218f681801020012a0d0a047479706512056576656e7432046a736f6e3a017442027b7d4a014c"
    )
    frame = feishu_frames.decode(written_by_it)
    assert (frame.SeqID, frame.LogID, frame.service, frame.method) == (7, 300, 33554678, 1)
    assert (feishu_frames.headers_of(frame), frame.payload) == ({"type": "event"}, b"{}")
    assert frame.SerializeToString() == written_by_it


def test_nonsense_does_not_end_the_connection(bot, me):
    bot.service.push(b"\xff\xff\xff", "[]", "{", '{"headers": 3}', b"")
    bot.service.event("something.new", {"a": 1})
    for kind in ("im.message.receive_v1", "/v1.0/im/bot/messages/get"):
        bot.service.event(kind, {"sender": None, "conversationType": "1"})
    bot.ask(me, "你好")
    assert bot.service.opened == 1


def test_a_message_is_acknowledged_only_once_it_is_stored(bot, me, monkeypatch):
    waited = []

    def away(*arguments, **options):
        waited.append(len(bot.service.unanswered))
        if len(waited) == 3:
            patch.undo()
        raise OperationalError

    with monkeypatch.context() as patch:
        patch.setattr(intake.outbox, "enqueue", away)
        bot.ask(me, "建个工单：目录页白屏")
    assert waited == [1, 1, 1]
    assert (Ticket.objects.count(), Received.objects.count()) == (1, 2)


def test_a_turn_whose_answer_cannot_be_queued_did_not_happen(bot, me, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(handling.Speaker, "answer", lambda *arguments: 1 / 0)
        bot.deliver(me, "建个工单：目录页白屏")
        assert not Ticket.objects.exists()
    bot.settle(rounds=1)
    assert (Ticket.objects.count(), len(bot.service.posts)) == (1, 1)


def test_an_expired_token_and_reply_address_are_got_round(bot):
    me = bot.connect_group()
    bot.service.say(me, "建个工单：群里的", GROUP)
    bot.service.say(me, "建个工单：私聊的")
    bot.after(tell, bot.team("冰朔"), "先用一次令牌")
    with bot.service.lock:
        bot.service.say(me, "查工单", GROUP)
        bot.service.say(me, "查工单")
        bot.service.tokens.clear()
        bot.service.expire_reply_addresses()
    bot.settle()
    assert sorted(each.to for each in bot.service.posts if "共 2 个" in each.text) == [me, GROUP]


def test_throttling_and_outages_only_delay_what_is_sent(bot, me, team):
    for fault in [*bot.service.throttles, Fault(502), Fault(DROP), Fault(200, b"<html>")]:
        bot.service.fail(fault, "POST", bot.service.sending)
    for text in "一二三":
        tell(team("冰朔"), text)
    bot.settle(rounds=10)
    assert [each.text[0] for each in bot.service.posts] == list("一二三")


@only("dingtalk")
def test_one_person_s_flow_control_is_not_taken_for_success(bot, me, team):
    bot.service.fail(Fault(200, {"flowControlledStaffIdList": [me]}), path="batchSend")
    assert bot.after(tell, team("冰朔"), "今晚停机") == []
    bot.settle(rounds=1)
    assert len(bot.service.posts) == 1


@only("feishu")
def test_an_answer_whose_receipt_was_lost_is_not_shown_twice(bot, me):
    bot.service.fail(Fault(DROP, after=True), "POST", bot.service.sending)
    bot.service.say(me, "你好")
    bot.settle(rounds=2)
    assert len(bot.service.posts) == 1 and not Job.objects.exists()


def test_a_wrong_secret_is_seen_and_mends_by_itself(bot, me, team, settings):
    service, setting = bot.service, SECRET_SETTING[bot.service.key]
    assert tile(service).state == "fine"
    assert [each.state for each in doctor(service)] == ["fine", "fine"]
    assert service.opened == 1

    setattr(settings, setting, "a-wrong-secret")
    service.tokens.clear()
    service.drop()
    wait_until(lambda: tile(service).state == "fault")
    assert setting in tile(service).private[0]
    assert [(each.state, setting in each.sentence) for each in doctor(service)] == [("fault", True)]
    assert bot.after(tell, team("冰朔"), "今晚停机") == []

    setattr(settings, setting, SECRET)
    wait_until(lambda: tile(service).state == "fine")
    bot.settle(rounds=1)
    assert len(service.posts) == 1


def test_health_says_when_no_process_listens(messenger, team):
    assert "没有进程" in connection.observe(MESSENGERS[messenger.key]).sentence
