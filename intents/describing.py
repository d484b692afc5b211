"""Orders, put into words."""

from collections.abc import Sequence
from typing import Any

from django.utils.text import Truncator

from audit import days
from audit.models import Environment
from intents.registry import OPERATIONS
from records.tickets.finding import GROUPINGS
from understanding.types import Directory, Reading

MOST_DESCRIBED = 5
LONGEST_VALUE = 40

_PEOPLE = ("dev_id", "assignee", "author", "target", "owners", "approvers", "agent_id")
_TIMES = ("at", "due", "period", "created", "closed")
_CHOICES = ("module", "environment", "repeat", "group_by", "sort", "entry")
_WORDS = GROUPINGS | dict(Environment.choices) | {
    "NONE": "无", "ALL": "所有人", "overdue": "已逾期", "last": "最近一次",
    "daily": "每天", "weekdays": "每个工作日", "weekly": "每周",
    "due": "截止日期", "updated": "最近更新", "newest": "最新",
}  # fmt: skip


def describe(orders: Sequence[Reading], directory: Directory, *, in_full: bool = False) -> str:
    """Such as 建工单（标题：目录错位）. What a person is asked to agree to is shown in full."""
    shown = orders if in_full else orders[:MOST_DESCRIBED]
    more = f"等 {len(orders)} 件事" if len(shown) < len(orders) else ""
    return "、".join(_describe(order, directory, in_full) for order in shown) + more


def _describe(order: Reading, directory: Directory, in_full: bool) -> str:
    operation = OPERATIONS.get(order.operation)
    if operation is None:
        return "一件我还不会做的事"
    values = {name: _spoken(name, value, directory) for name, value in order.arguments.items()}
    label = operation.label
    if isinstance(values.get("ticket"), int) and label.endswith("工单"):
        label += f" #{values.pop('ticket')}"
    details = "，".join(
        f"{title}：{value if in_full else _shortened(value)}"
        for title, value in operation.arguments.titled(values).items()
    )
    return f"{label}（{details}）" if details else label


def _spoken(name: str, value: Any, directory: Directory) -> Any:
    if isinstance(value, bool):
        return "是" if value else "否"
    if isinstance(value, list):
        each = (str(_spoken(name, one, directory)) for one in value)
        return f"{len(value)} 个" if name == "files" else "、".join(each)
    if name in _PEOPLE:
        return dict(directory.people + directory.agents, **_WORDS).get(str(value), value)
    if name in _TIMES:
        return _WORDS.get(str(value)) or _when(name, str(value))
    if name == "topic" and (topic := OPERATIONS.get(str(value))):
        return topic.label
    return _WORDS.get(str(value), value) if name in _CHOICES else value


def _when(name: str, typed: str) -> str:
    try:
        if name == "at":
            return days.spell_moment(days.read_moment(typed))
        return days.read_period(typed).spelled
    except ValueError:  # words that have yet to be asked about
        return typed


def _shortened(value: str) -> str:
    return Truncator(value[: 2 * LONGEST_VALUE]).chars(LONGEST_VALUE)
