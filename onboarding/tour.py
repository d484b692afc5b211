"""The five rounds. They follow the real chat, and move on when a turn has done what one asks."""

from collections.abc import Sequence

from django.utils import timezone

from accounts import access, people
from accounts.actor import Actor
from accounts.models import Developer, Level, Round
from audit.models import Environment
from audit.transactions import exclusive, one_commit
from conversations.messages import append
from conversations.models import REFUSED, Conversation, Message, Status
from mindspace.packages import unused_conversation
from onboarding import levels, practice, script

ORDER = list(Round)
WRITING_ROUNDS = {Round.TICKET: "ticket:create", Round.DEPLOY: "deploy:preview"}
WAITING = (Status.ASK, Status.CONFIRM)


def after_turn(developer: Developer, replies: Sequence[Message]) -> list[Message]:
    """What 铸渊 adds to a turn's replies: praise and the next prompt, or a hint. Unsaved."""
    current = developer.current_round
    if current is None or not replies:
        return []
    if developer.in_sandbox and _is_ended_by(current, replies):
        return [Message(text=f"{script.ROUNDS[current].praise}\n\n{_move_on(developer, current)}")]
    if replies[-1].status in WAITING:  # one question at a time
        return []
    if not developer.in_sandbox:
        return [Message(text=script.IN_PRODUCTION)]
    return [Message(text=_line(developer, current, script.ROUNDS[current].hint))]


@one_commit
@exclusive()
def begin(by: Actor) -> Conversation:
    """A conversation that opens with the present round. For anyone but a newcomer, a replay."""
    developer = by.developer
    developer.refresh_from_db()
    if not developer.in_sandbox:
        people.switch_environment(by, Environment.PREVIEW)
    if developer.current_round is None:
        people.note_progress(developer, round=ORDER[0], is_replaying=True)
    conversation = unused_conversation(developer) or developer.conversations.create()
    append(conversation, [Message(text=_prompt(developer))], title="五轮入门")
    return conversation


@exclusive()
def end_replay(developer: Developer) -> None:
    developer.refresh_from_db()
    if developer.is_replaying:
        people.note_progress(developer, round="", is_replaying=False)
        practice.take_back_if_spare(developer)


def examples(developer: Developer, current: Round) -> list[str]:
    if not developer.in_sandbox:
        return [script.WAY_BACK]
    module = practice.module_for(developer)
    return [each.format(module=module) for each in script.ROUNDS[current].examples]


def heading(current: Round) -> str:
    return script.HEADING.format(number=ORDER.index(current) + 1, title=current.label)


def _is_ended_by(current: Round, replies: Sequence[Message]) -> bool:
    if current == Round.CHAT:  # anything will do, but for a refusal and for coming back
        return not any(r.status in REFUSED or r.operation == "switch_environment" for r in replies)
    return any(r.operation == current and r.status == Status.DONE for r in replies)


def _move_on(developer: Developer, ended: Round) -> str:
    if ended == ORDER[0] and developer.is_newcomer:  # the invitation may have lain for a week
        people.note_progress(developer, practising_since=timezone.now())
    passed_over = ""
    for following in ORDER[ORDER.index(ended) + 1 :]:
        needed = WRITING_ROUNDS.get(following)
        if needed and developer.is_replaying and not access.has(developer, needed):
            passed_over += script.PASSED_OVER.format(title=following.label) + "\n"
            continue
        people.note_progress(developer, round=following)
        return passed_over + _prompt(developer)
    return _finish(developer)


def _finish(developer: Developer) -> str:
    if developer.is_replaying:
        end_replay(developer)
        return script.REPLAYED
    levels.graduate(developer)
    practice.take_back_if_spare(developer)
    return script.GRADUATED.format(
        level=levels.level_name(Level.LEARNER), meaning=levels.MAY[Level.LEARNER]
    )


def _prompt(developer: Developer) -> str:
    current = Round(developer.round)
    return f"{heading(current)}\n{_line(developer, current, script.ROUNDS[current].prompt)}"


def _line(developer: Developer, current: Round, line: str) -> str:
    # Asked each time, since the module may have gone to someone else since the round opened.
    lent = practice.lend_if_needed(developer) if current == Round.DEPLOY else None
    preface = script.PRACTICE_MODULE.format(module=lent) if lent else ""
    return preface + line.format(example=examples(developer, current)[0])
