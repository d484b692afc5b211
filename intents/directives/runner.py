"""Running a confirmed directive, one step a job.

A step's effect, its mark and the next step's job commit together. After a crash, either all of
them happened or none did, so the directive goes on from there and no step runs twice.
"""

from typing import Any

from audit.models import Door
from audit.origin import the_system
from audit.trail import record
from audit.transactions import exclusive, one_commit
from conversations.inbox import inbox_of
from conversations.messages import Card, post, revise_cards
from conversations.models import Conversation, Status
from conversations.notices import tell, tell_outside
from integrations import outbox
from intents import gate
from intents.directives import progress, waiting
from intents.directives.recognition import RUN
from intents.models import Directive, Step
from intents.registry import OPERATIONS, Call, Mandate
from records import rows
from records.models import Receipt

DIRECTIVES = outbox.Service("directives", "指令")
ADVANCE = "directives.advance"


@exclusive()
def start(by: Call, directive: Directive, steps: list[dict[str, Any]]) -> None:
    """Starts or resumes it. `steps` take the place of those that have not run."""
    verb = "继续执行" if directive.receipt else "开始执行"
    directive.issuer, directive.conversation = by.developer, by.conversation
    directive.door = Door.CHAT if by.door == Door.MODEL else by.door
    directive.state = Directive.State.RUNNING
    directive.save()
    directive.steps.filter(state__in=[Step.State.PENDING, Step.State.FAILED]).delete()
    Step.objects.bulk_create(Step(directive=directive, **fields) for fields in steps)
    record(by, RUN, f"{verb}{directive}", row=directive, after={"steps": steps})
    if directive.receipt:
        _update_receipt(directive)
    else:
        receipt = Receipt(instruction_id=directive.instruction_id, **_receipt_values(directive))
        directive.receipt = rows.store(by, receipt)
        directive.save(update_fields=["receipt"])
    _redraw(directive)
    _line_up(directive)


@exclusive()
def stop(by: Call, directive: Directive) -> str:
    """No further step begins. Gives what to tell whoever asked."""
    _settle(directive, Directive.State.STOPPED)
    record(by, "stop_directive", f"叫停了{directive}", row=directive)
    text = progress.standing(directive)
    if directive.steps.filter(state=Step.State.UNDER_WAY).exists():
        text += "这一步已经发起的事不会撤回，后面的步骤不再开始。"
    text += f"要接着做，就说「继续执行指令 {directive.instruction_id}」。"
    if by.developer != directive.issuer:
        assert directive.issuer
        tell(directive.issuer, f"{by.name}叫停了你的指令。{text}")
    return text


def _line_up(directive: Directive, delay: float = 0) -> None:
    label = f"执行指令 {directive.instruction_id}"
    outbox.enqueue_once(ADVANCE, directive.instruction_id, label=label, delay=delay)


def _running(job: outbox.Job) -> Directive | None:
    return Directive.objects.filter(instruction_id=job.key, state=Directive.State.RUNNING).first()


def _next_step(directive: Directive) -> Step | None:
    return directive.steps.filter(state__in=[Step.State.PENDING, Step.State.UNDER_WAY]).first()


def _give_up(job: outbox.Job) -> None:
    if directive := _running(job):
        step = _next_step(directive)
        if step and not step.has_run:
            step.state, step.outcome = Step.State.FAILED, job.reason
            step.save()
        _end(directive, Directive.State.STOPPED)


@outbox.handler(ADVANCE, DIRECTIVES, parked=_give_up)
@one_commit  # so that a step can prepare with no lock held
@exclusive()
def advance(job: outbox.Job) -> None:
    # A new job for each look: a release may wait for days, and that is no backlog.
    outbox.finish(job)
    if not (directive := _running(job)):
        return
    pause = 0
    if step := _next_step(directive):
        before = (step.state, step.outcome)
        if step.state == Step.State.PENDING:
            _run(directive, step)
        if step.state == Step.State.UNDER_WAY:
            seen = waiting.look_at(step)
            step.state, step.outcome = seen.state, seen.outcome
            pause = seen.again_in if seen.state == Step.State.UNDER_WAY else 0
        if (step.state, step.outcome) != before:
            step.save()
            _redraw(directive)
            if pause == waiting.LATER:
                _update_receipt(directive)
    if step and step.state == Step.State.FAILED:
        _end(directive, Directive.State.STOPPED)
    elif _next_step(directive):
        _line_up(directive, pause)
    else:
        _end(directive, Directive.State.DONE)


def _run(directive: Directive, step: Step) -> None:
    if not step.operation:
        step.state = Step.State.SKIPPED
        return
    assert directive.issuer
    operation = OPERATIONS[step.operation]
    by = Call.of(
        directive.issuer,
        Door(directive.door),
        sentence=f"指令 {directive.instruction_id} {step}：{step.text}",
        conversation=directive.conversation,
        mandate=Mandate(OPERATIONS[RUN], step.shown),
    )
    verdict = gate.run(by, operation, step.arguments)
    result, refusal = verdict.result, verdict.refusal
    entry = verdict.entry
    if verdict.status != Status.DONE:
        assert refusal
        step.state, step.outcome = Step.State.FAILED, str(refusal)
        if by.in_sandbox:
            step.outcome = f"{by.name}切到了沙箱，而这条指令是在正式环境确认的。"
        entry = entry or record(by, operation.name, step.outcome, outcome=refusal.outcome)
    elif not operation.writes:  # what it found is for the issuer, and not for the receipt
        step.state, step.outcome = Step.State.DONE, f"结果发给{by.name}了。"
        entry = record(by, operation.name, operation.label)
        _say(directive, f"{step}：{result.reply}", result.card)
    elif awaited := waiting.started_by(operation.name, result.data):
        step.state, step.awaited = Step.State.UNDER_WAY, awaited
        if result.card:
            _say(directive, f"{step}：{result.reply}", result.card)
    else:
        step.state = Step.State.HANDED_OVER if step.hands_over else Step.State.DONE
        step.outcome = result.reply
        if result.card and result.card["kind"] == "link":  # a button that is still to be pressed
            _say(directive, f"{step}：{result.reply}", result.card)
    step.entry = entry.id if entry else None


def _settle(directive: Directive, state: Directive.State) -> None:
    directive.state = state
    directive.save(update_fields=["state"])
    _update_receipt(directive)
    _redraw(directive)


def _end(directive: Directive, state: Directive.State) -> None:
    assert directive.issuer
    _settle(directive, state)
    text = progress.standing(directive)
    if state == Directive.State.STOPPED:
        text += f"处理好之后说「继续执行指令 {directive.instruction_id}」，做过的步骤不会重做。"
    where = _home(directive)
    latest = where.messages.order_by("number").last()
    is_in_view = latest and latest.subject == progress.subject_of(directive)
    post(where, text, None if is_in_view else progress.card_of(directive))
    tell_outside(directive.issuer, text, where.get_absolute_url())


def _say(directive: Directive, text: str, card: Card | None) -> None:
    post(_home(directive), text, card)


def _home(directive: Directive) -> Conversation:
    assert directive.issuer
    return directive.conversation or inbox_of(directive.issuer)


def _redraw(directive: Directive) -> None:
    revise_cards(progress.subject_of(directive), **progress.directive_data(directive))


def _receipt_values(directive: Directive) -> dict[str, str]:
    return {"content": progress.receipt_text(directive), "status": directive.get_state_display()}


def _update_receipt(directive: Directive) -> None:
    assert directive.receipt
    summary = f"更新了{directive.receipt}：{directive.get_state_display()}"
    values = _receipt_values(directive)
    rows.change(the_system(), directive.receipt, "update_receipt", summary, **values)
