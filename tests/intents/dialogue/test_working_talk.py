"""Talk as it goes in a working day: corrections, pauses, lists, and parts that cannot be done."""

from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Developer
from conversations.messages import post
from conversations.models import Conversation
from records.models import Ticket
from routine.models import Reminder


def closed():
    return sorted(Ticket.objects.filter(status="已完成").values_list("pk", flat=True))


@pytest.mark.parametrize("text", ["过完年，把3号关了", "糟了，把2号关了", "举个例子，把2号关了"])
def test_what_only_sounds_like_an_order_closes_nothing(boss, text):
    boss.say(text)
    assert closed() == []


def test_an_exception_is_the_one_ticket_left_alone(boss):
    assert boss.say("把2号以外的工单关了")["status"] == "confirm"
    boss.say("确认执行")
    assert closed() == [1, 3]


def test_each_part_of_a_filing_goes_to_its_own_field(boss):
    boss.say("建个工单 周五前把版权页加上 给桔子 P1")
    filed = Ticket.objects.get(pk=4)
    assert (filed.title, filed.assignee.name, filed.priority) == ("把版权页加上", "桔子", "P1")
    assert filed.due.weekday() == 4


@pytest.mark.parametrize("aside", ["等一下啊 我截个图", "我刚才不是说了吗", "没关的工单"])
def test_an_aside_is_no_title(boss, written, aside):
    boss.say("建个工单")
    boss.say(aside)
    assert written() == []


def test_a_question_waits_through_any_number_of_pauses(boss):
    boss.say("建个工单")
    for pause in ("等下 我截个图", "稍等 我接个电话", "等一下"):
        assert boss.say(pause)["status"] == "ask"
    assert boss.say("运费多算了")["data"]["title"] == "运费多算了"


def test_an_order_of_its_own_does_not_say_which_ticket_to_close(boss):
    assert boss.say("把工单关了")["status"] == "ask"
    reply = boss.say("给 #2 加备注：还在排查")["reply"]
    assert closed() == [] and Ticket.objects.get(pk=2).notes.count() == 1 and "没有做" in reply


def test_it_is_the_ticket_of_the_notice_that_came_last(boss):
    boss.say("1号工单怎么样了")
    post(
        Conversation.objects.get(pk=boss.conversation),
        f"肥猫把{Ticket.objects.get(pk=3)}交给了你。",
    )
    boss.say("把它关了")
    assert closed() == [3]


@pytest.mark.parametrize("title", ["那个按钮点不动", "作品下线以后还能搜到"])
def test_a_title_keeps_its_first_words(boss, title):
    assert boss.say(f"建个工单，标题是{title}")["data"]["title"] == title


@pytest.mark.parametrize(
    ("text", "operation", "arguments"),
    [
        ("肥猫的工单有几个没关", "query_tickets", {"assignee": "DEV-002", "status": "未关闭"}),
        ("查一下白屏的工单", "query_tickets", {"keyword": "白屏"}),
        ("有哪些逾期了", "query_tickets", {"due": "overdue"}),
        ("取消公开 人物表.html", "withdraw_page", {"name": "人物表.html"}),
        ("正式站链接给我", "query_deployments", {}),
        ("封面那个给桔子", "update_ticket", {"ticket": 2, "assignee": "DEV-010"}),
    ],
)
def test_the_answer_is_to_the_question_that_was_asked(boss, text, operation, arguments):
    answer = boss.say(text)
    assert (answer["operation"], answer["arguments"]) == (operation, arguments)


def test_what_was_just_filed_can_be_corrected_and_added_to(boss):
    boss.say("提个bug 目录页白屏 P1")
    boss.say("不对 是P0")
    boss.say("补充一下 安卓也有")
    filed = Ticket.objects.get(pk=4)
    assert (filed.priority, filed.notes.get().text) == ("P0", "安卓也有")


@pytest.mark.parametrize("errand", ["看2号", "关2号", "回2号", "改2号", "验2号"])
def test_a_reminder_of_a_verb_and_a_number_keeps_its_words(boss, errand):
    boss.say(f"明天上午十点提醒我{errand}")
    assert Reminder.objects.get().content == errand


def test_a_reminder_to_look_at_a_ticket_leads_to_it(boss):
    boss.say("明天上午十点提醒我看2号")
    assert Reminder.objects.get().ticket_id == 2


def test_a_reminder_until_a_day_is_not_set_about_the_ticket_of_that_number(boss):
    assert boss.say("每天九点提醒我到2号")["status"] == "ask"
    assert not Reminder.objects.exists()


def test_a_corrected_reminder_replaces_the_first(boss):
    boss.say("明天上午十点提醒我看发布结果")
    boss.say("改成十一点")
    left = Reminder.objects.get(deleted=False)
    assert (timezone.localtime(left.next_at).hour, left.content) == (11, "看发布结果")


def test_a_list_is_narrowed_and_turned(boss):
    boss.say("肥猫手上有哪些单子")
    assert boss.say("p1呢")["arguments"] == {"assignee": "DEV-002", "priority": "P1"}
    assert boss.say("下一页")["arguments"] == {"assignee": "DEV-002", "priority": "P1", "page": 2}


def test_a_complaint_gets_a_draft_to_accept(boss, written):
    assert boss.say("我的稿子丢了！！")["status"] == "ask" and written() == []
    assert "稿子丢了" in boss.say("是")["data"]["title"]


def test_a_learners_complaint_is_offered_to_the_team_and_not_the_sandbox(api):
    learner = api("小草莓", level=1)
    learner.say("我的稿子丢了！！")
    assert learner.say("是")["operation"] == "report_problem"


def test_two_titles_that_fit_make_a_question(boss):
    boss.data("create_ticket", title="封面加载很慢")
    asked = boss.say("封面那个关了")
    assert asked["status"] == "ask" and "#2" in asked["reply"] and "#4" in asked["reply"]
    boss.say("2")
    assert closed() == [2]


def test_two_members_of_one_name_make_a_question(boss):
    Developer.objects.filter(name="花尔").update(name="肥猫")
    asked = boss.say("跟肥猫说一声 明天不用来")
    assert asked["status"] == "ask" and "DEV-002" in asked["reply"] and "DEV-009" in asked["reply"]
    first = min(("DEV-002", "DEV-009"), key=asked["reply"].index)
    assert boss.say("第1个")["arguments"]["target"] == first


def test_a_day_that_cannot_be_read_is_asked_about(boss, written):
    assert boss.say("2号截止改到发版前")["status"] == "ask" and written() == []


def test_the_half_that_cannot_be_done_is_named(boss):
    reply = boss.say("把2号关了，再给客户发封邮件")["reply"]
    assert closed() == [2] and "发封邮件」这部分我没有办" in reply


def test_a_filter_that_does_not_exist_is_not_dropped(boss):
    answer = boss.say("被打回过的工单有哪些")
    assert answer["status"] == "ask" and "被打回过" in answer["reply"]


def test_what_no_operation_does_gets_no_list(boss):
    answer = boss.say("帮我把服务器重启一下")
    assert answer["operations"] == [] and "办不了" in answer["reply"]


@pytest.mark.parametrize(("words", "days"), [("往后推两天", 2), ("往前挪两天", -2)])
def test_a_deadline_moves_the_way_that_was_said(boss, words, days):
    due = timezone.localdate() + timedelta(10)
    boss.data("update_ticket", ticket=2, due=str(due))
    boss.say(f"2号{words}")
    assert Ticket.objects.get(pk=2).due == due + timedelta(days)


def test_a_reminder_moves_from_where_it_was(boss):
    boss.say("明天下午三点提醒我交稿")
    assert "15:30" in boss.say("再晚半小时")["operations"][0]["arguments"]["at"]


def test_these_words_are_the_remark_before(boss):
    boss.say("这周恐怕来不及了")
    assert boss.say("这句话写到2号下面")["arguments"] == {"ticket": 2, "note": "这周恐怕来不及了"}


def test_all_of_them_are_the_tickets_of_the_last_message(boss):
    boss.say("有哪些工单")
    boss.say("1给肥猫，3给桔子")
    assert boss.say("都改成P0")["arguments"]["tickets"] == [1, 3]


def test_a_change_to_all_reaches_each_ticket_that_is_filed(boss):
    boss.say("提两个问题，目录页白屏，还有书架排序错乱，都给肥猫")
    assert [each.assignee.name for each in Ticket.objects.filter(pk__gt=3)] == ["肥猫", "肥猫"]


def test_a_question_about_two_people_gets_two_answers(boss):
    asked = boss.say("桔子和肥猫手上各有什么")["operations"]
    assert [each["arguments"]["assignee"] for each in asked] == ["DEV-010", "DEV-002"]


def test_a_complaint_that_is_known_is_offered_as_a_comment(boss, written):
    boss.data("create_ticket", title="目录页打不开")
    assert "#4" in boss.say("救命啊目录页打不开！！")["reply"]
    boss.say("是")
    assert written() == ["create_ticket", "update_ticket"]


def numbers_in(answer):
    return sorted(row["id"] for each in answer["operations"] for row in each["data"]["results"])


def test_a_topic_is_a_label_where_there_is_one_and_else_a_word(boss):
    boss.data("create_ticket", title="征文页面打不开")
    assert numbers_in(boss.say("征文相关的工单有哪些")) == [4]
    boss.data("update_ticket", ticket=2, add_labels=["征文"])
    answer = boss.say("征文相关的工单有哪些")
    assert numbers_in(answer) == [2] and "标签「征文」" in answer["reply"]


def test_all_tickets_of_a_topic_change_and_not_just_the_likeliest(boss):
    for title in ("征文页面打不开", "征文的奖品还没定"):
        boss.data("create_ticket", title=title)
    assert boss.say("征文的单子都关了")["status"] == "confirm"
    boss.say("确认执行")
    assert closed() == [4, 5]


def test_two_priorities_are_both_listed(boss):
    for number, priority in enumerate(["P0", "P1", "P2"], 1):
        boss.data("update_ticket", ticket=number, priority=priority, note="重排")
    assert numbers_in(boss.say("还有哪些P0和P1没关")) == [1, 2]


def test_a_finished_ticket_that_a_change_to_the_list_passes_over_is_named(boss):
    boss.data("update_tickets", tickets=[1, 2], add_labels=["移动端"])
    boss.data("update_ticket", ticket=2, status="已完成")
    boss.say("带移动端标签的有哪些")
    assert "已完成的 #2" in boss.say("这些都改成P0")["reply"]
    assert list(Ticket.objects.filter(priority="P0").values_list("pk", flat=True)) == [1]


def test_each_of_several_people_gets_a_confirmation(boss):
    assert boss.say("把肥猫和桔子都升级为执行者")["status"] == "confirm"
    assert boss.say("确认执行")["status"] == "confirm"
    boss.say("确认执行")
    assert {each.level for each in Developer.objects.filter(name__in=["肥猫", "桔子"])} == {2}


def test_what_was_just_written_can_be_passed_on(boss):
    boss.say("给 #2 加备注：周五再看")
    answer = boss.say("也告诉肥猫")
    assert (answer["status"], answer["arguments"]["content"]) == ("confirm", "周五再看")


def test_a_conversation_is_named_after_the_order_and_not_the_answer_to_a_question(boss):
    boss.say("把工单关了")
    boss.say("2号")
    assert Conversation.objects.get(pk=boss.conversation).title == "把工单关了"
