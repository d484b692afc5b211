"""Tickets as a spreadsheet, under headings that an import reads back."""

import pickle
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.db.models import Max, QuerySet
from django.db.models.functions import Length
from django.utils.timezone import localtime

from integrations.child import in_child
from records.models import Ticket
from routine.sheets.writing import LONGEST_CELL, workbook

WIDTHS = {
    "编号": 8, "标题": 44, "状态": 9, "优先级": 9, "模块": 18, "负责人": 11, "提交人": 11,
    "截止日期": 12, "标签": 16, "创建时间": 17, "完成时间": 17, "描述": 60,
}  # fmt: skip


def as_workbook(tickets: QuerySet[Ticket]) -> bytes:
    longest = tickets.aggregate(most=Max(Length("description")))["most"] or 0
    overflow = {
        f"描述（续 {n}）": 60 for n, _ in enumerate(range(LONGEST_CELL, longest, LONGEST_CELL), 1)
    }
    with NamedTemporaryFile() as spool:
        for ticket in tickets.iterator(500):
            pickle.dump(_row(ticket), spool)
        spool.flush()
        return in_child(workbook, WIDTHS | overflow, Path(spool.name), what="导出工单", seconds=300)


def _row(ticket: Ticket) -> list[Any]:
    text = ticket.description
    return [
        ticket.pk,
        ticket.tagged(ticket.title),
        ticket.resolution or ticket.status,
        ticket.priority,
        ticket.module and ticket.module.name,
        ticket.assignee and ticket.assignee.name,
        ticket.author and ticket.author.name,
        ticket.due,
        "、".join(ticket.labels),
        localtime(ticket.created_at),
        ticket.closed_at and localtime(ticket.closed_at),
        *(text[at : at + LONGEST_CELL] for at in range(0, len(text), LONGEST_CELL)),
    ]
