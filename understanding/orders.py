"""The orders that a marked part stands for, with the arguments that the operations take."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from understanding import ticket_orders, tickets
from understanding.folding import fold_in_place
from understanding.numbers import in_digits, numbers_in
from understanding.ticket_orders import Orders, given
from understanding.values import Values

Source = Callable[[Values], Any]

_RELEASES = (
    *("deploy_to_preview", "deploy_to_production", "confirm_preview"),
    *("withdraw_release", "rollback_deployment"),
)


def _flag(name: str) -> Source:
    return lambda said: said.flags.get(name)


def _text(role: str) -> Source:
    return lambda said: said.text(role)


def _number(said: Values) -> Any:
    return said.number("number")


def _period(said: Values) -> str | None:
    return said.period("period", "period")


def _someone(said: Values) -> str | None:
    """Everybody is the same as nobody in particular."""
    person = said.person("person", "dev_id")
    return None if person == "ALL" else person


def _module(said: Values) -> Any:
    return said.only(said.modules("module"))


def _module_released(said: Values) -> Any:
    """这次改了啥 is about the release in hand."""
    last, in_view = said.context.last, said.context.focus.module
    is_in_hand = (
        last and last.operation in (*_RELEASES, "query_deployments") and not said.all("period")
    )
    return _module(said) or (in_view if is_in_hand else None)


def _instruction(said: Values) -> str | None:
    return (words := said.one("instruction")) and re.sub(
        r"[\s_]+", "-", fold_in_place(words)
    ).upper()


def _level(said: Values) -> int | None:
    return int(said.flags["level"]) if "level" in said.flags else None


# Where each argument comes from, for the operations that need no more thought than that.
_SOURCES: dict[str, dict[str, Source]] = {
    "triage_problem": {"problem": _number, "decision": _flag("decision"), "note": _text("note")},
    "submit_syslog": {"content": _text("content"), "type": _flag("type")},
    "log_maintenance": {"content": _text("content")},
    "submit_receipt": {"instruction_id": _instruction, "content": _text("content")},
    "update_dev_status": {"status": _text("content"), "dev_id": _someone},
    "create_report": {
        "format": _flag("format"),
        "period": _period,
        "dev_id": _someone,
        "note": _text("note"),
    },
    "query_activity": {"dev_id": _someone, "period": _period},
    "query_audit": {"dev_id": _someone, "period": _period},
    "query_recent_syslogs": {
        "dev_id": _someone,
        "period": _period,
        "keyword": _text("about"),
        "limit": _number,
        "type": _flag("type"),
    },
    "query_developers": {"dev_id": _someone},
    "query_modules": {"module": _module, "dev_id": _someone},
    "query_deployments": {"module": _module_released, "period": _period},
    "query_files": {"keyword": _text("about")},
    "query_receipts": {"instruction_id": _instruction},
    "revert_operation": {"entry": lambda said: _number(said) or said.context.entry or "last"},
    "publish_page": {"name": _text("name")},
    "withdraw_page": {"name": _text("name")},
    "share_file": {"name": _text("name"), "dev_id": _someone},
    "set_permission_level": {"dev_id": _someone, "level": _level},
    "invite_member": {"name": lambda said: said.one("name")},
    "update_agent": {"agent_id": Values.agent, "status": _flag("state")},
    "run_directive": {
        "instruction_id": _instruction,
        "content": _text("content"),
        "file": _text("name"),
    },
    "stop_directive": {"instruction_id": _instruction},
    "switch_environment": {"environment": _flag("environment")},
}


def _plainly(said: Values) -> Orders:
    sources = _SOURCES.get(said.part.kind, {})
    return [(said.part.kind, given(**{name: source(said) for name, source in sources.items()}))]


def _releasing(said: Values) -> Orders:
    modules = said.modules("module") or [said.context.focus.module or ""]
    return [(said.part.kind, given(module=each)) for each in modules]


def _telling(said: Values) -> Orders:
    """也告诉肥猫 passes on what was said last. The confirmation shows it."""
    earlier = said.context.last.arguments if said.context.last else {}
    passed_on = said.context.remark or earlier.get("content") or earlier.get("note")
    content = said.text("content") or (passed_on if said.leans and not said.context.asked else None)
    text = given(content=content, title=said.text("title"))
    targets = said.people("person", "target") or [""]
    return [("create_broadcast", text | given(target=each)) for each in targets]


def _reminding(said: Values) -> Orders:
    context, last = said.context, said.context.last
    leans = last and last.operation == "set_reminder" and said.flags.keys() & {"again", "fix"}
    earlier = last.arguments.get("at") if last and leans and not last.unclear else None
    ticket = said.only(said.tickets("ticket", "ticket"))
    if not (ticket or said.all("content") or leans) and len(context.focus.tickets) == 1:
        ticket = context.focus.tickets[0]
    reminder = given(
        at=said.time(datetime.fromisoformat(earlier).replace(tzinfo=None) if earlier else None),
        content=said.text("content") or (f"看看 #{ticket}" if isinstance(ticket, int) else None),
        ticket=ticket,
        repeat=said.flags.get("repeat"),
    )
    people = said.people("person", "dev_id") or [""]
    orders = [("set_reminder", reminder | given(dev_id=each)) for each in people]
    if leans and "fix" in said.flags and context.made:
        orders.append(("cancel_reminder", {"reminder": context.made}))
    return orders


def _unreminding(said: Values) -> Orders:
    context, counted, words = said.context, said.one("number"), said.text("about") or ""
    if counted and "第" not in counted:
        return [("cancel_reminder", given(reminder=_number(said)))]
    mine = likely = list(context.backlog.reminders())
    if counted:
        likely = [each for place, each in enumerate(mine, 1) if place in numbers_in(counted)]
    elif words:
        likely = [
            each for each in mine if tickets.fit(in_digits(words), each.title) >= tickets.ENOUGH
        ]
    if context.last and context.last.operation == "set_reminder":
        likely = [each for each in likely if each.number == context.made] or likely
    if len(likely) == 1:
        return [("cancel_reminder", {"reminder": likely[0].number})]
    said.ask("reminder", words, [(each.number, each.title) for each in likely or mine])
    return [("cancel_reminder", given(reminder=words))]


def _importing(said: Values) -> Orders:
    return [("import_tickets", given(file=said.text("name"), titles=said.all("title")))]


def _appointing(said: Values) -> Orders:
    """Owners and approvers are replaced, so those who stay have to be named too."""
    channel, backlog = said.flags.get("channel"), said.context.backlog
    if said.part.kind == "set_approvers":
        staying = backlog.approvers(channel) if channel and "adding" in said.flags else []
        people = list(dict.fromkeys([*staying, *said.people("person", "approvers")]))
        return [("set_approvers", given(channel=channel, approvers=people))]
    known = {fold_in_place(a): n for n, more in said.context.directory.modules for a in (n, *more)}
    words = said.one("module") or said.context.focus.module or ""
    module, owners = known.get(fold_in_place(words), words), said.people("person", "owners")
    staying = backlog.owners(module) if owners and "adding" in said.flags else []
    aliases = said.all("alias") and [
        *dict(said.context.directory.modules).get(module, ()),
        *said.all("alias"),
    ]
    owners = list(dict.fromkeys([*staying, *owners]))
    return [("save_module", given(module=module, owners=owners, aliases=aliases, channel=channel))]


_BUILDERS: dict[str, Callable[[Values], Orders]] = {
    **dict.fromkeys(ticket_orders.LISTS, ticket_orders.listing),
    **dict.fromkeys(("create_ticket", "report_problem"), ticket_orders.filing),
    "update_ticket": ticket_orders.changing,
    "delete_ticket": ticket_orders.deleting,
    "nudge": ticket_orders.nudging,
    **dict.fromkeys(_RELEASES, _releasing),
    "create_broadcast": _telling,
    "set_reminder": _reminding,
    "cancel_reminder": _unreminding,
    "import_tickets": _importing,
    **dict.fromkeys(("save_module", "set_approvers"), _appointing),
}


def orders_of(said: Values) -> Orders:
    return _BUILDERS.get(said.part.kind, _plainly)(said)
