"""Nothing of a step is dropped, and nothing is ticked off that was not done."""

import pytest

from accounts.errors import TooLarge
from intents.directives import recognition
from intents.models import Directive
from mindspace import facade
from records.models import Broadcast, Syslog, Ticket
from tests.approvals.cast import messages_to
from tests.intents.directives.samples import ID, carry_out, issue, numbered, receipt, states
from tests.support.outbox import run_jobs
from understanding.types import Reading, Understanding


@pytest.fixture
def read_as(monkeypatch):
    def every_step(operation, undone=(), **arguments):
        heard = Understanding((Reading(operation, arguments),), undone=undone)
        monkeypatch.setattr(recognition, "_read", lambda text, directory: heard)

    return every_step


def test_a_check_is_for_people(boss):
    carry_out(boss, "检查备份任务是否成功")
    assert states() == ["handed_over"]


def test_a_step_may_name_a_ticket_by_its_title(boss):
    made = boss.data("create_ticket", title="登录页白屏")
    carry_out(boss, "把登录页白屏那个改成P0", "联系域名服务商续费")
    assert states() == ["done", "handed_over"]
    assert Ticket.objects.get(pk=made["id"]).priority == "P0"


def test_half_a_step_becomes_a_ticket_and_gets_no_tick(boss, read_as):
    read_as("submit_syslog", content="好了", undone=("备份数据库",))
    step = "备份数据库，然后写日志：好了"
    plan = boss.run("run_directive", instruction_id=ID, content=numbered(step)).json()["data"]
    assert plan["facts"]["第 1 步"].startswith(
        f"{step}\n→ 转成工单「备份数据库」，所有成员都能看到"
    )

    carry_out(boss, step)

    assert states() == ["handed_over", "done"]
    assert (Ticket.objects.latest("pk").title, Syslog.objects.get().content) == (
        "备份数据库",
        "好了",
    )
    assert [line[0] for line in receipt().content.splitlines() if "备份" in line] == ["📮"]


def test_a_half_that_is_handed_over_does_not_quote_words_for_one_person(boss, read_as):
    read_as("create_broadcast", content="稿费涨了", target="肥猫", undone=("备份", "对账"))
    carry_out(boss, "备份，对账，然后通知肥猫稿费涨了")

    assert states() == ["handed_over", "done", "handed_over"]
    assert not Ticket.objects.filter(description__contains="稿费").exists()
    assert "共 1 步，其中 1 步转成了工单" in receipt().content and "稿费" not in receipt().content


def test_words_for_one_person_stay_off_the_receipt_when_struck_out(boss):
    carry_out(boss, "~~通知肥猫稿费涨了~~", "~~写SYSLOG：一~~")
    assert states() == ["skipped"] * 2
    assert "稿费" not in receipt().content and "写SYSLOG：一" in receipt().content


def test_a_cancelled_reminders_words_stay_off_the_receipt(boss, read_as):
    reminder = boss.data("set_reminder", at="2099-01-02T10:00", content="谈稿费")
    read_as("cancel_reminder", reminder=reminder["id"])
    carry_out(boss, "取消那个提醒")
    assert states() == ["done"] and "稿费" not in receipt().content


def test_an_export_that_could_not_be_saved_gets_no_tick(boss, read_as, monkeypatch):
    def full(*arguments, **options):
        raise TooLarge("空间满了。")

    monkeypatch.setattr(facade, "save", full)
    read_as("export_tickets")
    issue(boss, "导出工单")
    run_jobs(rounds=2)
    assert states() == ["failed"] and "空间满了" in receipt().content


def test_an_invitations_button_reaches_the_issuer(boss, read_as):
    read_as("invite_member", name="阿蓝")
    carry_out(boss, "加个新人 叫阿蓝")
    assert "生成邀请链接" in [each.card.get("text") for each in messages_to("冰朔") if each.card]


def test_details_are_arguments(boss):
    carry_out(boss, "建工单：登录页白屏\n   - 负责人：肥猫\n   - 优先级：P1\n   - 安卓也有")
    made = Ticket.objects.latest("pk")
    assert (made.title, made.priority, made.description) == ("登录页白屏", "P1", "安卓也有")
    assert made.assignee.name == "肥猫"


@pytest.mark.parametrize("under", ["   - ", "- ", ""])
@pytest.mark.parametrize("step", ["把 #1 关了", "发个广播：今晚停机"])
def test_a_condition_keeps_its_step_from_running(boss, step, under):
    carry_out(boss, f"{step}\n{under}先和客户确认")
    assert states() == ["handed_over"] and "先和客户确认" in Ticket.objects.latest("pk").description
    assert Ticket.objects.get(pk=1).status != "已完成" and not Broadcast.objects.exists()


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_closing_remark_is_no_step(boss, gap):
    carry_out(boss, f"发个广播：今晚停机{gap}有问题随时找我。")
    assert Broadcast.objects.get().content == "今晚停机"


def test_a_stopped_directive_begins_no_further_step_until_it_is_resumed(boss):
    assert boss.run("stop_directive").status_code == 404
    issue(boss, "写SYSLOG：第一步")

    assert boss.data("stop_directive")["state"] == "stopped"
    run_jobs()
    assert (states(), receipt().status) == (["pending"], "未完成")
    assert boss.run("stop_directive", instruction_id=ID).status_code == 409

    boss.data("run_directive", instruction_id=ID)
    run_jobs()
    assert Directive.objects.get().state == "done" and Syslog.objects.count() == 1
