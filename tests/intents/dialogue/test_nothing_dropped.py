"""What plain code makes of a sentence that was marked rightly, whatever the network's weights."""

import pytest

from records.models import Ticket
from routine.models import Reminder
from understanding import marking
from understanding.marks import Part, Span


@pytest.fixture
def marked(monkeypatch):
    """`marked(text, kind, ("role", "words"), flag="value")` fixes the marks, and gives the text."""
    fixed, mark = {}, marking.mark
    monkeypatch.setattr(marking, "mark", lambda text, **more: fixed.get(text) or mark(text, **more))

    def fix(text, kind, *spans, **flags):
        places = [Span(role, text.index(w), text.index(w) + len(w)) for role, w in spans]
        fixed[text] = [Part(kind, 0, len(text), places, flags)]
        return text

    return fix


def closed():
    return sorted(Ticket.objects.filter(status="已完成").values_list("pk", flat=True))


def test_a_filter_narrows_the_tickets_that_were_named(boss, marked):
    boss.data("update_tickets", tickets=[1, 3], priority="P3")
    text = "1到2号里P3的都关了"
    boss.say(marked(text, "update_ticket", ("ticket", "1到2"), status="已完成", prio="P3"))
    boss.say("确认执行")
    assert closed() == [1]


def test_a_filter_that_fits_none_of_those_named_is_asked_about(boss, marked):
    spans = ("ticket", "1"), ("ticket", "2"), ("of", "肥猫")
    answer = boss.say(marked("1 2里肥猫的关了", "update_ticket", *spans, status="已完成"))
    assert answer["status"] == "ask" and closed() == []


def test_a_filter_narrows_the_tickets_that_were_asked_about(boss, marked):
    boss.data("update_ticket", ticket=2, priority="P3")
    answer = boss.say(marked("1到3号哪些是P3", "query_tickets", ("ticket", "1到3"), prio="P3"))
    assert [each["arguments"] for each in answer["operations"]] == [{"ticket": 2}]


def test_a_range_in_which_nothing_fits_is_not_shown_whole(boss, marked):
    answer = boss.say(marked("1到3号哪些是P0", "query_tickets", ("ticket", "1到3"), prio="P0"))
    assert answer["status"] == "ask"


def test_a_filter_that_is_said_with_the_next_page_holds(boss, marked):
    answer = boss.say(marked("P2的下一页", "query_tickets", prio="P2", next="yes"))
    assert answer["arguments"] == {"priority": "P2", "page": 2}


def test_an_export_keeps_to_the_tickets_that_were_named(boss, marked):
    for words, arguments in (("2", {"ticket": 2}), ("封面", {"keyword": "封面"})):
        answer = boss.say(marked(f"导出{words}", "export_tickets", ("ticket", words)))
        assert answer["arguments"] == arguments
    answer = boss.say(marked("导出1到2号", "export_tickets", ("ticket", "1到2")))
    assert answer["status"] == "ask" and "1到2" in answer["reply"]


def test_an_executor_who_named_the_wrong_ticket_gets_it_back(executor, marked):
    for title in ("目录错位", "封面模糊"):
        executor.data("create_ticket", title=title)
    executor.say("把1号工单关了")
    executor.say(marked("不对 是2号", "update_ticket", ("ticket", "2"), fix="yes"))
    executor.say("确认执行")
    assert closed() == [2]


def test_the_next_page_is_of_the_list_that_was_shown_last(boss, marked):
    turn = marked("下一页", "query_tickets", next="yes")
    boss.say("最近有什么日志")
    assert boss.say(turn)["operation"] == "query_recent_syslogs"
    boss.say(marked("P2的工单", "query_tickets", prio="P2"))
    boss.say("2号工单怎么样了")
    boss.say("把2号工单关了")
    assert boss.say(turn)["arguments"] == {"priority": "P2", "page": 2}


def test_a_reminder_that_was_not_named_is_not_cancelled(boss, marked):
    boss.say("明天上午十点提醒我交稿")
    answer = boss.say(marked("取消开会的提醒", "cancel_reminder", ("about", "开会")))
    assert answer["status"] == "ask" and not Reminder.objects.get().deleted


def test_an_addition_to_a_draft_keeps_what_the_draft_said(boss, marked):
    boss.say(marked("稿子丢了，昨晚写的三章全没了", "complaint", ("title", "稿子丢了")))
    boss.say(marked("补充一下 安卓也有", "update_ticket", ("note", "安卓也有")))
    assert Ticket.objects.get(pk=4).description == "稿子丢了，昨晚写的三章全没了\n安卓也有"


def test_a_day_written_in_full_is_that_day_and_no_length(boss, marked):
    answer = boss.say(marked("1月5日关的", "query_tickets", ("closed", "1月5日")))
    assert answer["arguments"]["closed"].count("-01-05") == 2
