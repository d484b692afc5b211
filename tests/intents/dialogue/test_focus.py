import pytest

from records.models import Ticket


def closed():
    return sorted(Ticket.objects.filter(status="已完成").values_list("pk", flat=True))


@pytest.mark.parametrize("text", ["把它关了", "把刚才那个关了"])
def test_it_is_the_ticket_just_spoken_of(boss, text):
    boss.say("建个工单：首页白屏")
    boss.say("谢谢")
    boss.say(text)
    assert closed() == [4]


def test_a_list_keeps_its_order_while_its_tickets_are_dealt_with(boss):
    first, second, _ = (each["id"] for each in boss.say("看看所有工单")["data"]["results"])
    assert boss.say("把第二个改成P0")["arguments"]["ticket"] == second
    assert boss.say("把它交给肥猫")["arguments"]["ticket"] == second
    boss.say("把第一个关了")
    assert closed() == [first]


@pytest.mark.parametrize(
    "between", ["看看所有工单", "写SYSLOG：联调完成", "有哪些Agent", "99号工单怎么样了"]
)
def test_it_never_reaches_back_past_something_else(boss, between):
    boss.say("1号工单怎么样了")
    boss.say(between)
    assert boss.say("把它关了")["status"] != "done"
    assert closed() == []


def test_a_bare_place_opens_that_ticket(boss):
    second = boss.say("看看所有工单")["data"]["results"][1]
    assert second["title"] in boss.say("第二个")["reply"]


def test_a_place_past_the_end_of_the_list_is_asked_about(boss):
    boss.say("看看所有工单")
    assert boss.say("把第五个关了")["status"] == "ask"
    assert closed() == []


def test_it_after_a_new_ticket_in_the_same_message_is_not_the_older_one(boss):
    boss.say("1号工单怎么样了")
    boss.say("建个工单「首页白屏」。然后把它关了")
    assert closed() == []


def test_each_conversation_has_its_own(boss):
    boss.say("1号工单怎么样了")
    boss.conversation = None
    boss.say("把它关了")
    assert closed() == []
