"""The one way to run an operation, whichever door the request came through."""

import json
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from accounts import rates
from accounts.errors import Refusal
from accounts.guard import guarded_write
from accounts.models import Developer
from accounts.refusals import record_refusal
from audit.masking import mask_within
from audit.models import Entry, Outcome
from audit.trail import record_request
from audit.transactions import one_commit, unlocked
from conversations.models import Status
from intents import confirmations
from intents.arguments import Arguments, Missing
from intents.registry import Call, Operation, Preview, Result

MASKED = "\n里面有像密码或令牌的内容，别人看得到的地方我都遮住了。"


@dataclass(frozen=True)
class Verdict:
    status: Status
    result: Result
    arguments: dict[str, Any] = field(default_factory=dict)
    entry: Entry | None = None
    refusal: Refusal | None = None
    preview: Preview | None = None
    confirm_token: str | None = None


@one_commit
def run(
    by: Call, operation: Operation, arguments: dict[str, Any], confirm_token: str | None = None
) -> Verdict:
    """Checks who, level, environment, ownership, rate and confirmation; then runs and audits."""
    by.operation, by.arguments = operation.name, arguments
    by.counted = operation.counted and not by.mandate
    by.entries.clear()
    try:
        verdict = (_write if operation.writes else _read)(by, operation, confirm_token)
    except Missing as missing:
        return Verdict(Status.ASK, Result(missing.question), by.arguments, refusal=missing)
    except Refusal as refusal:
        status = Status(refusal.outcome)
        return Verdict(status, Result(str(refusal)), by.arguments, by.request_entry, refusal)
    if by.held_secret:
        return replace(verdict, result=replace(verdict.result, reply=verdict.result.reply + MASKED))
    return verdict


def rehearse(by: Call, operation: Operation, arguments: dict[str, Any]) -> Preview | None:
    """Raises what `run` would refuse before it starts, and does and audits nothing."""
    by.arguments = arguments
    args = _check(by, operation)
    if operation.confirm is None:
        return None
    _prepare(by, operation, args)
    return operation.confirm(by, args)


def _read(by: Call, operation: Operation, confirm_token: str | None) -> Verdict:
    by.developer.read_afresh()
    try:
        return _run(by, operation, _check(by, operation), confirm_token)
    except Refusal as refusal:
        if refusal.outcome == Outcome.DENIED:
            raise record_refusal(by, operation.name, refusal) from None
        raise


def _write(by: Call, operation: Operation, confirm_token: str | None) -> Verdict:
    admit, allowance = partial(_check, by, operation), partial(_require_allowance, by)
    with guarded_write(by, operation.name, admit=admit, allowance=allowance) as args:
        return _run(by, operation, args, confirm_token)


def _check(by: Call, operation: Operation) -> Arguments:
    by.environment = by.developer.environment
    if by.mandate:
        by.mandate.operation.admit(by.developer)
    operation.admit(by.developer)
    args = operation.arguments.parse(by.arguments)
    by.arguments = args.model_dump(mode="json", exclude_unset=True)
    if operation.writes and (masked := mask_within(by.arguments)) != by.arguments:
        args, by.arguments, by.held_secret = operation.arguments.parse(masked), masked, True
    if operation.guard:
        operation.guard(by, args)
    return args


def _require_allowance(by: Call, developer: Developer) -> None:
    if by.counted:
        rates.require_write_allowance(developer)
    elif not by.mandate:  # it does not count, but each one is an entry
        rates.require_talk_allowance(rates.uncounted_writes(by.number, [by.operation]))


def _prepare(by: Call, operation: Operation, args: Arguments) -> None:
    if operation.prepare:
        asked = (operation.name, by.environment, json.dumps(by.arguments, sort_keys=True))
        by.prepared = unlocked(asked, partial(operation.prepare, by, args))


def _run(by: Call, operation: Operation, args: Arguments, confirm_token: str | None) -> Verdict:
    _prepare(by, operation, args)
    if preview := operation.confirm and operation.confirm(by, args):
        if by.mandate:
            confirmations.require_covered(by.mandate, preview)
        elif confirm_token is None:
            token = confirmations.offer(by, preview)
            asking = Result(preview.question, {"facts": preview.facts})
            return Verdict(
                Status.CONFIRM, asking, by.arguments, preview=preview, confirm_token=token
            )
        else:
            confirmations.use(by, preview, confirm_token)
        by.confirmed = preview
    result = operation.handler(by, args)
    if operation.writes:
        record_request(by, result.reply)
    return Verdict(Status.DONE, result, by.arguments, by.request_entry)
