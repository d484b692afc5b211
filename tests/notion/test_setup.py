"""`guanghu notion setup` and `adopt`."""

from copy import deepcopy
from uuid import UUID

import pytest
from django.core.management import CommandError

from audit.models import Entry
from conversations.models import Message
from integrations.checkup import findings_of
from integrations.notion.client import NOTION, id_in
from records.doctor import notion as examine
from records.models import Receipt, Syslog, Ticket
from tests.notion.databases import TEXT, TITLE, their_tickets
from tests.standins.notion import select
from tests.standins.server import DROP, Fault
from tests.support.notion import TICKETS, notion_command, poll
from tests.support.outbox import run_jobs

ID = "1f2e3d4c5b6a47988776655443322110"


def adopt(table, source, *flags):
    printed = notion_command("adopt", table, source.url, "--yes", *flags)
    run_jobs(rounds=10)
    return printed


def diagnosis():
    return {each.sentence: each.state for each in findings_of(examine)}


def test_setup_creates_the_real_and_the_sandbox_databases(notion, manager):
    manager.data("create_ticket", title="早就有的")
    notion_command("setup", notion.home_url)
    run_jobs(rounds=10)
    for table, columns in {
        "工单": ["工单标题", "描述", "优先级", "模块", "提交人", "状态"],
        "SYSLOG": ["SYSLOG内容", "类型", "开发者编号"],
        "维护日志": ["标题", "类型", "操作者"],
        "回执": ["指令编号", "执行状态", "铸渊回执", "回执时间"],
    }.items():
        for tag in ("", "[SANDBOX] "):
            created = notion[f"{tag}光湖 · {table}"].columns
            assert list(created)[: len(columns)] == columns
            assert created[columns[0]]["type"] == "title"
    rows = [len(notion[name].rows()) for name in (TICKETS, "光湖 · Agent", "光湖 · 开发者")]
    assert rows == [1, 2, 10]
    assert set(diagnosis().values()) == {"fine"}


def test_setup_makes_each_database_once_whatever_fails_and_however_often_it_runs(notion):
    notion.fail(Fault(429, headers={"Retry-After": "0"}))
    notion.fail(Fault(DROP, after=True), "POST", "/databases")
    notion.fail(Fault(503, after=True), "POST", "/databases", times=2)
    notion_command("setup", notion.home_url)
    assert "不再创建" in notion_command("setup", notion.home_url)
    assert len(notion.sources) == 10


@pytest.mark.parametrize(
    "pasted",
    [
        ID,
        str(UUID(ID)).upper(),
        f" https://www.notion.so/team/{ID}?v={'a' * 32}&source=copy_link ",
        f"https://team.notion.site/cafe-{ID}#{'b' * 32}",
        f"https://app.notion.com/p/工单簿-2027-{ID}？pvs=4",
        f"https://www.notion.so/{'a' * 32}?v={'b' * 32}&p={ID}&pm=s",
    ],
)
def test_a_link_is_read_as_people_paste_it(pasted):
    assert id_in(pasted) == str(UUID(ID))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["setup", "我的页面"], "不像 Notion 的链接"),
        (["setup", ID], "「连接」"),
        (["adopt", "ticket-table", ID], "可以用的是：tickets"),
        (["adopt", "工单", "{home}"], "is a page"),
        (["adopt", "agents", "{table}", "--sandbox"], "没有沙箱"),
        (["adopt", "tickets", "{table}", "--column", "优先级"], "少了等号"),
        (["adopt", "tickets", "{table}", "--column", "优先级=没这列"], "没有「没这列」"),
        (["adopt", "tickets", "{table}", "--column", "优先级=截止"], "类型是 date"),
        (["adopt", "tickets", "{table}", "--column", "优先级=详情"], "只能对应一项"),
        (["adopt", "tickets", "{table}", "--column", "工单标题="], "必须对应标题列"),
        (["adopt", "tickets", "{table}", "--option", "再议=不做"], "没有「不做」"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(notion, words, cause):
    table = their_tickets(notion)
    with pytest.raises(CommandError, match=cause):
        notion_command(*(word.format(home=notion.home_url, table=table.url) for word in words))
    assert notion.received("POST") == notion.received("PATCH") == []


def test_without_a_token_it_says_so(team):
    with pytest.raises(CommandError, match="GUANGHU_NOTION_TOKEN"):
        notion_command("setup", ID)
    assert list(diagnosis().values()) == ["off"]


def test_the_doctor_names_what_is_missing(notion, settings):
    assert "notion setup" in list(diagnosis())[-1]
    adopt("tickets", table := their_tickets(notion))
    assert "「再议」没有对应" in list(diagnosis())[-1]
    del notion.sources[table.id]
    assert "找不到" in list(diagnosis())[-1]
    settings.NOTION_TOKEN = "ntn_wrong"
    assert diagnosis() == {"Notion 不认这个令牌，请检查 GUANGHU_NOTION_TOKEN。": "fault"}


def test_the_mapping_is_shown_and_nothing_happens_without_a_yes(notion, manager):
    table = their_tickets(notion)
    table.add(标题="旧的")
    printed = notion_command("adopt", "tickets", table.url)
    for line in ["工单标题 ↔ 「标题」", "提交人 → 「提交者」", "✅ 已完成 = 已完成", "再议 = ？"]:
        assert line in printed
    manager.data("create_ticket", title="新的")
    poll()
    assert notion.received("POST") == notion.received("PATCH") == []
    assert "还没导入完" in notion_command("status")


def test_an_existing_table_is_imported_and_then_written_in_its_own_words(notion, manager):
    table = their_tickets(notion)
    old = table.add(标题="旧的", 详情="细节", 紧急程度="🔴 P0 紧急", 状态="测试中", 提交者="肥猫")
    old["created_time"] = "2026-03-01T08:00:00.000Z"
    table.add(标题="外人的", 提交者="外包小王", 所属模块="Status-Board", 处理人="桔子")
    table.add()
    rows, columns = table.rows(), deepcopy(table.columns)
    printed = adopt("工单", table)
    assert "导入了 2 行" in printed and "「提交者」列有 1 格" in printed
    second, first = Ticket.objects.all()
    assert (first.priority, first.status, first.author.name) == ("P0", "进行中", "肥猫")
    assert (first.description, first.created_at.year) == ("细节", 2026)
    assert (second.author, second.module.name, second.assignee.name) == (
        None,
        "status-board",
        "桔子",
    )
    assert Entry.objects.filter(door="notion").first().arguments["unread"] == {"提交者": "外包小王"}
    assert not Message.objects.exists()
    added = dict.fromkeys(["标签", "关闭原因", "重复于", "光湖编号"], "")
    assert table.rows() == [row | added for row in rows]
    assert all(table.columns.pop(name) for name in added) and table.columns == columns

    manager.data("update_ticket", ticket=1, status="已完成", assignee="页页")
    manager.data("create_ticket", title="新的", priority="P0", module="status-board")
    poll(rounds=3)
    assert table.cells(old)["状态"] == "✅ 已完成"
    assert Ticket.objects.get(pk=1).assignee.name == "页页"
    new = table.rows()[-1]
    assert (new["紧急程度"], new["状态"], new["所属模块"]) == (
        "🔴 P0 紧急",
        "未开始",
        "Status-Board",
    )


def test_a_guess_can_be_corrected_on_the_command_line(notion):
    table = their_tickets(notion)
    table.add(标题="旧的", 详情="不要这个", 复现步骤="点一下", 紧急程度="再议", 状态="测试中")
    flags = ["--column", "描述＝复现步骤", "--option", "再议=p3", "--option", "测试中=已完成"]
    adopt("tickets", table, *flags)
    ticket = Ticket.objects.get()
    assert (ticket.description, ticket.priority, ticket.status) == ("点一下", "P3", "已完成")


def test_syslogs_with_a_select_of_numbers(notion, api):
    columns = {"标题": TITLE, "DEV编号": select("DEV-005 小草莓"), "类型": select("🐛 Bug修复")}
    logs = notion.add_database("SYSLOG 收件箱", columns)
    logs.add(标题="旧的", DEV编号="DEV-005 小草莓", 类型="🐛 Bug修复")
    adopt("syslogs", logs)
    assert (Syslog.objects.get().author.name, Syslog.objects.get().type) == ("小草莓", "Bug修复")
    api("小草莓", level=2, environment="production").data("submit_syslog", content="新的")
    run_jobs()
    assert [row["DEV编号"] for row in logs.rows()] == ["DEV-005 小草莓"] * 2


def test_a_status_column_without_our_value_keeps_back_only_that_cell(notion, manager):
    options = [{"name": "未开始", "group": "To-do"}]
    table = notion.add_database("簿", {"标题": TITLE, "状态": {"status": {"options": options}}})
    adopt("tickets", table)
    manager.data("create_ticket", title="一")
    manager.data("update_ticket", ticket=1, status="已完成")
    poll(rounds=3)
    assert [row["标题"] for row in table.rows()] == ["一"]
    assert "没有「已完成」这个选项" in next(iter(diagnosis()))
    assert Ticket.objects.get().status == "已完成"


def test_receipts_keep_their_time(notion, manager):
    columns = {"指令": TITLE, "执行状态": select(), "回执": TEXT, "回执时间": {"date": {}}}
    receipts = notion.add_database("回执", columns)
    receipts.add(指令="zy-ops-1", 执行状态="✅ 已完成", 回执="好了", 回执时间="2026-03-25")
    adopt("receipts", receipts)
    (found,) = manager.data("query_receipts", instruction_id="ZY-OPS-1")["results"]
    assert (found["status"], found["created_at"]) == ("已完成", "2026-03-25T00:00:00+08:00")
    assert Receipt.objects.count() == len(receipts.rows()) == 1


def test_developers_are_matched_and_never_created(notion, team):
    team("页页", status="这边的")
    columns = {"昵称": TITLE, "DEV编号": select(), "状态": TEXT}
    roster = notion.add_database("花名册", columns)
    roster.add(昵称="猫哥", DEV编号="dev002", 状态="赶稿")
    roster.add(昵称="页页")
    roster.add(昵称="路人", DEV编号="DEV-099")
    adopt("developers", roster)
    assert team("肥猫").status == "赶稿"
    rows = [(row["昵称"], row["状态"]) for row in roster.rows()]
    assert (rows[:2], len(rows)) == ([("猫哥", "赶稿"), ("页页", "这边的")], 11)


def test_a_column_of_theirs_with_our_keys_name_is_left_alone(notion):
    table = notion.add_database("簿", {"标题": TITLE, "光湖编号": {"number": {}}})
    adopt("tickets", table)
    assert [table.columns[name]["type"] for name in ("光湖编号", "光湖编号 2")] == [
        "number",
        "rich_text",
    ]


def test_one_database_cannot_be_both_real_and_sandbox(notion):
    adopt("tickets", table := their_tickets(notion))
    with pytest.raises(CommandError, match="已经用来放正式的工单"):
        adopt("tickets", table, "--sandbox")


def test_a_database_with_two_sources_asks_which(notion):
    table = their_tickets(notion)
    other = notion.add_database("归档", {"标题": TITLE}, table.database_id)
    with pytest.raises(CommandError, match=other.id):
        adopt("tickets", table)
    assert "「归档」" in notion_command("adopt", "tickets", other.id, "--yes")


def test_an_import_goes_past_the_limit_of_one_query_and_resumes_after_a_failure(notion):
    notion.query_limit = 150
    table = their_tickets(notion)
    for number in range(320):
        table.add(标题=str(number))["created_time"] = f"2026-01-01T00:{number // 40:02}:00.000Z"
    notion.fail(Fault(200, {"results": [], "has_more": True, "next_cursor": "x"}), path="/query")
    with pytest.raises(CommandError):
        adopt("tickets", table)
    notion.fail(Fault(503), path="/query", times=2)
    adopt("tickets", table)
    adopt("tickets", table)
    assert sorted(int(ticket.title) for ticket in Ticket.objects.all()) == list(range(320))


def test_an_import_that_cannot_be_whole_says_so(notion):
    notion.query_limit = 3
    table = their_tickets(notion)
    for number in range(4):
        table.add(标题=str(number))["created_time"] = "2026-01-01T00:00:00.000Z"
    with pytest.raises(CommandError, match="同一分钟"):
        adopt("tickets", table)


def test_going_to_another_database_and_back_doubles_nothing(workspace, manager):
    manager.data("create_ticket", title="我们的")
    run_jobs()
    theirs = their_tickets(workspace)
    theirs.add(标题="他们的")
    adopt("tickets", theirs)
    adopt("tickets", workspace[TICKETS])
    manager.data("update_ticket", ticket=2, title="改过")
    adopt("tickets", theirs)
    assert [row["标题"] for row in theirs.rows()] == ["改过", "我们的"]
    assert (Ticket.objects.count(), len(workspace[TICKETS].rows())) == (2, 2)


def test_setup_beside_a_server_that_has_no_token_yet(notion, manager, settings):
    manager.data("create_ticket", title="早就有的")
    notion_command("setup", notion.home_url)
    token, settings.NOTION_TOKEN = settings.NOTION_TOKEN, ""
    run_jobs(rounds=2)
    assert not NOTION.jobs.filter(state="parked").exists()

    settings.NOTION_TOKEN = token  # the restart
    run_jobs(rounds=10)
    assert [row["工单标题"] for row in notion[TICKETS].rows()] == ["早就有的"]


def test_a_wiki_is_adopted_without_the_databases_inside_it(notion, manager):
    wiki = their_tickets(notion)
    wiki.add(标题="封面模糊")
    wiki.nested.append(notion.add_database("会议记录", {"名称": TITLE}))
    adopt("tickets", wiki)
    assert [ticket.title for ticket in Ticket.objects.all()] == ["封面模糊"]
