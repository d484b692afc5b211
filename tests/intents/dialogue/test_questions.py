import pytest

from accounts.models import Module
from audit.models import Entry
from intents.registry import OPERATIONS
from records.models import Ticket


def test_it_asks_for_what_is_missing_and_keeps_the_rest(boss):
    asked = boss.say("给 status-board 建个P0工单")
    assert (asked["status"], asked["operation"]) == ("ask", "create_ticket")
    filed = boss.say("首页白屏")["data"]
    assert (filed["title"], filed["priority"], filed["module"]) == (
        "首页白屏",
        "P0",
        "status-board",
    )
    assert Entry.objects.latest("id").sentence == "给 status-board 建个P0工单 → 首页白屏"


@pytest.mark.parametrize(
    "answer",
    [
        "上线后白屏",
        "上线 status-board 之后打不开",
        "删除按钮点不动",
        "稿费不对，算了两遍",
        "等一下就白屏",
    ],
)
def test_an_answer_is_text_whatever_it_contains(boss, written, answer):
    boss.say("建个工单")
    assert boss.say(answer)["data"]["title"] == answer
    assert written() == ["create_ticket"]


def test_a_long_answer_is_kept_whole(boss):
    boss.say("建个P1工单")
    ticket = boss.say("长" * 201)["data"]
    assert (ticket["description"], ticket["priority"]) == ("长" * 201, "P1")


def test_an_unknown_ticket_is_asked_for_again_and_later_orders_still_wait(boss, written):
    boss.say("把工单改成P0，然后回沙箱")
    assert boss.say("#99")["status"] == "ask"
    boss.say("#2")
    assert Ticket.objects.get(pk=2).priority == "P0"
    assert written() == ["update_ticket", "switch_environment"]


@pytest.mark.parametrize("answer", ["是", "status-board"])
def test_a_misspelt_module_can_be_put_right(boss, previewed, answer):
    assert "你是说 status-board 吗" in boss.say("部署 status-bord 到预览站")["reply"]
    assert previewed() == []
    assert boss.say(answer)["status"] == "done"
    assert previewed() == ["status-board"]


def test_the_only_module_needs_no_naming(api, previewed):
    assert api("小草莓", level=1).say("部署到预览站")["arguments"] == {"module": "status-board"}


def test_one_of_several_modules_is_asked_for(api, previewed):
    owner = api("肥猫", level=1)
    assert owner.say("部署到预览站")["status"] == "ask"
    assert owner.say("frontned")["status"] == "ask"
    owner.say("是")
    assert previewed() == ["frontend"]


def test_the_module_in_focus_comes_before_the_speakers_own(boss, team, previewed):
    Module.objects.get(name="frontend").owners.add(team("冰朔"))
    boss.say("status-board 有哪些工单")
    boss.say("部署到预览站")
    assert previewed() == ["status-board"]
    assert boss.say("把它部署到预览站")["arguments"] == {"module": "status-board"}


@pytest.mark.parametrize(
    "text", ["取消", "算了", "不用了", "登录页白屏，算了", "白屏……还是算了吧，不建了。"]
)
def test_a_question_can_be_dropped(boss, written, text):
    boss.say("建个工单")
    assert boss.say(text)["status"] == "chat"
    boss.say("目录页的字太小")
    assert written() == []


def test_a_change_of_subject_names_everything_that_it_drops(boss, written):
    boss.say("建个工单，然后把 #2 关了")
    moved_on = boss.say("看看我的工单")
    assert (moved_on["operation"], moved_on["status"]) == ("query_tickets", "done")
    assert "建工单、改工单" in moved_on["reply"] and "没有做" in moved_on["reply"]
    boss.say("目录页的字太小")
    assert written() == []


@pytest.mark.parametrize("text", ["好", "确认执行", "等一下", "嗯……让我想想", "不知道"])
def test_what_is_no_answer_is_not_filed_and_the_question_stands(boss, text):
    boss.say("建个工单")
    assert boss.say(text)["status"] == "ask"
    assert boss.say("首页白屏")["data"]["title"] == "首页白屏"


@pytest.mark.parametrize(
    ("answer", "changes"), [("进行中", 1), ("改成P0", 1), ("小草莓", 1), ("把小草莓升级", 0)]
)
def test_another_order_is_not_taken_for_a_change_to_the_ticket(boss, written, answer, changes):
    assert boss.say("改一下#2")["status"] == "ask"
    boss.say(answer)
    assert written() == ["update_ticket"] * changes


def test_a_question_does_not_wait_for_ever(boss, written, let_pass):
    boss.say("建个工单")
    let_pass(minutes=31)
    assert "没有做" in boss.say("首页白屏")["reply"]
    assert written() == []


def test_a_question_asked_in_the_sandbox_is_not_answered_in_production(boss, written):
    boss.say("回沙箱")
    boss.say("建个工单")
    boss.data("switch_environment", environment="production")
    assert "环境切换过了" in boss.say("只是练习")["reply"]
    assert "create_ticket" not in written()


def test_an_operation_without_a_handler_is_owned_up_to(boss, monkeypatch):
    monkeypatch.delitem(OPERATIONS, "submit_syslog")
    answer = boss.say("写SYSLOG：联调完成")
    assert (answer["status"], answer["operation"]) == ("failed", "submit_syslog")
    assert "还不会做" in answer["reply"]
