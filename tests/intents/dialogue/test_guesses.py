import re

import pytest

from understanding.types import Reading

VAGUE = "那个你看着弄"
CLOSE = Reading("update_ticket", {"ticket": 2, "status": "已完成"})
HAND_OVER = Reading("update_ticket", {"ticket": 3, "assignee": "DEV-002"})


@pytest.mark.parametrize("yes", ["是", "对", "确认执行"])
def test_a_doubtful_write_waits_for_a_yes(boss, written, guessing, yes):
    guessing(VAGUE, HAND_OVER)
    asked = boss.say(VAGUE)
    assert (asked["status"], asked["operation"], written()) == ("ask", None, [])
    assert "肥猫" in asked["reply"]
    assert boss.say(yes)["arguments"] == HAND_OVER.arguments
    assert written() == ["update_ticket"]


def test_a_bare_assent_is_no_yes(boss, written, guessing):
    guessing(VAGUE, CLOSE)
    boss.say(VAGUE)
    assert boss.say("嗯")["status"] == "ask"
    assert boss.say("好")["status"] == "ask"
    assert written() == []


@pytest.mark.parametrize("no", ["不是", "都不是", "不对！", "取消"])
def test_a_wrong_guess_is_let_go(boss, written, guessing, no):
    guessing(VAGUE, CLOSE)
    boss.say(VAGUE)
    assert "猜错了" in boss.say(no)["reply"]
    boss.say("是")
    assert written() == []


def test_a_guess_at_several_orders_shows_them_all_and_does_them_all(boss, written, guessing):
    guessing(VAGUE, CLOSE, HAND_OVER)
    asked = boss.say(VAGUE)["reply"]
    assert "#2" in asked and "#3" in asked
    boss.say("是")
    assert written() == ["update_ticket", "update_ticket"]


def test_a_dangerous_guess_still_needs_its_confirmation(boss, written, guessing):
    guessing(VAGUE, Reading("delete_ticket", {"ticket": 2}))
    boss.say(VAGUE)
    assert boss.say("确认执行")["status"] == "confirm"
    assert written() == []


def test_what_the_person_may_not_do_is_not_offered(api, guessing):
    guessing(VAGUE, Reading("delete_ticket", {"ticket": 2}))
    answer = api("小草莓", level=1).say(VAGUE)
    assert answer["status"] == "chat" and "删工单" not in answer["reply"]


@pytest.mark.parametrize(
    ("operation", "arguments", "shown"),
    [
        ("query_tickets", {"created": "last_week", "author": "DEV-002"}, ["上周（", "肥猫"]),
        ("query_tickets", {"due": "overdue", "group_by": "assignee"}, ["已逾期", "负责人"]),
        ("set_reminder", {"at": "2099-01-05T15:00", "repeat": "daily"}, ["1月5日", "每天"]),
        ("set_approvers", {"channel": "男频", "approvers": ["DEV-010"]}, ["桔子"]),
        ("help", {"topic": "delete_ticket"}, ["删工单"]),
    ],
)
def test_a_guess_is_shown_in_words(boss, guessing, operation, arguments, shown):
    guessing("那个弄一下", Reading(operation, arguments))
    reply = boss.say("那个弄一下")["reply"]
    assert [each for each in shown if each not in reply] == [] and not re.search("[A-Za-z]", reply)
