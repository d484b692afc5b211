"""How far a directive has come: in a sentence, as data, on its card and in its receipt."""

from collections.abc import Mapping
from typing import Any

from django.utils.text import Truncator

from conversations.messages import Card
from intents.models import Directive, Step
from intents.registry import OPERATIONS

MARKS = {
    Step.State.PENDING: "⬜",
    Step.State.UNDER_WAY: "⏳",
    Step.State.DONE: "✅",
    Step.State.HANDED_OVER: "📮",
    Step.State.SKIPPED: "⏭️",
    Step.State.FAILED: "❌",
}
LONGEST_QUOTE = 200
STAND_IN = "stand_in"  # of a skipped step: what is quoted in place of private words


def standing(directive: Directive) -> str:
    if directive.state == Directive.State.SUBMITTED:
        return f"{directive}：已经提交，在等管理者确认，还没有执行。"
    steps = list(directive.steps.all())
    total = len({step.number for step in steps})
    if directive.state == Directive.State.DONE:
        handed = len({step.number for step in steps if step.state == Step.State.HANDED_OVER})
        among = f"，其中 {handed} 步转成了工单" if handed else ""
        return f"{directive}：执行完了，共 {total} 步{among}。"
    unfinished = (Step.State.PENDING, Step.State.UNDER_WAY, Step.State.FAILED)
    step = next((each for each in steps if each.state in unfinished), steps[-1])
    where = "停在" if directive.state == Directive.State.STOPPED else "正在执行"
    return f"{directive}：{where}{step}，共 {total} 步。{step.outcome}"


def directive_data(directive: Directive) -> dict[str, Any]:
    steps = list(directive.steps.all())
    halved = {step.number for step in steps if step.hands_over}
    private = {step.number for step in steps if _is_private(step)}
    return {
        "instruction_id": directive.instruction_id,
        "title": directive.title,
        "state": str(directive.state),
        "status": directive.get_state_display(),
        "issuer": directive.issuer.name if directive.issuer else None,
        "steps": [
            _step_data(step, step.number in private, step.number in halved) for step in steps
        ],
    }


def is_for_one_person(operation: str, arguments: Mapping[str, Any]) -> bool:
    """Everyone may read a receipt, and words for one person are for that person."""
    if operation == "create_broadcast":
        return bool(arguments.get("target", "ALL") != "ALL")
    return operation in ("set_reminder", "cancel_reminder", "nudge", "share_file")


def _is_private(step: Step) -> bool:
    return is_for_one_person(step.operation, step.arguments)


def _quote(step: Step, is_private: bool, is_halved: bool) -> str:
    if step.hands_over:
        return str(step.arguments["title"])
    if not step.operation and STAND_IN in step.arguments:
        return str(step.arguments[STAND_IN])
    if is_private or is_halved:  # a ✅ must not stand beside the words that were handed over
        return OPERATIONS[step.operation].label
    return step.text.partition("\n")[0]


def _step_data(step: Step, is_private: bool, is_halved: bool) -> dict[str, Any]:
    quote = _quote(step, is_private, is_halved)
    return {
        "number": step.number,
        "phase": step.phase,
        "text": Truncator(quote).chars(LONGEST_QUOTE),
        "operation": step.operation or None,
        "state": str(step.state),
        "mark": MARKS[Step.State(step.state)],
        "status": step.get_state_display(),
        "outcome": "" if _is_private(step) and step.has_run else step.outcome,
        "entry": step.entry,
    }


def card_of(directive: Directive) -> Card:
    return {"kind": "directive", "subject": subject_of(directive), **directive_data(directive)}


def subject_of(directive: Directive) -> str:
    return f"directive:{directive.pk}"


def receipt_text(directive: Directive) -> str:
    lines, phase = [standing(directive)], ""
    for step in directive_data(directive)["steps"]:
        if step["phase"] not in (phase, ""):
            lines.append(f"【{step['phase']}】")
        phase = step["phase"]
        outcome = f"：{step['outcome']}" if step["outcome"] else ""
        entry = f"（审计 #{step['entry']}）" if step["entry"] else ""
        lines.append(
            f"{step['mark']} {step['number']}. {step['text']} — {step['status']}{outcome}{entry}"
        )
    return "\n".join(lines)
