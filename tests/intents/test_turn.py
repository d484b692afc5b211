"""What a turn does with no lock held, and what it checks when it takes the lock."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from threading import Event
from urllib.parse import urlsplit

import pytest
from channels.layers import get_channel_layer

from accounts.errors import Invalid
from audit import transactions
from audit.models import Entry
from audit.trail import record
from audit.transactions import exclusive, is_writing
from conversations.models import Conversation, Message
from intents.dialogue import reading
from intents.registry import OPERATIONS
from records.models import Syslog, Ticket
from tests.support.doors import PATIENCE, at_once, refusal
from tests.support.site import aside

FILE = "帮我建一个工单，标题是测试工单"


@pytest.fixture
def declare(monkeypatch):
    """Changes an operation's declaration for the chat."""
    return lambda name, **values: monkeypatch.setitem(
        OPERATIONS, name, replace(OPERATIONS[name], **values)
    )


@pytest.fixture
def while_reading(monkeypatch):
    """Has something happen, once, between a turn's reading and its commit."""
    read = reading.read

    def arrange(event):
        def interrupted(exchange):
            monkeypatch.setattr(reading, "read", read)
            assert not is_writing()
            aside(event)
            return read(exchange)

        monkeypatch.setattr(reading, "read", interrupted)

    return arrange


def test_a_level_lost_while_the_sentence_is_read_counts(api, team, while_reading):
    speaker = api("肥猫", level=3, environment="production")
    while_reading(partial(team, "肥猫", level=0))
    assert speaker.say(FILE)["status"] == "denied"
    assert not Ticket.objects.exists()


def test_a_question_that_is_dropped_meanwhile_is_not_answered(manager, while_reading):
    assert manager.say("帮我建一个工单")["status"] == "ask"
    while_reading(lambda: Conversation.objects.update(memory={}))
    assert manager.say("窗帘")["status"] != "done"
    assert not Ticket.objects.exists()
    assert Message.objects.filter(text="窗帘").count() == 1


def test_one_confirmation_said_many_times_at_once_runs_once(manager):
    manager.say("发个广播：今晚十点停机")
    answers = at_once([partial(manager.say, "确认执行")] * 6)
    assert [each["status"] for each in answers].count("done") == 1


def test_a_slow_preparation_holds_nobody_up(manager, api, declare):
    started, carry_on, calls = Event(), Event(), []

    def prepare(by, args):
        calls.append(is_writing())
        started.set()
        return carry_on.wait(PATIENCE)

    handler = OPERATIONS["submit_syslog"].handler
    declare("submit_syslog", prepare=prepare, handler=lambda by, a: by.prepared and handler(by, a))
    manager.headers["Idempotency-Key"] = "k"
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(manager.say, f"{FILE}，然后写SYSLOG：一条")
        assert started.wait(PATIENCE)
        assert api("肥猫", level=2, environment="production").say(FILE)["status"] == "done"
        carry_on.set()
        assert [each["status"] for each in slow.result()["operations"]] == ["done", "done"]
    assert calls == [False]
    assert (Ticket.objects.count(), Syslog.objects.count()) == (2, 1)


def test_a_preparation_comes_after_the_checks_and_its_refusal_is_audited(manager, api, declare):
    def prepare(by, args):
        raise Invalid("这张表读不了。")

    declare("create_ticket", prepare=prepare)
    assert api("小草莓").say(FILE)["status"] == "denied"
    assert manager.say(FILE)["reply"] == Entry.objects.first().summary == "这张表读不了。"


def test_an_entry_that_comes_first_keeps_its_name(manager, declare):
    handler = OPERATIONS["create_ticket"].handler
    declare("create_ticket", handler=lambda by, a: record(by, "tidy", "顺手") and handler(by, a))
    manager.say(FILE)
    assert list(Entry.objects.values_list("operation", "arguments", "counted")[:2]) == [
        ("create_ticket", {"title": "测试工单"}, True),
        ("tidy", {}, False),
    ]


def test_a_writer_that_never_ends_gets_the_others_a_503(manager, monkeypatch):
    monkeypatch.setattr(transactions, "LONGEST_WAIT", 0.1)
    with exclusive():
        assert "别的写入" in refusal(aside(manager.run, "create_ticket", title="白屏"), 503)
        assert "别的写入" in refusal(aside(manager.get, "/healthz"), 503)
        assert aside(manager.run, "query_tickets").status_code == 200


def press(visitor, operation, arguments=(), **fields):
    visitor.headers["HX-Request"] = "true"
    arguments = json.dumps(dict(arguments))
    return visitor.submit("/chat/order", operation=operation, arguments=arguments, **fields)


def test_a_button_on_a_page_is_answered_and_audited_like_a_sentence(visit):
    page = visit("冰朔")
    answer = press(page, "create_ticket", {"priority": "P0"}, title="白屏", id="1")
    assert 'data-status="done"' in answer.text and "建好了" in answer.text
    assert press(page, "create_ticket", title="白屏", id="1").status_code == 204
    entry = Entry.objects.get(operation="create_ticket")
    assert (entry.door, entry.sentence) == ("page", "建工单（优先级：P0，标题：白屏）")
    conversation = Conversation.objects.get(title="页面上办的事")
    assert entry.counted and entry.sentence in page.read(f"/chat/{conversation.pk}")


def test_a_button_passes_the_gate(visit):
    answer = press(visit("小草莓"), "create_ticket", title="白屏")
    assert 'data-status="denied"' in answer.text
    assert Entry.objects.first().outcome == "denied"


def test_a_dangerous_button_leads_to_its_confirmation(visit):
    page = visit("冰朔")
    press(page, "create_ticket", title="白屏")
    where = press(page, "delete_ticket", ticket=1).headers["HX-Redirect"]
    assert not Ticket.objects.get().deleted
    with page.tab(where.split("/")[-1]) as tab:
        assert "已删除" in tab.say("确认执行")


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("", {}),
        ("no_such", {}),
        ("create_ticket", {"x": "\0"}),
        ("create_ticket", {"title": "长" * 30_000}),
        ("update_ticket", {"ticket": {}, "assignee": []}),
        ("update_tickets", {"tickets": 5, "module": {}, "due": [1]}),
    ],
)
def test_a_bad_order_is_refused_in_words(visit, operation, arguments):
    page = visit("冰朔")
    answer = press(page, operation, arguments)
    assert answer.status_code < 500 and 'data-status="failed"' in answer.text
    assert "建好了" in press(page, "create_ticket", title="之后照常").text


def test_an_order_on_the_socket_answers_no_question(visit):
    with visit("冰朔").tab() as tab:
        tab.say("发个广播：今晚十点停机")
        answer = tab.say("", operation="create_ticket", arguments={"title": "白屏"})
        assert "建好了" in answer and "没有执行" in answer
        assert "没有等你确认" in tab.say("确认执行")


def test_slow_work_under_the_lock_is_noticed(site, team, tmp_path, slow_under_lock):
    with exclusive():
        (tmp_path / "file").write_text("")
        socket.create_connection(("127.0.0.1", urlsplit(site).port)).close()
    assert {each.split(":")[0] for each in slow_under_lock} >= {"open", "socket.connect"}
    slow_under_lock.clear()


def test_a_slow_turn_on_one_socket_holds_up_no_other(visit, declare):
    started, carry_on = Event(), Event()
    declare("submit_syslog", prepare=lambda by, args: started.set() or carry_on.wait(PATIENCE))
    with visit("冰朔").tab() as slow, visit("肥猫", level=1).tab() as other:
        first, second = slow.send("写SYSLOG：一条"), slow.send("写SYSLOG：两条")
        assert started.wait(PATIENCE)
        assert "建好了" in other.say(FILE)
        carry_on.set()
        assert slow.until(first) and slow.until(second)
    assert [log.content for log in Syslog.objects.order_by("id")] == ["一条", "两条"]


def test_a_socket_is_not_told_of_its_own_turn_but_its_neighbour_is(visit, monkeypatch):
    layer, told = get_channel_layer(), []
    send = layer.send
    browser = visit("冰朔")
    with browser.tab() as speaking, browser.tab(speaking.conversation) as watching:
        monkeypatch.setattr(layer, "send", lambda to, hint: told.append(hint) or send(to, hint))
        speaking.say(FILE)
        watching.until("建好了")
    assert [hint["type"] for hint in told].count("conversation.changed") == 1
