from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event

import pytest

from audit.models import Door
from conversations.models import Message
from intents.dialogue.turn import Said, take_turn
from tests.standins.llm import Reply, call, calling
from tests.standins.server import DROP, HANG, Fault
from tests.support.doors import text_of, wait_until
from tests.support.outbox import run_jobs
from understanding.types import Reading

CHAT = "风把窗帘吹起来"
FILE = call("create_ticket", title="窗帘坏了")
EVENTS = {"Content-Type": "text/event-stream"}


@pytest.fixture
def falls_back(boss, written, guessing, caplog):
    """Speaks, and checks that the engine's own suggestion is what comes back."""
    guessing(CHAT, Reading("query_agents"))

    def check():
        answer = boss.say(CHAT)
        assert answer["status"] == "ask" and "窗帘" not in answer["reply"]
        assert boss.say("是")["operation"] == "query_agents"
        assert written() == []
        assert "ERROR" not in caplog.text

    return check


@pytest.mark.parametrize(
    "fault",
    [
        *[Fault(status) for status in (400, 401, 429, 500, 503, DROP)],
        Fault(200, b"<html>Welcome</html>", {"Content-Type": "text/html"}),
        Fault(200, b"{"),
        Fault(200, {"choices": []}),
        Fault(200, b"data: {broken\n\n", EVENTS),
        Fault(200, b"data: [1]\n\ndata: \xff\n\n", EVENTS),
        Fault(200, b'data: {"choices": [{"delta": {"content": 5}}]}\n\n', EVENTS),
        Fault(200, b'data: {"error": {"message": "overloaded"}}\n\n', EVENTS),
    ],
)
def test_a_broken_service_is_asked_once(model, falls_back, fault):
    model.fail(fault, times=None)
    falls_back()
    assert len(model.requests) == 1


def test_a_service_that_is_down(model, falls_back):
    model.stop()
    falls_back()


def test_a_service_that_says_nothing(model, settings, falls_back):
    settings.LLM_TIMEOUT = 0.3
    model.fail(Fault(HANG))
    falls_back()


def test_a_service_that_only_keeps_the_line_open(model, settings, falls_back):
    settings.LLM_TIMEOUT = 0.3
    model.will(Reply([Event()]))
    falls_back()


@pytest.mark.parametrize(
    "reply",
    [
        *[Reply(calls=[FILE], finish=why) for why in ("length", "content_filter", "aborted", None)],
        Reply("窗帘", finish="insufficient_system_resource"),
        *[
            calling("create_ticket", raw)
            for raw in ('{"title": "窗帘', '["窗帘"]', "null", "\ud800")
        ],
        calling("create_ticket", title="窗帘", urgency="high"),
        calling("create_ticket", title="窗帘", module="curtains"),
        calling("approve_release", id=1),
        Reply(calls=[FILE, call("no_such_tool")]),
        Reply(calls=[FILE] * 9),
        Reply(),
        Reply('<tool_call>{"name": "create_ticket", "arguments": {"title": "窗帘"}}</tool_call>'),
        Reply("<think>窗帘是什么"),
        Reply("窗帘\0"),
        Reply("窗帘\ud800"),
        Reply(["窗帘" * 1000] * 3),
        Reply(["窗帘" * 1000] * 60),
    ],
)
def test_nonsense(model, falls_back, reply):
    model.will(*[reply] * 5)
    falls_back()
    assert len(model.requests) <= 3


def test_it_may_correct_a_call(boss, model):
    model.will(calling("update_ticket", ticket=2, priority="高"))
    model.will(calling("update_ticket", ticket=2, priority="p1"))
    assert "P1" in boss.say(CHAT)["reply"]
    assert "P0、P1" in model.requests[1].json["messages"][-1]["content"]


def test_a_slow_model_holds_up_nobody(boss, visit, api, model):
    carry_on = Event()
    model.will(*[Reply([carry_on, "让你久等。"])] * 4)
    with ExitStack() as held, ThreadPoolExecutor() as threads:
        held.callback(carry_on.set)
        tabs = [held.enter_context(visit(n, level=1).tab()) for n in ("页页", "肥猫", "燕樊")]
        for tab in tabs:
            tab.say(CHAT)
        request = {"json": {"text": CHAT}, "headers": {"Idempotency-Key": "k"}}
        first = threads.submit(api("花尔", level=1).post, "/api/chat", **request)
        wait_until(lambda: len(model.requests) == 4)
        repeat = threads.submit(api("花尔").post, "/api/chat", **request)

        assert boss.say("建个工单：照常办事")["status"] == "done"
        assert "建好了" in held.enter_context(visit("冰朔").tab()).say("建个工单：页面也照常")

        carry_on.set()
        assert all(tab.until("让你久等。") for tab in tabs)
        assert first.result().json() == repeat.result().json()


def test_more_sentences_than_database_connections_can_wait_for_it(boss, visit, model):
    carry_on = Event()
    model.will(*[Reply([carry_on, "让你久等。"])] * 24)
    with ExitStack() as held:
        held.callback(carry_on.set)
        for name in ("页页", "肥猫", "燕樊", "之之", "花尔", "桔子", "Awen", "小草莓"):
            tab = held.enter_context(visit(name, level=1).tab())
            for _ in range(3):
                tab.say(CHAT)
        wait_until(lambda: len(model.requests) == 24)
        assert boss.say("建个工单：照常办事")["status"] == "done"

        tab.send(CHAT)  # one person's fourth is answered without it
        tab.until("没听出要我办的事")
        assert len(model.requests) == 24


def test_the_next_message_does_not_wait_and_a_late_answer_is_dropped(boss, written, model):
    boss.say("你好")
    carry_on = Event()
    model.will(Reply([carry_on], [FILE]))
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(boss.say, CHAT)
        wait_until(lambda: model.requests)
        assert boss.say("删掉工单2")["status"] == "confirm"
        carry_on.set()
        assert "还没想明白" in slow.result()["reply"]
    assert boss.say("确认执行")["status"] == "done"
    assert written() == ["delete_ticket"]


def test_a_message_is_answered_though_its_process_died(team, model):
    take_turn(Said(team("冰朔"), None, Door.CHAT, CHAT))  # and nobody goes on to ask the model
    run_jobs(rounds=2)
    assert "什么都没动" in Message.objects.get(speaker=None).text


def test_a_claim_is_not_streamed_either(visit, model):
    carry_on = Event()
    model.will(Reply(["我想想。", carry_on, "工单", "#77", "已", "经", "建好了。", "还有事吗？"]))
    with visit("冰朔").tab() as tab:
        tab.send(CHAT)
        updates = [tab.until("我想想。")]
        carry_on.set()
        while "message theirs" not in updates[-1]:
            updates.append(tab.until(""))
    assert "#77" not in text_of("".join(updates))
