"""What each step of a directive would do, worked out before anyone is asked."""

from dataclasses import dataclass
from typing import Any

from django.utils.text import Truncator

from accounts.errors import Conflict, Invalid, Refusal
from intents import confirmations, gate
from intents.arguments import LONGEST_MESSAGE, LONGEST_TITLE, Missing
from intents.describing import describe
from intents.directives.progress import STAND_IN, is_for_one_person
from intents.directives.reader import Written
from intents.directives.recognition import RUN, read_sentence
from intents.directives.steps import asked_by
from intents.models import Step
from intents.registry import OPERATIONS, Call, Mandate
from understanding.types import Directory, Reading

FORBIDDEN = {
    "switch_environment": "切换环境",
    "confirm_preview": "确认预览",
    "stop_directive": "停止一条指令",
    RUN: "启动另一条指令",
}


@dataclass(frozen=True)
class Planned:
    number: int
    written: Written
    explanation: str
    order: Reading | None = None
    hands_over: bool = False
    shown: str = ""
    stand_in: str = ""

    def as_fields(self) -> dict[str, Any]:
        """Of its `Step`."""
        skipped = {STAND_IN: self.stand_in} if self.stand_in else {}
        return {
            "number": self.number,
            "phase": self.written.phase,
            "text": self.written.whole,
            "operation": self.order.operation if self.order else "",
            "arguments": self.order.arguments if self.order else skipped,
            "hands_over": self.hands_over,
            "shown": self.shown,
            "outcome": "" if self.order else self.explanation,
        }


@dataclass(frozen=True)
class Planner:
    by: Call
    instruction_id: str
    directory: Directory

    def remaining(self, steps: list[Written], earlier: list[Step]) -> list[Planned]:
        """The plan, less whatever an earlier run of this id has done."""
        unfinished = {step.number for step in earlier if not step.has_run}
        ran = [step for step in earlier if step.has_run]
        if ran and ran[-1].number > len(steps):
            raise _rewritten(ran[-1])
        plan: list[Planned] = []
        for number, written in enumerate(steps, 1):
            done = [step for step in ran if step.number == number]
            if done and number not in unfinished:
                if done[0].text != written.whole:
                    raise _rewritten(done[0])
                continue
            parts = self._plan(number, written)
            before = [Reading(step.operation, step.arguments) for step in done]
            if not written.ticked and [part.order for part in parts[: len(done)]] != before:
                raise _rewritten(done[0])
            plan += parts if written.ticked else parts[len(done) :]
        return plan

    def _plan(self, number: int, written: Written) -> list[Planned]:
        read = read_sentence(written.text, self.directory).orders
        if written.ticked:
            private = (o.operation for o in read if is_for_one_person(o.operation, o.arguments))
            stand_in = "、".join(OPERATIONS[name].label for name in private)
            return [Planned(number, written, "原文已经勾掉了，不执行。", stand_in=stand_in)]
        _require_allowed(number, read)
        asked = asked_by(written, self.directory)
        orders = asked.orders
        if [order.operation for order in orders] == ["submit_receipt"]:
            if "content" not in orders[0].arguments and not asked.undone:
                return [Planned(number, written, "回执会自动提交，不用另外执行。")]
            ours = {"instruction_id": self.instruction_id}
            orders = (Reading("submit_receipt", ours | orders[0].arguments),)
        try:
            parts = [self._rehearse(number, written, order) for order in orders]
        except Missing as missing:
            return [self._hand_over(number, written, str(missing))]
        if not parts:
            return [self._hand_over(number, written, asked.why)]
        for words in asked.undone:
            half = self._hand_over(number, written, "这一部分我办不了。", words)
            parts.insert(0 if written.text.startswith(words) else len(parts), half)
        return parts

    def _rehearse(self, number: int, written: Written, order: Reading) -> Planned:
        operation, issuer = OPERATIONS[order.operation], self.by
        by = Call.of(
            issuer.developer,
            issuer.door,
            conversation=issuer.conversation,
            mandate=Mandate(OPERATIONS[RUN]),
        )
        reading = describe([order], self.directory, in_full=True)
        try:
            preview = gate.rehearse(by, operation, order.arguments)
        except Missing:
            raise
        except Refusal as refusal:
            mark, fate = ("⚠️ ", "会停下") if operation.is_dangerous else ("", "还是这样就会停下")
            trouble = f"{mark}{reading}\n现在办不了，到这一步{fate}：{refusal}"
            return Planned(number, written, trouble, order)
        if preview is None:
            return Planned(number, written, reading, order)
        facts = "".join(f"\n{name}：{value}" for name, value in preview.facts.items())
        shown = confirmations.fingerprint(preview)
        return Planned(number, written, f"⚠️ {preview.question}{facts}", order, shown=shown)

    def _hand_over(self, number: int, written: Written, why: str, words: str = "") -> Planned:
        """Of half a step only its `words` are quoted: the other half may be for one person."""
        phase = f"（{written.phase}）" if written.phase else ""
        source = f"来自指令 {self.instruction_id} 第 {number} 步{phase}：\n{words or written.whole}"
        title = Truncator(words or written.text).chars(LONGEST_TITLE)
        ticket = Reading("create_ticket", {"title": title, "description": source[:LONGEST_MESSAGE]})
        return Planned(
            number,
            written,
            f"转成工单「{title}」，所有成员都能看到：{why}",
            ticket,
            hands_over=True,
        )


def _require_allowed(number: int, orders: tuple[Reading, ...]) -> None:
    for name in FORBIDDEN.keys() & {order.operation for order in orders}:
        raise Invalid(
            f"第 {number} 步要{FORBIDDEN[name]}，这件事只能由人自己来，不能写在指令里。"
            "请去掉这一步再发，我还什么都没做。"
        )


def _rewritten(step: Step) -> Conflict:
    return Conflict(
        f"这条指令的{step}「{Truncator(step.text).chars(40)}」已经执行过了，这一份里却不一样。"
        "执行过的步骤请保持原样，或者换一个指令编号。"
    )
