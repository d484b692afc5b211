import io
import json
import shutil
import subprocess
import zipfile
from datetime import date

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from conversations.models import Message
from guanghu.demo.backlog import offer_backlog
from records.models import Ticket
from routine import imports
from routine.sheets import values
from tests.support.doors import refusal
from tests.support.files import Space
from tests.support.outbox import run_jobs
from tests.support.state import notices_of

FIELDS = ["title", "priority", "status", "module__name", "assignee__name", "due", "labels"]
WANTED = [
    ("目录错位, 安卓", "P1", "进行中", "frontend", "肥猫", date(2027, 3, 8), ["线上", "移动端"]),
    ("封面模糊", "P3", "已完成", None, None, date(2027, 3, 19), []),
]
CLEAN = (
    "标题,优先级,状态,模块,负责人,截止日期,标签\n"
    '"目录错位, 安卓",P1,进行中,frontend,DEV-002,2027-03-08,线上、移动端\n'
    "封面模糊,P3,已完成,,,2027-03-19,\n"
)
WPS = (
    "三月问题清单;;;\r\n\r\n序号;问题描述;紧急程度;当前状态;所属模块;处理人;计划完成时间;标签\r\n"
    "1;目录错位, 安卓;高;处理中;前端;@肥猫;2027年3月8日;线上，移动端\r\n;;;;;;;\r\n"
    "2;封面模糊;ｐ３;已关闭;-;无;3月19日;\r\n"
)
JIRA = (
    "Summary,Issue key,Status,Priority,Assignee,Component/s,Due Date,Labels,Labels\n"
    '"目录错位, 安卓",GH-1,In Progress,High,肥猫 (DEV-002),frontend,8/Mar/27 9:00 AM,线上,移动端\n'
    "封面模糊,GH-2,Done,Lowest,Unassigned,,19/三月/27 12:00 上午,,\n"
)


def workbook(*rows, merged=None):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"default_date_format": "m/d"}) as book:
        book.add_worksheet("说明").write(0, 0, "请勿改动表头")
        sheet = book.add_worksheet()
        if merged:
            sheet.merge_range(merged, "")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return output.getvalue()


FEISHU = workbook(
    ["三月待办"],
    [],
    ["任务名称*", "优先级", "进展", "模块", "任务执行人", "截止时间（必填）", "标签"],
    ["目录错位, 安卓", 1, "进行中", "前端", "肥猫", date(2027, 3, 8), "线上,移动端"],
    [],
    ["封面模糊", "🟢 低", "✅ 已完成", "", "", 46465],
)


@pytest.fixture
def upload(site, manager):
    with Space(site, manager.headers["Authorization"]) as space:

        def send(content, name="待办.csv"):
            space.upload(name, content.encode() if isinstance(content, str) else content)
            return name

        yield send


def tickets(*fields):
    return list(Ticket.objects.filter(deleted=False).order_by("id").values_list(*fields))


def rows_in(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


def latest_file(person):
    run_jobs()
    made = Message.objects.filter(card__kind="files").latest("id").card["files"][0]
    return person.get(made["url"]).content


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CLEAN.encode()),
        ("excel.csv", ("sep=,\n" + CLEAN).encode("utf-8-sig")),
        ("wps.csv", WPS.encode("gb18030")),
        ("tabs.csv", WPS.replace(";", "\t").encode("utf-16")),
        ("jira.csv", JIRA.encode()),
        ("feishu.xlsx", FEISHU),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_sheet_gives_the_same_tickets_whoever_saved_it(on, manager, upload, name, content):
    upload(content, name)
    assert "有疑问" not in manager.run("import_tickets").json()["data"]["facts"]
    manager.data("import_tickets", file=name)
    assert tickets(*FIELDS) == WANTED
    assert notices_of("肥猫") == ["冰朔导入了一批工单，其中 1 个由你负责。"]


def test_doubts_are_shown_first_and_nothing_of_them_is_lost(on, manager, upload):
    upload(
        "标题,负责人,截止,工时\n甲,张三,01/02/2027,3\n,肥猫,,\n乙,肥猫、桔子,,\n乙,肥猫、桔子,,\n"
    )
    facts = manager.run("import_tickets").json()["data"]["facts"]
    assert Ticket.objects.count() == 0
    assert "截止 → 截止日期" in facts["各列"] and facts["不导入的列"] == "工时"
    assert facts["有疑问"].splitlines() == [
        "第 2 行：负责人「张三」没找到",
        "第 2 行：截止日期「01/02/2027」分不清哪个是月",
        "第 4 行：负责人「肥猫、桔子」不止一个",
    ]
    assert facts["不导入的行"] == "第 3 行：没有标题\n第 5 行：和第 4 行一模一样"
    manager.data("import_tickets")
    kept = "原表的负责人：张三\n\n原表的截止日期：01/02/2027"
    assert tickets("assignee", "due", "description")[0] == (None, None, kept)


def test_a_short_year_that_comes_first_is_not_read_as_the_day(on, manager, upload):
    upload("标题,截止\n甲,27-03-08\n乙,27/03/26\n")
    facts = manager.run("import_tickets").json()["data"]["facts"]
    assert facts["有疑问"] == "第 3 行：截止日期「27/03/26」分不清哪个是年"
    manager.data("import_tickets")
    assert tickets("due") == [(date(2027, 3, 8),), (None,)]


def test_no_cell_is_dropped_in_silence(on, manager, upload):
    upload(workbook(["标题", "", "", "完成时间"], ["甲", "", "只在安卓上", "2027-02-20"]), "a.xlsx")
    facts = manager.run("import_tickets").json()["data"]["facts"]
    assert facts["不导入的列"] == "第 3 列（没有表头）"
    assert facts["有疑问"] == "第 2 行：完成时间「2027-02-20」和状态对不上"
    manager.data("import_tickets")
    assert tickets("closed_at", "description") == [(None, "原表的完成时间：2027-02-20")]


def test_undoing_a_reopening_does_not_close_an_old_ticket_today(manager, upload):
    upload("标题,状态\n甲,已完成\n")
    (number,) = manager.data("import_tickets")["tickets"]
    manager.data("update_ticket", ticket=number, status="待处理")
    manager.data("revert_operation")
    assert tickets("status", "closed_at", "closed_by") == [("已完成", None, None)]


def test_what_was_closed_unfixed_says_so_in_the_activity_and_the_report(manager):
    number = manager.data("create_ticket", title="甲")["id"]
    manager.data("update_ticket", ticket=number, resolution="不修")
    assert manager.data("query_activity")["closed"]["results"][0]["text"].endswith("甲（不修）")
    manager.data("create_report", format="html")
    assert "不修" in latest_file(manager).decode()


@pytest.mark.parametrize("total", [["合计", 1], ["", "总 计：1项"], ["Total", ""]])
def test_a_row_of_totals_is_no_ticket(manager, upload, total):
    upload(workbook(["序号", "标题"], ["", "合计金额不对"], total), "a.xlsx")
    assert manager.data("import_tickets")["left_out"] == [{"row": 3, "reason": "是合计"}]
    assert tickets("title") == [("合计金额不对",)]


def test_a_merged_cell_counts_for_each_of_its_rows(manager, upload):
    upload(workbook(["模块", "标题"], ["前端", "甲"], ["", "乙"], merged="A2:A3"), "a.xlsx")
    manager.data("import_tickets")
    assert tickets("module__name") == [("frontend",)] * 2


def test_the_same_rows_make_no_duplicates_even_after_a_renaming(manager, upload):
    manager.data("import_tickets", file=upload(CLEAN))
    manager.data("update_ticket", ticket=1, title="改了名", status="已完成")
    assert manager.data("import_tickets")["count"] == 0
    assert manager.data("import_tickets", file=upload(CLEAN + "新的一行\n"))["tickets"] == [3]


def test_a_list_is_imported_without_its_bullets_and_undone_whole(manager):
    titles = ["1. 目录错位", "2、3.0 版白屏", "- 密码是 hunter22 登不上"]
    assert manager.data("import_tickets", titles=titles)["count"] == 3
    assert [title[:6] for (title,) in tickets("title")] == ["目录错位", "3.0 版白", "密码是 ••"]
    manager.data("revert_operation")
    assert tickets("title") == []
    manager.data("import_tickets", titles=titles)
    entry = manager.listed("id", "query_audit")[0]
    manager.data("update_ticket", ticket=5, note="在看")
    assert "#5" in refusal(manager.confirmed("revert_operation", entry=entry), 409)


def test_nothing_is_half_imported(manager, monkeypatch):
    monkeypatch.setattr(imports, "AT_ONCE", 1)
    monkeypatch.setattr(imports, "all_changed", lambda some: 1 / (some[0].title == "甲"))
    assert manager.confirmed("import_tickets", titles=["甲", "乙"]).status_code == 500
    assert Ticket.objects.count() == 0


def swollen():
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(101 * 2**20))
    return output.getvalue()


def far_apart(corner):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "标题")
        sheet.write(corner, "甲")
    return output.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.csv", lambda: "标题\n" + "甲\n" * 10_001, "10,000 行"),
        ("a.csv", lambda: "标题\n" + "x" * 20 * 2**20, "20 MiB"),
        ("a.xlsx", swollen, "太大"),
        ("a.xlsx", lambda: far_apart("XFD1048576"), "太大"),
        ("a.xlsx", lambda: far_apart("CV500000"), "太大"),
        ("a.xlsx", lambda: FEISHU[:900], "打不开"),
        ("a.csv", lambda: "甲,乙\n1,2\n", "「标题」"),
        ("a.csv", lambda: '标题,状态\n"甲,进行中\n乙,待处理\n', "第 2 行有个引号"),
        ("a.csv", lambda: "标题,状态\n甲,乙,进行中\n", "第 2 行的格子"),
        ("a.csv", lambda: "\n", "是空的"),
        ("a.csv", lambda: "标题,状态\n", "没有可以导入的行"),
    ],
)
def test_a_sheet_that_cannot_be_imported_is_refused_with_the_cause(
    manager, upload, name, make, cause
):
    answer = manager.confirmed("import_tickets", file=upload(make(), name)).json()
    assert not answer["success"] and cause in answer["reply"]
    assert Ticket.objects.count() == 0


@pytest.mark.parametrize(
    ("column", "day"),
    [
        (["2027/3/8 18:30"], 8),
        (["2027.03.08"], 8),
        (["20270308"], 8),
        (["2027-03-08T00:00:00+08:00"], 8),
        (["3月8日（周一）"], 8),
        (["Mar 8, 2027"], 8),
        (["08/03/2027", "19/03/2027"], 8),
        (["3/8/27", "3/19/27"], 8),
        (["19/03/27"], 19),
        (["26/03/27", "19/03/27"], 26),
        (["27/03/27"], 27),
        (["27/3/08", "27/3/19"], 8),
    ],
)
def test_a_date_is_read_with_the_help_of_its_column(column, day):
    order = values.is_day_first(column, date(2027, 1, 1))
    assert values.day_in(column[0], order, date(2027, 1, 1)) == date(2027, 3, day)


RISKY = ["=1+1", "+86 登录", "-2", "@SUM(A1)", "0012", "http://例子", "<r>&</r>"]


def test_an_export_keeps_text_as_text_and_imports_as_the_same_tickets(on, manager, upload):
    manager.data("import_tickets", file=upload(CLEAN))
    for title in RISKY:
        manager.data("create_ticket", title=title)
    Ticket.objects.filter(pk=1).update(description="长" * 39_000)
    before = tickets(*FIELDS, "author")
    assert manager.data("export_tickets", sort="newest")["count"] == 9
    content = latest_file(manager)

    rows = rows_in(content)
    assert [row[1].strip() for row in rows[1:8]] == RISKY[::-1]
    assert "".join(rows[-1][-2:]) == "长" * 39_000
    assert manager.data("import_tickets", file=upload(content, "a.xlsx"))["existing"] == 9
    Ticket.objects.update(deleted=True)
    manager.data("import_tickets")
    assert tickets(*FIELDS, "author")[::-1] == before


def test_an_export_holds_only_what_the_filters_find(manager, upload):
    manager.data("import_tickets", file=upload(CLEAN))
    assert "P0" in refusal(manager.run("export_tickets", priority="P0"), 404)
    manager.data("export_tickets", status="未关闭")
    assert [row[1] for row in rows_in(latest_file(manager))] == ["标题", "目录错位, 安卓"]


@pytest.mark.parametrize(
    ("operation", "arguments", "name", "target"),
    [
        ("export_tickets", {}, "a.xlsx", "csv:Text - txt - csv (StarCalc):44,34,76"),
        ("create_report", {"format": "docx"}, "a.docx", "txt:Text (encoded):UTF8"),
    ],
    ids=["excel", "word"],
)
def test_libreoffice_opens_what_we_write(manager, tmp_path, operation, arguments, name, target):
    office = shutil.which("soffice") or pytest.skip("LibreOffice is not installed")
    for title in RISKY:
        manager.data("create_ticket", title=title)
    manager.data(operation, **arguments)
    (tmp_path / name).write_bytes(latest_file(manager))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [office, profile, "--headless", "--convert-to", target, name]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=180)
    text = (tmp_path / f"a.{target[:3]}").read_text()
    assert all(title in text for title in RISKY) and "待处理" in text


def test_the_demo_offers_a_backlog_that_imports_without_a_doubt(manager):
    offer_backlog()
    arguments = json.loads(Message.objects.get(card__kind="offer").card["arguments"])
    assert "有疑问" not in manager.run("import_tickets", **arguments).json()["data"]["facts"]
    assert manager.data("import_tickets", **arguments)["count"] == 12
