"""The reply to what the gate did."""

from audit.models import Door
from conversations.models import Message, Status
from intents.describing import describe
from intents.gate import Verdict
from intents.registry import Call
from onboarding.levels import level_name
from understanding.types import Directory, Reading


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
