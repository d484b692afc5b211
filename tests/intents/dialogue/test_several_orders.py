from records.models import Ticket


def test_both_are_done_in_order_and_both_are_reported(boss, written):
    answer = boss.say("建个工单：首页白屏。再把 #3 关了")
    assert written() == ["create_ticket", "update_ticket"]
    assert [(o["operation"], o["status"], o["data"]["id"]) for o in answer["operations"]] == [
        ("create_ticket", "done", 4),
        ("update_ticket", "done", 3),
    ]
    assert (answer["operation"], answer["data"]["id"]) == ("update_ticket", 3)
    assert "#4" in answer["reply"] and "#3" in answer["reply"]


def test_a_failure_stops_the_rest_and_says_so(boss, written):
    answer = boss.say("回滚 frontend，然后写个日志：清理完毕")
    assert (answer["status"], answer["success"]) == ("failed", False)
    assert "清理完毕" in answer["reply"] and "没有做" in answer["reply"]
    assert written() == []


def test_the_second_waits_behind_a_confirmation(boss, written):
    assert "再办" in boss.say("删掉工单3，然后把#2改成P0")["reply"]
    assert written() == []
    boss.say("确认执行")
    assert written() == ["delete_ticket", "update_ticket"]


def test_one_confirmation_does_not_cover_a_second_dangerous_order(boss):
    boss.say("删掉工单3，然后删掉工单2")
    assert boss.say("确认执行")["status"] == "confirm"
    assert boss.data("query_tickets")["count"] == 2


def test_cancelling_names_what_is_left_undone(boss):
    boss.say("把#2改成P0，然后删掉工单3，再写个日志：清理完毕")
    reply = boss.say("取消")["reply"]
    assert "删工单" in reply and "清理完毕" in reply and "改工单" not in reply
    assert Ticket.objects.get(pk=2).priority == "P0"
