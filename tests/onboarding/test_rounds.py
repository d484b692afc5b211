from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import Module, Round
from approvals.backends import PRACTICE_MODULE
from approvals.models import Release
from audit.models import Entry
from conversations.models import Message, Status
from integrations import git
from onboarding import script, tour
from records.models import MaintenanceEntry, Syslog, Ticket
from tests.support.doors import at_once, text_of
from tests.support.onboarding import ROUNDS, play
from tests.support.state import notices_of

pytestmark = pytest.mark.usefixtures("site_repository")


def test_five_rounds_raise_a_newcomer_to_level_1(newcomer, team):
    for number, sentence in enumerate(ROUNDS[:4], 1):
        answer = newcomer.say(sentence)
        assert (answer["status"], answer["operation"]) == ("done", tour.ORDER[number - 1])
        assert f"第 {number + 1} 轮" in answer["reply"]
        assert team("小草莓").level == 0
    assert "Level 1 学习者" in newcomer.say(ROUNDS[4])["reply"]

    assert team("小草莓").level == 1
    assert Ticket.objects.get().sandbox
    assert Release.objects.get().folder == "status-board"
    entry = Entry.objects.get(operation="finish_onboarding")
    assert (entry.before, entry.after) == ({"level": 0}, {"level": 1})
    logged = MaintenanceEntry.objects.get(type="权限变更")
    assert "小草莓" in logged.content and not logged.sandbox
    assert ["小草莓" in notice for notice in notices_of("冰朔")] == [True]
    assert "轮" not in newcomer.say("你好")["reply"]


@pytest.mark.parametrize(
    ("current", "example"),
    [(each, example) for each, lines in script.ROUNDS.items() for example in lines.examples],
)
def test_every_example_that_is_offered_ends_its_round(api, team, current, example):
    api("小草莓", round=current).say(example.format(module="status-board"))
    assert team("小草莓").round != current


def test_another_read_is_answered_and_followed_by_the_hint(newcomer, team):
    answer = newcomer.say("有哪些Agent")
    assert (answer["status"], answer["data"]["count"]) == ("done", 2)
    assert answer["reply"].endswith("比如「我的进度」。")
    assert team("小草莓").round == Round.STATUS


def test_a_new_person_is_refused_a_ticket_with_a_hint(newcomer):
    answer = newcomer.say("帮我建一个工单")
    assert answer["status"] == "denied"
    assert "Level 1" in answer["reply"] and "「我的进度」" in answer["reply"]


@pytest.mark.parametrize("current", [*Round, ""])
@pytest.mark.parametrize("environment", ["preview", "production"])
def test_the_rounds_write_is_the_only_one_and_only_in_the_sandbox(api, current, environment):
    caller = api("小草莓", round=current, environment=environment)
    tools = caller.get("/api/tools").json()["data"]["results"]
    open_to_all = {"switch_environment", "report_problem", "revert_operation"}
    open_to_all |= {"set_reminder", "cancel_reminder"}
    writes = {tool["name"] for tool in tools if tool["writes"]} - open_to_all
    allowed = {current} & {Round.TICKET, Round.DEPLOY} if environment == "preview" else set()
    assert writes == allowed
    filed = caller.run("create_ticket", title="试试")
    assert filed.status_code == (200 if Round.TICKET in allowed else 403)
    assert caller.run("update_ticket", ticket=1, priority="P0").status_code == 403
    assert caller.run("submit_syslog", content="试试").status_code == 403
    assert not Syslog.objects.exists()


def test_a_deploy_in_round_4_still_needs_ownership(api, team):
    assert api("小草莓", round=Round.DEPLOY).say("把 frontend 部署到预览站")["status"] == "denied"
    assert team("小草莓").round == Round.DEPLOY


def test_a_round_waits_while_a_question_is_open(api, team):
    caller = api("小草莓", round=Round.TICKET)
    asked = caller.say("帮我建一个工单")
    assert asked["status"] == "ask" and "这一轮" not in asked["reply"]
    assert team("小草莓").round == Round.TICKET
    assert "第 3 轮" in caller.say("目录错位")["reply"]


def test_no_request_skips_a_round(newcomer, visit, team):
    assert newcomer.run("query_my_status").status_code == 200  # not in her own words
    for sentence in ["最近有什么日志", "你是谁", "跳过", "部署一下"]:
        newcomer.say(sentence)
    visitor = visit("小草莓")
    visitor.submit("/onboarding/end")
    visitor.submit("/onboarding/begin", round="chat")
    assert (team("小草莓").current_round, team("小草莓").level) == (Round.STATUS, 0)
    newcomer.say("我的进度，然后帮我建一个工单，标题是抢跑")
    assert team("小草莓").round in (Round.STATUS, Round.TICKET) and not Ticket.objects.exists()


def test_a_refusal_does_not_end_the_last_round(api, team):
    assert api("小草莓", round=Round.CHAT).say("写SYSLOG：完成")["status"] == "denied"
    assert team("小草莓").level == 0


def test_someone_in_production_is_led_back(newcomer, team):
    assert "「回沙箱」" in newcomer.say("切到正式环境")["reply"]
    assert "「回沙箱」" in newcomer.say("我的进度")["reply"]
    assert "「我的进度」" in newcomer.say("回沙箱")["reply"]
    assert team("小草莓").round == Round.STATUS


def test_two_last_sentences_at_once_raise_the_level_once(api, team):
    callers = [api("小草莓", round=Round.CHAT) for _ in range(4)]
    at_once(lambda caller=caller: caller.say("你好") for caller in callers)
    assert Entry.objects.filter(operation="finish_onboarding").count() == 1
    assert len(notices_of("冰朔")) == MaintenanceEntry.objects.count() == 1


def test_a_second_tab_follows_the_progress(visit):
    visitor = visit("小草莓")
    with visitor.tab() as one, visitor.tab(one.conversation) as other:
        one.say("我的进度")
        assert "帮我建一个工单" in other.until("<strong>第 2 轮")


def test_someone_promoted_already_is_not_put_through_it(api, visit):
    api("冰朔").data("set_permission_level", dev_id="小草莓", level=1)
    assert "开始体验" not in visit("小草莓").get("/").text
    assert "轮" not in api("小草莓").say("我的进度")["reply"]


@pytest.mark.parametrize("finished", [True, False])
def test_someone_demoted_cannot_climb_back_or_write(api, visit, team, newcomer, finished):
    manager = api("冰朔")
    if finished:
        play(newcomer)
    else:
        manager.data("set_permission_level", dev_id="小草莓", level=1)
    manager.data("set_permission_level", dev_id="小草莓", level=0)

    visit("小草莓").submit("/onboarding/begin")
    assert "第 3 轮" in newcomer.say(ROUNDS[0])["reply"]
    assert newcomer.say(ROUNDS[1])["status"] == "denied"
    assert "等级不变" in play(newcomer, [ROUNDS[2], ROUNDS[4]])["reply"]
    assert (team("小草莓").level, team("小草莓").current_round) == (0, None)


def test_a_manager_replays_in_the_sandbox_and_nothing_real_changes(api, visit, team):
    assert "第 1 轮" in text_of(visit("冰朔").submit("/onboarding/begin").text)
    assert "等级不变" in play(api("冰朔"))["reply"]
    assert Ticket.objects.get().sandbox
    assert Release.objects.get().folder == PRACTICE_MODULE
    assert (team("冰朔").level, team("冰朔").modules.count()) == (3, 0)


def test_a_replay_can_be_left(visit, api):
    visitor = visit("小草莓", level=1)
    visitor.submit("/onboarding/begin")
    visitor.submit("/onboarding/end")
    assert "轮" not in api("小草莓").say("你好")["reply"]


def test_someone_with_no_module_gets_the_practice_one(newcomer, team):
    Module.objects.get(name="status-board").owners.clear()
    assert f"把 {PRACTICE_MODULE} 部署到预览站" in play(newcomer, ROUNDS[:3])["reply"]
    play(newcomer, ROUNDS[3:])
    assert team("小草莓").level == 1


def test_a_module_with_no_folder_is_replaced_until_it_is_not_needed(api, team):
    caller = api("之之")
    assert f"练习模块 {PRACTICE_MODULE}" in play(caller, ROUNDS[:3])["reply"]
    play(caller, ["把练习模块部署到预览站"])
    team("之之").modules.add(Module.objects.get(name="status-board"))
    play(caller, ROUNDS[4:])
    assert not team("之之").modules.filter(name=PRACTICE_MODULE).exists()


def test_a_turn_outside_onboarding_costs_no_query(team):
    for person in [team("冰朔"), team("小草莓", level=1), team("页页", round="")]:
        with CaptureQueriesContext(connection) as queries:
            assert tour.after_turn(person, [Message(status=Status.CHAT)]) == []
        assert len(queries) == 0


def test_an_agent_is_in_no_round(api):
    assert "轮" not in api("霜砚").say("最近有什么日志")["reply"]


def test_days_in_the_sandbox_count_from_the_first_round_not_the_invitation(api):
    api("小草莓", practising_since=timezone.now() - timedelta(days=30)).say("我的进度")
    assert api("小草莓", level=1).data("query_my_status")["readiness"]["days"] == 0


def test_choosing_the_module_to_practise_on_reads_none_of_its_files(newcomer, monkeypatch):
    """It is chosen in each turn, while every other writer waits."""
    read = []
    monkeypatch.setattr(git, "_content", lambda repo, blob: read.append(blob) or b"")
    assert "status-board" in play(newcomer, ROUNDS[:3])["reply"]
    assert not read
