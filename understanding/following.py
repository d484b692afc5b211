"""Orders that lean on an earlier one: answers, corrections and afterthoughts."""

from dataclasses import replace
from itertools import takewhile

from understanding.ticket_orders import LISTS, UPDATES, WHICH, Arguments
from understanding.types import Reading
from understanding.values import Values

_FILED_WITH = {"title", "description", "priority", "module", "assignee", "due", "labels"}
AROUND_A_NAME = 5  # characters, as in 就是…那个


def inherited(order: Reading, said: Values) -> Reading:
    """页页呢 and 也告诉桔子 keep what they do not say. Tickets have ways of their own."""
    last = said.context.last
    if not (last and said.leans and last.operation == order.operation) or last.unclear:
        return order
    if order.operation in (*LISTS, *UPDATES, "create_ticket"):
        return order
    return replace(order, arguments=last.arguments | order.arguments)


def completed(found: list[Reading], said: Values) -> list[Reading] | None:
    """The order that was waiting, if this part answers its question or amends it."""
    waiting, first = said.context.last, found[0]
    if not (waiting and said.context.is_waiting and (new := _news(waiting, first, said))):
        return None
    if waiting.unclear and "tickets" in waiting.arguments and "ticket" in new:
        return [replace(waiting.answered("ticket", new["ticket"]), unclear=first.unclear)]
    kept = {k: v for k, v in waiting.arguments.items() if not (k in WHICH and new.keys() & WHICH)}
    arguments = kept | new
    operation = (
        UPDATES["tickets" in arguments] if waiting.operation in UPDATES else waiting.operation
    )
    is_still_unclear = waiting.unclear and waiting.unclear.words in arguments.values()
    unclear = first.unclear or (waiting.unclear if is_still_unclear else None)
    return [Reading(operation, arguments, unclear), *found[1:]]


def _news(waiting: Reading, order: Reading, said: Values) -> Arguments | None:
    """What `order` adds to `waiting`; None if it is an order of its own."""
    asked, new = said.context.asked, order.arguments
    is_same = order.operation == waiting.operation or {order.operation, waiting.operation} <= {
        *UPDATES
    }
    names = said.all("ticket")
    if asked in ("ticket", "duplicate_of") and (names or "all" in said.flags):
        is_bare = len(said.message) <= len("".join(names)) + AROUND_A_NAME
        is_bare &= order.operation != "query_tickets" or not said.message.endswith(
            tuple("?？吗呢啥")
        )
        which = {k: v for k, v in new.items() if k in WHICH}
        agrees = all(k in WHICH or waiting.arguments.get(k) == v for k, v in new.items())
        if asked == "duplicate_of":
            return {asked: new["ticket"]} if is_bare and "ticket" in new else None
        return which if agrees and (is_same or is_bare) else None
    if not names and "all" not in said.flags:
        new = {name: value for name, value in new.items() if name not in WHICH}
    if (waiting.operation, order.operation) == ("create_ticket", "update_ticket"):
        filed = _as_filed(new if "fix" in said.flags else _added_to(waiting.arguments, new))
        return filed if filed.keys() <= _FILED_WITH else None  # said of a draft
    is_about_another = any(waiting.arguments.get(name) != new[name] for name in new.keys() & WHICH)
    is_answer = asked in new or asked == "change"
    return new if is_same and (said.leans or (is_answer and not is_about_another)) else None


def _added_to(draft: Arguments, changes: Arguments) -> Arguments:
    """A note or a label joins those that the draft has."""
    whole = dict(changes)
    if "note" in changes and "description" in draft:
        whole["note"] = f"{draft['description']}\n{changes['note']}"
    if "add_labels" in changes:
        whole["add_labels"] = [*draft.get("labels", []), *changes["add_labels"]]
    return whole


def _as_filed(changes: Arguments) -> Arguments:
    names = {"add_labels": "labels", "note": "description"}
    return {names.get(name, name): value for name, value in changes.items()}


def joined(orders: list[Reading], found: list[Reading], to_all: bool) -> list[Reading]:
    """A change to tickets that the same message files is part of filing them."""
    filed = list(takewhile(lambda each: each.operation == "create_ticket", reversed(orders)))
    filed, changes = filed if to_all else filed[:1], _as_filed(found[0].arguments)
    is_free = all(changes.keys() <= _FILED_WITH - each.arguments.keys() for each in filed)
    if filed and is_free and found[0].operation == "update_ticket":
        amended = (
            Reading(each.operation, each.arguments | changes, each.unclear or found[0].unclear)
            for each in reversed(filed)
        )
        return [*orders[: -len(filed)], *amended, *found[1:]]
    return orders + [each for each in found if each not in orders]
