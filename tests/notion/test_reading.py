"""What people change in Notion is what 铸渊 tells them."""

import pytest

from accounts import people
from audit.models import Entry
from audit.origin import the_system
from conversations.models import Message
from integrations.models import Job
from records.models import Agent, MaintenanceEntry, Syslog, Ticket
from tests.standins.notion import this_minute
from tests.standins.server import Fault
from tests.support.notion import TICKETS, poll
from tests.support.outbox import run_jobs
from tests.support.state import later


@pytest.fixture
def table(workspace, manager):
    """With one ticket in it."""
    manager.data("create_ticket", title="白屏", description="打不开")
    run_jobs()
    return workspace[TICKETS]


def from_notion():
    return list(Entry.objects.filter(door="notion"))


def row_named(source, name):
    return next(page for page in source.pages if source.cells(page)["名字"] == name)


def test_an_edit_comes_back_audited_and_those_concerned_are_told(table, manager, workspace):
    table.edit(table.pages[0], 状态="已完成", 模块="Status Board", 负责人="肥猫")
    poll()
    (ticket,) = manager.data("query_tickets")["results"]
    assert [ticket[key] for key in ("status", "module", "assignee")] == [
        "已完成",
        "status-board",
        "DEV-002",
    ]
    (entry,) = from_notion()
    assert (entry.before["status"], entry.after["status"]) == ("待处理", "已完成")
    assert Message.objects.filter(
        conversation__owner__name="肥猫", text__contains="Notion"
    ).exists()
    assert workspace.received("PATCH") == []


def test_our_own_writes_do_not_echo(table, workspace):
    workspace.requests.clear()
    poll()
    assert (from_notion(), workspace.received(path="/pages")) == ([], [])


def test_two_edits_in_one_minute_both_arrive(table):
    page, minute = table.pages[0], this_minute()
    for priority in ("P0", "P3"):
        table.edit(page, 优先级=priority)
        page["last_edited_time"] = minute
        poll()
        assert Ticket.objects.get().priority == priority


def test_edits_to_different_fields_both_survive(table, manager):
    table.edit(table.pages[0], 描述="只有 Safari 打不开")
    manager.data("update_ticket", ticket=1, priority="P0")
    run_jobs()
    ticket, (row,) = Ticket.objects.get(), table.rows()
    assert (ticket.description, ticket.priority) == ("只有 Safari 打不开", "P0")
    assert (row["描述"], row["优先级"]) == ("只有 Safari 打不开", "P0")


def test_on_a_clash_the_losing_value_stays_in_the_audit(table, manager):
    table.edit(table.pages[0], 工单标题="那边的")
    manager.data("update_ticket", ticket=1, title="这边的")
    poll()
    assert (Ticket.objects.get().title, table.rows()[0]["工单标题"]) == ("这边的", "这边的")
    (entry,) = from_notion()
    assert entry.arguments == {"field": "title", "notion": "那边的", "kept": "这边的"}


@pytest.mark.parametrize(
    "cells",
    [{"状态": "再议"}, {"状态": ""}, {"工单标题": " "}, {"模块": "没有"}, {"负责人": "路人"}],
)
def test_a_value_that_we_cannot_hold_is_audited_once_and_left_in_notion(table, cells):
    table.edit(table.pages[0], 优先级="P0", **cells)
    poll()
    poll()
    ticket = Ticket.objects.get()
    assert (ticket.title, ticket.status, ticket.priority) == ("白屏", "待处理", "P0")
    assert sorted(entry.outcome for entry in from_notion()) == ["done", "failed"]
    assert cells.items() <= table.rows()[0].items()


def test_an_overlong_title_is_shortened_here_and_kept_there(table):
    table.edit(table.pages[0], 工单标题="长" * 300)
    poll()
    poll()
    assert Ticket.objects.get().title == "长" * 199 + "…"
    assert table.rows()[0]["工单标题"] == "长" * 300


def test_a_new_row_comes_in_once_it_has_a_title_and_gets_its_number(table):
    page = table.add(提交人="DEV-002 肥猫", 模块="status-board")
    poll()
    assert Ticket.objects.count() == 1
    table.edit(page, 工单标题="那边建的")
    poll()
    poll()
    ticket = Ticket.objects.get(pk__gt=1)
    assert (ticket.title, ticket.author.name, ticket.sandbox) == ("那边建的", "肥猫", False)
    assert table.cells(page)["光湖编号"].startswith("#2-")
    assert [entry.target for entry in from_notion()] == ["records.ticket:2"]
    assert Message.objects.filter(conversation__owner__name="小草莓", subject="ticket:2").exists()


def test_a_submitter_may_be_filled_in_late_but_never_changed(table):
    page = table.add(工单标题="还在填")
    poll()
    for name in ("肥猫", "桔子"):
        table.edit(page, 提交人=name)
        poll()
        assert Ticket.objects.get(pk=2).author.name == "肥猫"


def test_broken_text_stops_nothing(table):
    table.add(工单标题="半个\ud83d\0表情")
    poll()
    assert Ticket.objects.get(pk=2).title == "半个\ufffd表情"


def test_a_column_of_another_type_is_no_edit(table, manager):
    table.set_column("描述", {"people": {}})
    table.edit(table.pages[0], 描述="肥猫")
    manager.data("update_ticket", ticket=1, priority="P0")
    poll()
    assert (Ticket.objects.get().description, table.rows()[0]["优先级"]) == ("打不开", "P0")


def test_a_persons_copy_of_a_row_is_a_new_ticket(table):
    table.add(**table.rows()[0] | {"工单标题": "白屏 (1)"})
    poll()
    assert [ticket.title for ticket in Ticket.objects.all()] == ["白屏 (1)", "白屏"]
    assert [row["光湖编号"][:2] for row in table.rows()] == ["#1", "#2"]


def test_the_sandbox_database_touches_only_sandbox_rows(table, workspace, manager):
    workspace[f"[SANDBOX] {TICKETS}"].add(**table.rows()[0] | {"状态": "已完成"})
    table.add(工单标题="[SANDBOX] 放错了")
    poll()
    assert [each["status"] for each in manager.data("query_tickets")["results"]] == ["待处理"]
    assert [entry.environment for entry in from_notion()] == ["preview"]


def test_syslogs_come_back_too(workspace):
    logs = workspace["光湖 · SYSLOG"]
    page = logs.add(SYSLOG内容="联调完成", 开发者编号="ｄｅｖ－５")
    poll()
    logs.edit(page, 类型="部署")
    poll()
    log = Syslog.objects.get()
    assert (log.content, log.type, log.author.name) == ("联调完成", "部署", "小草莓")


def test_progress_comes_back_and_nothing_else_about_a_person_does(workspace, team, manager):
    developers = workspace["光湖 · 开发者"]
    developers.set_column("等级", {"rich_text": {}})
    developers.set_column("模块", {"rich_text": {}})
    cells = {"等级": "3", "模块": "backend", "名字": "大草莓", "开发者编号": "TCS-0002"}
    developers.edit(row_named(developers, "小草莓"), 状态="赶稿", 当前工作="看板", **cells)
    developers.add(名字="新人", 开发者编号="DEV-099", 等级="3")
    poll()
    everyone = {each["dev_id"]: each for each in manager.data("query_developers")["results"]}
    assert "DEV-099" not in everyone
    assert everyone["TCS-0002"]["status"] == ""
    assert [everyone["DEV-005"][key] for key in ("name", "status", "current_work", "level")] == [
        *("小草莓", "赶稿", "看板", 0)
    ]
    assert everyone["DEV-005"]["modules"] == ["status-board"]


def test_an_agent_edited_in_notion_is_put_back(workspace):
    agents = workspace["光湖 · Agent"]
    page = agents.edit(row_named(agents, "霜砚"), 状态="停用")
    agents.add(名字="冒名的", Agent编号="AG-XX-01")
    with later(minutes=6):
        poll()
    assert [agent.status for agent in Agent.objects.all()] == ["运行中", "运行中"]
    assert agents.cells(page)["状态"] == "运行中"
    assert [entry.outcome for entry in from_notion()] == ["denied"]


def test_the_maintenance_log_is_one_way(workspace, manager):
    manager.data("log_maintenance", content="续期")
    run_jobs()
    log = workspace["光湖 · 维护日志"]
    log.edit(log.pages[0], 标题="没续期")
    log.add(标题="小草莓升为管理者", 类型="权限变更")
    with later(minutes=6):
        poll()
    assert [entry.content for entry in MaintenanceEntry.objects.all()] == ["续期"]
    assert [entry.outcome for entry in from_notion()] == ["denied"]


def test_a_newcomer_gets_a_row(workspace):
    people.add_developer(the_system(), "DEV-020", "新人")
    poll()
    assert row_named(workspace["光湖 · 开发者"], "新人")


def test_an_edit_made_during_a_long_outage_is_not_missed(table, workspace):
    table.edit(table.pages[0], 优先级="P0")
    workspace.fail(Fault(503), path="/query", times=None)
    with later(hours=2):
        poll(rounds=2)
    workspace.release()
    with later(hours=4):
        poll(rounds=2)
    assert Ticket.objects.get().priority == "P0"


def test_the_daily_comparison_mends_drift_on_either_side(table, manager, settings):
    table.edit(table.pages[0], 优先级="P0")["last_edited_time"] = "2020-01-01T00:00:00.000Z"
    token, settings.NOTION_TOKEN = settings.NOTION_TOKEN, ""
    for number in range(25):
        manager.data("create_ticket", title=f"断开时 {number}")
    settings.NOTION_TOKEN = token
    poll(rounds=9)
    assert (Ticket.objects.get(pk=1).priority, len(table.rows())) == ("P2", 1)
    with later(hours=25):
        poll(rounds=20)
    assert (Ticket.objects.get(pk=1).priority, len(table.rows())) == ("P0", 26)
    assert not Job.objects.exists()


def test_a_secret_pasted_in_notion_is_masked_on_its_way_in(table):
    table.edit(table.pages[0], 描述="密码是abc12345")
    poll()
    poll()
    assert Ticket.objects.get().description == "密码是••••••" and len(from_notion()) == 1
