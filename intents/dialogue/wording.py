"""Operations and their outcomes, put into words."""

from collections.abc import Sequence
from typing import Any

from django.utils.text import Truncator

from audit.models import Door, Environment
from conversations.models import Message, Status
from intents.gate import Verdict
from intents.registry import OPERATIONS, Call
from onboarding.levels import level_name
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


def reply_of(by: Call, verdict: Verdict, directory: Directory) -> Message:
    return Message(
        text=verdict.result.reply,
        card=verdict.result.card,
        status=verdict.status,
        operation=by.operation,
        arguments=verdict.arguments,
        steps=_steps(by, verdict, directory),
        entry=verdict.entry.id if verdict.entry else None,
    )


def _steps(by: Call, verdict: Verdict, directory: Directory) -> list[str]:
    """What the fold-out under a reply replays."""
    if verdict.status in (Status.ASK, Status.CONFIRM):
        return []
    heard = "大模型理解为" if by.door == Door.MODEL else "听懂"
    steps = [
        f"{heard}：{describe([Reading(by.operation, verdict.arguments)], directory)}",
        f"核对权限：{level_name(by.developer.level)} · {by.developer.get_environment_display()}",
    ]
    if by.confirmed:
        steps.append("收到你的二次确认")
    if verdict.entry:
        return [*steps, f"{verdict.entry.get_outcome_display()}：{verdict.entry.summary[:200]}"]
    return [*steps, "已查询" if verdict.status == Status.DONE else verdict.status.label]
