"""Tickets in and out, as spreadsheets."""

from collections.abc import Iterable
from typing import Annotated, Any

from django.urls import reverse
from django.utils.timezone import localdate
from pydantic import Field

from accounts.errors import Invalid, NotFound, TooLarge
from accounts.models import Developer, Module
from accounts.names import quoted
from audit.trail import record
from integrations.child import in_child
from intents.arguments import Arguments, Missing, Text, Title
from intents.operations.ticket_queries import TicketFilters, ticket_table
from intents.registry import Call, Preview, Result, operation
from intents.reports import jobs as reports
from mindspace import facade, jobs
from records import tickets
from routine import exports, imports
from routine.sheets import drafts, reading
from routine.sheets.drafts import Batch
from understanding.types import Focus

MOST_LISTED = 12
SUFFIXES = (".xlsx", ".csv", ".tsv", ".xls")


class ImportRequest(Arguments):
    file: Title | None = Field(None, title="文件", description="文件名或编号；不填是最近的表格")
    titles: Annotated[list[Text], Field(min_length=1, max_length=reading.MOST_ROWS)] | None = Field(
        None, title="标题"
    )


def _read(by: Call, args: ImportRequest) -> Batch:
    if args.file and args.titles:
        raise Invalid("文件（file）和标题（titles）一次只能给一样。")
    if args.titles:
        return drafts.from_titles(args.titles, localdate())
    file = facade.find(by.developer, by.session, args.file) if args.file else _latest_sheet(by)
    if file.size_bytes > reading.LARGEST_FILE:
        raise TooLarge(reading.TOO_LARGE)
    content = facade.read_bytes(by.developer, file.asset_id, reading.LARGEST_FILE)
    people = {each.pk: (each.number, each.name) for each in Developer.objects.people()}
    modules = {each.pk: (each.name, *each.aliases) for each in Module.objects.all()}
    known = (people, modules, localdate())
    return in_child(drafts.from_file, file.name, content, *known, what="读取表格")


def _latest_sheet(by: Call) -> facade.File:
    for file in facade.listing(by.developer, by.session).files:
        if file.name.lower().endswith(SUFFIXES):
            return file
    question = "这里还没有表格。把 .xlsx 或 .csv 拖进来，再说「把这个表导进来」就好。"
    raise Missing("file", "缺少文件（file）或标题（titles）。", question)


def _listed(lines: Iterable[str], between: str = "\n", most: int = MOST_LISTED) -> str:
    every = list(lines)
    more = [f"……一共 {len(every)} 项"] if len(every) > most else []
    return between.join([*every[:most], *more])


def _in_doubt(new: list[drafts.Draft]) -> list[str]:
    """Each doubt once, with its rows: one unknown name may stand in hundreds."""
    rows: dict[str, list[int]] = {}
    for draft in new:
        for doubt in draft.doubts:
            rows.setdefault(doubt, []).append(draft.row)
    return [
        f"第 {'、'.join(map(str, at[:5]))}{f' 等 {len(at)}' if at[5:] else ''} 行：{doubt}"
        for doubt, at in rows.items()
    ]


def _preview(by: Call, args: ImportRequest) -> Preview | None:
    batch: Batch = by.prepared
    plan = imports.plan(batch)
    if not plan.new:
        if not plan.existing:
            why = _listed((f"第 {row} 行{reason}" for row, reason in batch.left_out), "；")
            raise Invalid(f"{quoted(batch.source or '列表')}里没有可以导入的行。{why}")
        return None
    doubts = _in_doubt(plan.new)
    facts = {
        "文件": batch.source,
        "各列": "；".join(batch.mapping),
        "不导入的列": _listed(batch.unread_columns, "、"),
        "不导入的工作表": _listed(batch.unread_sheets, "、"),
        "新建": _listed((d.values["title"] for d in plan.new), most=5 if batch.source else 50),
        "有疑问": _listed(doubts),
        "已经有了": _listed(f"第 {row} 行是 #{number}" for row, number in plan.existing),
        "不导入的行": _listed(f"第 {row} 行：{why}" for row, why in batch.left_out),
    }
    question = f"将新建 {len(plan.new)} 个工单。{_skipped(batch, plan)}"
    if doubts:
        doubtful = sum(bool(draft.doubts) for draft in plan.new)
        question += f"{doubtful} 行有我没认出的内容：工单照建，那几项不填，原文记在描述里。"
    unseen = [batch.digest, plan.existing]
    return Preview(question, {name: text for name, text in facts.items() if text}, unseen)


def _skipped(batch: Batch, plan: imports.Plan) -> str:
    existing = f"{len(plan.existing)} 行已经是工单了，不再重复建。" if plan.existing else ""
    return existing + (f"{len(batch.left_out)} 行不能导入。" if batch.left_out else "")


@operation(
    "导入工单",
    permission="ticket:import",
    writes=True,
    sandbox_form=False,
    prepare=_read,
    confirm=_preview,
    undo=lambda by, done, before: imports.take_back(by, done),
    examples=["把这个表导进来", "下面这几个都建成工单：目录错位；封面模糊"],
)
def import_tickets(by: Call, args: ImportRequest) -> Result:
    """把一个 .xlsx 或 .csv 表格，或者一串标题，建成工单。已经有的不会重复建。"""
    batch: Batch = by.prepared
    plan = imports.plan(batch)
    numbers = imports.carry_out(by, batch.source, plan.new) if plan.new else []
    data: dict[str, Any] = {
        "count": len(numbers),
        "tickets": numbers,
        "existing": len(plan.existing),
        "left_out": [{"row": row, "reason": why} for row, why in batch.left_out],
    }
    if not numbers:
        return Result(f"没有新的工单要建。{_skipped(batch, plan)}", data)
    shown = list(tickets.search(by.developer).filter(pk__in=numbers[:20]).order_by("id"))
    reply = f"建好了 {len(numbers)} 个工单（{imports.span_of(numbers)}）。{_skipped(batch, plan)}"
    return Result(reply, data, ticket_table(shown, reverse("tickets")), Focus(tuple(numbers[:20])))


def _count_matches(by: Call, args: TicketFilters) -> int:
    if not (count := args.found_by(by.developer).count()):
        raise NotFound(f"没有符合条件的工单{args.spelled}，所以没有导出。")
    reports.require_room(by, by.conversation)
    return count


@operation(
    "导出工单",
    permission="file:write",
    writes=True,
    prepare=_count_matches,
    examples=["把没关的工单导出成Excel"],
)
def export_tickets(by: Call, args: TicketFilters) -> Result:
    """把符合条件的工单导出成 Excel 表格。条件和查工单一样。"""
    what = f"{by.prepared} 个工单{args.spelled}"
    filters = args.model_dump(mode="json", exclude_unset=True)
    where = reports.start("files.export", by, by.conversation, "导出工单", filters=filters)
    record(by, "export_tickets", f"开始导出 {what}")
    return Result(
        f"正在导出 {what}，好了就发到{where}。", {"count": by.prepared, "status": "pending"}
    )


@jobs.handler("files.export")
def write_export(asked: jobs.FileJob) -> tuple[str, facade.File]:
    found = TicketFilters.parse(asked.job.payload["filters"]).found_by(asked.by.developer)
    name = f"工单 {localdate(asked.job.created_at)}.xlsx"
    return "工单导出好了。", reports.keep(asked, name, exports.as_workbook(found))
