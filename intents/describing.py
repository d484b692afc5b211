"""Orders, put into words."""

from collections.abc import Sequence
from typing import Any

from django.utils.text import Truncator

from audit.models import Environment
from intents.registry import OPERATIONS
from understanding.types import Directory, Reading

MOST_DESCRIBED = 5
LONGEST_VALUE = 40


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
    if "ticket" in values:
        label += f" #{_shortened(str(values.pop('ticket')))}"
    details = "，".join(
        f"{title}：{value if in_full else _shortened(value)}"
        for title, value in operation.arguments.titled(values).items()
    )
    return f"{label}（{details}）" if details else label


def _spoken(name: str, value: Any, directory: Directory) -> Any:
    if isinstance(value, bool):
        return "是" if value else "否"
    if isinstance(value, list):
        return f"{len(value)} 个" if name == "files" else "、".join(map(str, value))
    if value == "NONE" and name in ("assignee", "due", "module"):
        return "无"
    if name == "environment":
        return dict(Environment.choices).get(str(value), value)
    if name in ("dev_id", "assignee", "target", "agent_id"):
        return dict(directory.people + directory.agents).get(str(value), value)
    return value


def _shortened(value: str) -> str:
    return Truncator(value[: 2 * LONGEST_VALUE]).chars(LONGEST_VALUE)
