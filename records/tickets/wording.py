"""Tickets and their changes, put into words."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from django.utils import timezone

from accounts.names import quoted
from audit.days import spell_day
from records.models import Ticket

LONGEST_HEADLINE = 60
CUT_HEADLINE = 40
SHORTEST_HEADLINE = 6
_STACK_LINE = re.compile(r"\s|Traceback \(|at \S+.*:\d+|File \"|```|\W*$")
_BREAKS = (r"[。！？!?；;]|\.\s", r"[，,]\s*")


def headline(title: str, description: str = "") -> tuple[str, str]:
    """A title and a description, of which the second keeps every word of a long report."""
    lines = title.splitlines()
    if len(lines) == 1 and len(title) <= LONGEST_HEADLINE:
        return title, description
    telling = [line.strip() for line in lines if not _STACK_LINE.match(line)] or lines
    first = next((line for line in telling if len(line) >= SHORTEST_HEADLINE), telling[0])
    whole = description if title in description else f"{title}\n\n{description}".strip()
    return _shortened(first.rstrip("：:，,。")) or _shortened(first), whole


def _shortened(line: str) -> str:
    if len(line) <= LONGEST_HEADLINE:
        return line
    for pattern in _BREAKS:
        ends = [found.start() for found in re.finditer(pattern, line[: CUT_HEADLINE + 1])]
        if ends and ends[-1] >= SHORTEST_HEADLINE:
            return line[: ends[-1]]
    return line[: CUT_HEADLINE - 1] + "…"


def describe_changes(earlier: Ticket, values: Mapping[str, Any]) -> list[str]:
    """Leaves out what only follows from another change."""
    said = []
    for field, value in values.items():
        if field in ("closed_at", "closed_by", "taken") or value == getattr(earlier, field):
            continue
        if field == "labels":
            said += _label_changes(earlier.labels, value)
        elif field in ("note_count", "file_count"):
            what = "备注" if field == "note_count" else "附件"
            said.append(f"{'添加' if value > getattr(earlier, field) else '收回'}了{what}")
        elif field in ("resolution", "duplicate_of") and not value and "status" in values:
            continue
        elif not (field == "resolution" and values.get("duplicate_of")):
            said.append(describe(field, value))
    return said


def describe(field: str, value: Any) -> str:
    label = Ticket._meta.get_field(field).verbose_name  # type: ignore[union-attr]
    if value in (None, ""):
        return f"{label}已清空"
    if field == "duplicate_of":
        return f"记为 #{value.pk} 的重复"
    if field == "due":
        return f"{label}改为{spell_day(value)}"
    return f"{label}改为{quoted(value)}" if field == "description" else f"{label}改为「{value}」"


def _label_changes(earlier: list[str], now: list[str]) -> list[str]:
    differences = {
        "加上": [name for name in now if name not in earlier],
        "去掉": [name for name in earlier if name not in now],
    }
    return [f"{verb}标签{names_of(names)}" for verb, names in differences.items() if names]


def names_of(things: Iterable[object]) -> str:
    return "".join(map(quoted, things))


def numbers_of(tickets: Iterable[Ticket]) -> str:
    return "、".join(f"#{ticket.pk}" for ticket in tickets)


def standing_of(ticket: Ticket) -> str:
    """Such as 「进行中」，肥猫负责，1月8日（周五）截止."""
    parts = [f"「{ticket.status}」"]
    if ticket.duplicate_of_id:
        parts.append(f"和 #{ticket.duplicate_of_id} 重复")
    elif ticket.resolution:
        parts.append(ticket.resolution)
    if ticket.assignee:
        parts.append(f"{ticket.assignee.name}负责")
    if ticket.closed_at:
        closer = f"由{ticket.closed_by.name}" if ticket.closed_by else ""
        parts.append(f"{spell_day(timezone.localdate(ticket.closed_at))}{closer}关闭")
    elif ticket.due:
        parts.append(f"{spell_day(ticket.due)}截止" + "，已经逾期" * ticket.is_overdue)
    return "，".join(parts)
