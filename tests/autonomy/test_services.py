"""Outside services that stop, refuse or ask for less."""

import pytest
from django.urls import reverse

from autonomy.rounds import make_round
from conversations.outgoing import MAIL
from integrations.notion.client import NOTION
from integrations.outbox.services import state_of
from integrations.outbox.worker import work_one
from records.models import Ticket
from records.tasks import refresh_repository
from tests.autonomy.signs import alarms, all_clears, check, handed_over, health, repairs
from tests.standins.llm import KEY, MODEL, Model
from tests.standins.server import Fault
from tests.support.notion import TICKETS, poll
from tests.support.outbox import run_jobs

RESTS = ("pause_service", "resume_service")
PACES = ("slow_down", "speed_up")


def titles(workspace):
    return {row["工单标题"] for row in workspace[TICKETS].rows()}


def test_notion_stops_is_rested_and_comes_back(workspace, manager, clock):
    workspace.stop()
    for title in "一二三四五":
        manager.data("create_ticket", title=title)
    clock.live_through(1, minutes=1)
    assert "Notion：连续 5 次没有成功。5 个任务在排队" in manager.say("Notion 同步正常吗")["reply"]
    assert repairs(*RESTS) == [("pause_service", 0, 60)]
    assert not work_one(NOTION)  # though every job is due

    clock.live_through(12, minutes=1)
    failures = state_of(NOTION).failures_in_a_row
    assert (len(repairs(*RESTS)), len(alarms()), handed_over()) == (1, 1, [])
    assert "连不上 Notion" in alarms()[0]

    workspace.start()
    clock.live_through(10, minutes=1)
    assert titles(workspace) == set("一二三四五")
    assert repairs(*RESTS) == [("pause_service", 0, 60), ("resume_service", failures, 0)]
    assert (len(alarms()), len(all_clears()), handed_over()) == (1, 1, [])
    assert "一切正常" in health(manager)


def test_an_outage_that_resting_does_not_cure_becomes_one_ticket(workspace, manager, clock):
    workspace.stop()
    manager.data("create_ticket", title="一")
    clock.live_through(8, hours=6)
    assert [ticket.title for ticket in handed_over()] == ["系统自己处理不了：Notion"]


@pytest.mark.parametrize("status", [502, 429])
def test_one_job_that_never_gets_through_shows_though_others_do(hub, manager, clock, status):
    hub.fail(Fault(status), "PUT", times=None)
    manager.data("create_broadcast", content="今晚停机")
    for _ in range(12):
        clock.skip(minutes=11)
        refresh_repository()
        run_jobs()
    assert check(manager, "github")["state"] == "fault"
    assert "反复重试" in health(manager)


def test_rate_limits_slow_the_calls_and_quiet_speeds_them_up(workspace, manager, clock):
    workspace.fail(Fault(429, headers={"Retry-After": "1"}), times=5)
    manager.data("create_ticket", title="一")
    clock.live_through(1, minutes=1)
    assert state_of(NOTION).interval == 2 * NOTION.interval
    clock.live_through(6, minutes=1)
    slower = [("slow_down", 0.33, 0.67), ("slow_down", 0.67, 1.33), ("slow_down", 1.33, 2.67)]
    assert (repairs(*PACES), titles(workspace)) == (slower, {"一"})
    clock.rounds(10, minutes=5)
    faster = [("speed_up", after, before) for _, before, after in reversed(slower)]
    assert (repairs(*PACES), state_of(NOTION).interval, alarms()) == (slower + faster, None, [])


def test_a_trashed_page_is_named_in_the_health_report(workspace, manager, api, clock):
    manager.data("create_ticket", title="被扔掉的")
    run_jobs()
    page = workspace[TICKETS].pages[0]
    page["in_trash"] = True
    manager.data("update_ticket", ticket=1, priority="P0")
    manager.data("create_ticket", title="后来的")
    run_jobs(rounds=3)
    make_round()
    assert titles(workspace) == {"后来的"}
    for reply in (manager.say("系统健康报告")["reply"], health(api("小草莓")), *alarms()):
        assert "工单 #1「被扔掉的」" in reply and "被删除" in reply
    page["in_trash"] = False
    poll()
    clock.rounds(3)
    assert "一切正常" in health(manager) and len(all_clears()) == 1


def test_a_comma_in_a_select_is_named_to_managers_only(workspace, manager, api, clock):
    workspace["光湖 · 开发者"].set_column("状态", {"select": {"options": []}})
    manager.data("update_dev_status", status="忙, 勿扰")
    run_jobs(rounds=3)
    clock.rounds(2, minutes=10)
    assert "「忙, 勿扰」" in health(manager)
    for public in (api("小草莓").run("query_health").text, handed_over()[0].description):
        assert "1 个任务被搁置" in public and "勿扰" not in public


def test_somebodys_practice_is_never_named(workspace, manager, api):
    learner = api("小草莓", level=1)
    workspace.fail(Fault(400), "POST", "/pages", times=None)
    learner.data("create_ticket", title="悄悄练习")
    run_jobs(rounds=3)
    assert "一条沙箱记录" in health(manager) and "悄悄练习" not in health(manager)


def test_rows_that_drifted_are_reconciled(workspace, manager, clock):
    for title in "一二三":
        manager.data("create_ticket", title=title)
    poll(rounds=5)
    before = repairs("reconcile_notion")
    Ticket.objects.filter(title__in="一二").update(priority="P0")  # behind the mirror's back
    for _ in range(2):
        clock.skip(days=1)
        poll(rounds=5)
    assert [row["优先级"] for row in workspace[TICKETS].rows()] == ["P0", "P0", "P2"]
    assert repairs("reconcile_notion") == [*before, ("reconcile_notion", 2, 0)]


def test_a_refused_github_token_is_one_problem_though_it_is_retried(hub, manager, settings, clock):
    token, settings.GITHUB_TOKEN = settings.GITHUB_TOKEN, "not-the-right-one"
    for _ in range(8):
        run_jobs()
        refresh_repository()
        clock.rounds(1, seconds=40)
    assert (len(alarms()), all_clears()) == (1, []) and "GitHub" in alarms()[0]
    settings.GITHUB_TOKEN = token
    clock.live_through(4, minutes=1)
    assert (len(all_clears()), check(manager, "github")["state"]) == (1, "fine")


def test_a_backlog_that_nobody_works_is_noticed(workspace, manager, clock):
    manager.data("create_ticket", title="一")
    clock.rounds(1, minutes=10)
    assert alarms() == []
    clock.rounds(1, minutes=10)
    assert "积压" in alarms()[0]


def test_a_model_that_stops_answering_is_noticed(manager, settings):
    with Model() as model:
        settings.LLM_BASE_URL = f"{model.url}/v1"
        settings.LLM_API_KEY, settings.LLM_MODEL, settings.LLM_TIMEOUT = KEY, MODEL, 60
        model.fail(Fault(402), times=None)
        for _ in range(3):
            manager.say("风把窗帘吹起来")
    make_round()
    assert "大模型" in alarms()[0] and "余额" in alarms()[0]


def test_a_wrong_notion_token_shows_on_its_tile_until_it_is_mended(workspace, manager, settings):
    token, settings.NOTION_TOKEN = settings.NOTION_TOKEN, "ntn_wrong"
    poll()
    tile = check(manager, "notion")
    assert tile["state"] == "fault" and "不认这个令牌" in tile["details"][0]

    settings.NOTION_TOKEN = token
    poll()
    assert check(manager, "notion")["state"] == "fine"


def test_a_wrong_mail_password_shows_on_its_tile_until_it_is_mended(
    mail_server, manager, visit, settings, clock
):
    password, settings.EMAIL_HOST_PASSWORD = settings.EMAIL_HOST_PASSWORD, "wrong"
    visit("肥猫").submit(reverse("set-notice-address"), address="cat@example.com")
    clock.live_through(3, minutes=10)
    tile = check(manager, MAIL.name)
    assert tile["state"] == "fault" and "不认这个账号" in tile["details"][0]

    settings.EMAIL_HOST_PASSWORD = password
    clock.live_through(3, minutes=10)
    assert check(manager, MAIL.name)["state"] == "fine" and not MAIL.jobs.exists()
