"""What is said to 铸渊 arrives in Notion, once."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.models import Entry
from integrations.models import Job
from integrations.notion import client
from integrations.notion.properties import rich_text
from records.doctor import notion as examine
from records.notion import sync
from records.notion.models import Mirror
from tests.standins.notion import TOKEN, select
from tests.standins.server import DROP, HANG, Fault
from tests.support.notion import TICKETS, poll
from tests.support.outbox import run_jobs
from tests.support.state import later

CREATE = ("POST", "/pages")


def faults():
    return "\n".join(each.sentence for each in examine() if each.state == "fault")


def titles(source):
    return [row["工单标题"] for row in source.rows()]


def test_a_ticket_arrives_after_the_reply_and_its_changes_follow(workspace, manager):
    manager.data("create_ticket", title="白屏", description="打不开", module="frontend")
    assert workspace.requests == []
    run_jobs()
    manager.data("update_ticket", ticket=1, status="已完成", assignee="肥猫", note="修好了")
    run_jobs()
    (row,) = workspace[TICKETS].rows()
    assert row.pop("光湖编号").startswith("#1-")
    assert row == {
        "工单标题": "白屏",
        "描述": "打不开",
        "优先级": "P2",
        "模块": "frontend",
        "提交人": "冰朔",
        "状态": "已完成",
        "负责人": "肥猫",
        "光湖备注": "冰朔：修好了",
        **dict.fromkeys(["截止日期", "标签", "关闭原因", "重复于"], ""),
    }
    (update,) = workspace.received("PATCH")
    assert set(update.json["properties"]) == {"状态", "负责人", "光湖备注"}


@pytest.mark.parametrize(
    ("operation", "arguments", "table", "cells"),
    [
        (
            "submit_syslog",
            {"content": "联调完成", "type": "功能完成"},
            "SYSLOG",
            {"SYSLOG内容": "联调完成", "类型": "功能完成", "开发者编号": "TCS-0002"},
        ),
        ("log_maintenance", {"content": "续期"}, "维护日志", {"标题": "续期", "操作者": "冰朔"}),
        (
            "set_permission_level",
            {"dev_id": "DEV-005", "level": 2},
            "维护日志",
            {"类型": "权限变更"},
        ),
        (
            "submit_receipt",
            {"instruction_id": "ZY-1", "content": "好了"},
            "回执",
            {"指令编号": "ZY-1", "执行状态": "已提交", "铸渊回执": "好了"},
        ),
        (
            "update_agent",
            {"agent_id": "AG-SY-01", "status": "暂停"},
            "Agent",
            {"名字": "霜砚", "状态": "暂停"},
        ),
        ("update_dev_status", {"status": "休假中"}, "开发者", {"名字": "冰朔", "状态": "休假中"}),
    ],
)
def test_each_table_gets_its_writes(workspace, manager, operation, arguments, table, cells):
    manager.data(operation, **arguments)
    run_jobs()
    assert sum(cells.items() <= row.items() for row in workspace[f"光湖 · {table}"].rows()) == 1


def test_the_card_goes_from_syncing_to_a_link(workspace, visit):
    with visit("冰朔").tab() as tab:
        reply = tab.say("帮我建一个工单，标题是测试工单")
        assert "同步中" in reply and "已同步" not in reply
        run_jobs()
        assert workspace[TICKETS].pages[0]["id"].replace("-", "") in tab.until("已同步到 Notion")
        assert "已同步到 Notion" in tab.say("1号工单怎么样了")


def test_a_logs_card_gets_its_link_too(workspace, visit):
    with visit("冰朔").tab() as tab:
        assert "同步中" in tab.say("写SYSLOG：联调完成")
        run_jobs()
        tab.until("已同步到 Notion")


def test_the_card_says_why_it_did_not_land_and_later_that_it_has(workspace, visit, settings):
    settings.NOTION_TOKEN = "ntn_expired"
    with visit("冰朔").tab() as tab:
        tab.say("帮我建一个工单，标题是测试工单")
        poll()
        assert "不认这个令牌" in tab.until("没能同步")
        settings.NOTION_TOKEN = TOKEN
        poll()
        tab.until("已同步到 Notion")
    assert not Job.objects.exists()


def test_without_notion_nothing_claims_to_sync(visit):
    with visit("冰朔").tab() as tab:
        assert "Notion" not in tab.say("帮我建一个工单，标题是测试工单")
    assert not Job.objects.filter(service="notion").exists()


def test_a_sandbox_row_goes_to_a_sandbox_database_or_nowhere(workspace, api):
    learner = api("小草莓", level=1)
    learner.data("create_ticket", title="练习")
    run_jobs()
    assert titles(workspace[f"[SANDBOX] {TICKETS}"]) == ["[SANDBOX] 练习"]
    Mirror.objects.filter(sandbox=True).update(state="off")
    learner.data("create_ticket", title="再练")
    Mirror.objects.update(reconciled_at=None)
    poll(rounds=5)
    assert len(workspace.received(*CREATE)) == 1
    assert workspace[TICKETS].rows() == []


def test_a_sandbox_page_dragged_into_the_real_database_is_cut_off(workspace, api, manager):
    learner = api("小草莓", level=1)
    learner.data("create_ticket", title="练习")
    run_jobs()
    page = workspace[f"[SANDBOX] {TICKETS}"].pages.pop()
    page["source"] = workspace[TICKETS]
    workspace[TICKETS].pages.append(page)
    learner.data("update_ticket", ticket=1, priority="P0")
    poll()
    assert workspace.received("PATCH") == []
    assert manager.data("query_tickets")["count"] == 0


def test_long_text_with_an_emoji_at_the_limit_is_stored_whole(workspace, manager):
    text = "汉" * 1999 + "😀" + "𠀀" * 3000 + "完"
    manager.data("create_ticket", title="长", description=text)
    manager.data("submit_syslog", content=text)
    run_jobs()
    assert workspace[TICKETS].rows()[0]["描述"] == text
    assert workspace["光湖 · SYSLOG"].rows()[0]["SYSLOG内容"] == text


@given(st.lists(st.tuples(st.sampled_from("a汉😀"), st.integers(0, 2100)), max_size=5))
def test_any_text_splits_within_the_limit_and_joins_again(runs):
    text = "".join(character * times for character, times in runs)
    pieces = [item["text"]["content"] for item in rich_text(text)]
    assert "".join(pieces) == text
    assert all(0 < len(piece.encode("utf-16-le")) <= 4000 for piece in pieces)


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("status", [409, 429, 500, 502, 503, 529, DROP])
def test_a_failed_creation_ends_as_one_page(workspace, manager, status, after):
    workspace.fail(Fault(status, after=after), *CREATE)
    manager.data("create_ticket", title="一次")
    run_jobs()
    assert len(workspace.received(*CREATE)) == 1, "the client must not repeat it by itself"
    manager.data("update_ticket", ticket=1, title="改过")
    run_jobs(rounds=3)
    assert len(workspace[TICKETS].pages) == 1
    assert titles(workspace[TICKETS]) == ["改过"]
    assert not Entry.objects.filter(door="notion").exists()


def test_a_timeout_after_the_save_ends_as_one_page(workspace, manager, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 0.5)
    client._client.cache_clear()
    workspace.fail(Fault(HANG, after=True), *CREATE)
    manager.data("create_ticket", title="一次")
    run_jobs(rounds=9)
    assert (titles(workspace[TICKETS]), Job.objects.count()) == (["一次"], 0)


def test_an_unknown_outcome_is_given_time_to_show(workspace, manager, monkeypatch):
    monkeypatch.setattr(sync, "SETTLING", timedelta(hours=1))
    workspace.fail(Fault(502), *CREATE)
    manager.data("create_ticket", title="一次")
    run_jobs(rounds=3)
    assert len(workspace.requests) == 1
    with later(minutes=61):
        run_jobs()
    assert titles(workspace[TICKETS]) == ["一次"]


def test_a_page_that_was_slow_to_be_listed_leaves_no_double(workspace, manager):
    workspace.listing_delay = 3600
    workspace.fail(Fault(DROP, after=True), *CREATE)
    manager.data("create_ticket", title="一次")
    run_jobs(rounds=2)
    assert titles(workspace[TICKETS]) == ["一次", "一次"]
    for page in workspace[TICKETS].pages:
        page["listed_at"] = 0
    poll()
    manager.data("update_ticket", ticket=1, title="留下的")
    poll()
    assert titles(workspace[TICKETS]) == ["留下的"]
    assert manager.data("query_tickets")["count"] == 1


def test_an_unacknowledged_write_is_not_taken_for_an_edit(workspace, manager):
    manager.data("create_ticket", title="原样")
    run_jobs()
    workspace.fail(Fault(DROP, after=True), "PATCH")
    manager.data("update_ticket", ticket=1, title="改了")
    run_jobs()
    manager.data("update_ticket", ticket=1, title="原样")
    poll(rounds=3)
    assert titles(workspace[TICKETS]) == ["原样"]
    assert not Entry.objects.filter(door="notion").exists()


def test_a_long_retry_after_is_obeyed(workspace, manager):
    workspace.fail(Fault(429, headers={"Retry-After": "600"}))
    manager.data("create_ticket", title="一")
    manager.data("create_ticket", title="二")
    for seconds, requests in [(0, 1), (590, 1), (601, 4)]:
        with later(seconds=seconds):
            run_jobs()
        assert len(workspace.requests) == requests


def test_writes_made_during_an_outage_arrive_after_it(workspace, manager):
    workspace.stop()
    manager.data("create_ticket", title="一")
    poll(rounds=20)
    workspace.start()
    run_jobs(rounds=2)
    assert titles(workspace[TICKETS]) == ["一"]


@pytest.mark.parametrize("fault", [None, Fault(DROP), Fault(DROP, after=True)])
def test_deleting_trashes_the_page_and_undoing_restores_it(workspace, manager, fault):
    manager.data("create_ticket", title="一")
    run_jobs()
    for _ in range(2):
        if fault:
            workspace.fail(fault, "PATCH")
        manager.data("delete_ticket", ticket=1)
        run_jobs(rounds=2)
        assert workspace[TICKETS].rows() == []
        if fault:
            workspace.fail(fault, "PATCH")
        manager.data("revert_operation", entry=Entry.objects.first().id)
        run_jobs(rounds=2)
        assert (titles(workspace[TICKETS]), len(workspace[TICKETS].pages)) == (["一"], 1)
    assert not Job.objects.exists()


def test_a_trashed_page_is_named_and_holds_nothing_up(workspace, manager):
    manager.data("create_ticket", title="被扔掉的")
    run_jobs()
    page = workspace[TICKETS].pages[0]
    page["in_trash"] = True
    manager.data("update_ticket", ticket=1, priority="P0")
    manager.data("create_ticket", title="后来的")
    run_jobs(rounds=3)
    assert titles(workspace[TICKETS]) == ["后来的"]
    assert "工单 #1「被扔掉的」" in faults() and "被删除" in faults()
    page["in_trash"] = False
    poll()
    assert (workspace[TICKETS].cells(page)["优先级"], faults()) == ("P0", "")


def test_a_comma_in_a_select_is_named_and_holds_nothing_up(workspace, manager):
    people = workspace["光湖 · 开发者"]
    people.set_column("状态", select())
    manager.data("update_dev_status", status="忙, 勿扰")
    manager.data("update_dev_status", status="休假中", dev_id="肥猫")
    run_jobs(rounds=3)
    assert {row["名字"]: row["状态"] for row in people.rows() if row["状态"]} == {"肥猫": "休假中"}
    assert "冰朔" in faults() and "「忙, 勿扰」" in faults() and "逗号" in faults()
    manager.data("update_dev_status", status="勿扰")
    run_jobs()
    assert faults() == ""


def test_renamed_and_dropped_columns_do_not_stop_the_writes(workspace, manager):
    table = workspace[TICKETS]
    table.rename_column("工单标题", "事项")
    del table.columns["模块"], table.columns["光湖编号"]
    manager.data("create_ticket", title="一", module="frontend")
    run_jobs()
    assert [(row["事项"], row["光湖编号"][:2]) for row in table.rows()] == [("一", "#1")]
    assert "模块对应的列被删除" in faults()


def test_an_answer_that_is_not_notions_is_an_outage(workspace, manager):
    workspace.fail(Fault(200, b"<html>Sign in to the Wi-Fi</html>"))
    manager.data("create_ticket", title="一")
    run_jobs()
    assert "不是 Notion 的" in Job.objects.get().reason
    run_jobs(rounds=1)
    assert titles(workspace[TICKETS]) == ["一"]


def test_the_token_shows_nowhere_even_if_an_error_quotes_it(workspace, manager, caplog):
    workspace.fail(Fault(400, {"code": "validation_error", "message": f"bad {TOKEN}"}), *CREATE)
    manager.data("create_ticket", title="一")
    run_jobs()
    assert "bad" in faults()
    assert TOKEN not in f"{faults()} {caplog.text} {list(Entry.objects.values())}"
