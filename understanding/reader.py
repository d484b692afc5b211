"""From a message and its context to orders, or to the reason why there are none."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial

from understanding import tickets
from understanding.dictation import reread
from understanding.errands import with_errand
from understanding.folding import squeeze
from understanding.following import completed, inherited, joined
from understanding.marks import FREE_TEXT, OPERATIONS, ROLES_OF, Part
from understanding.names import last_named
from understanding.orders import orders_of
from understanding.ticket_orders import LISTS, UPDATES
from understanding.types import Context, Focus, Reading, Talk, Understanding
from understanding.values import Values

MOST_PARTS = 8  # more than this is a pasted document
# How sure a reading has to be to be acted on. docs/figures.md says what that trades.
SURE_TO_WRITE, SURE_TO_CONFIRM, SURE_TO_READ, WORTH_ASKING = 0.8, 0.4, 0.5, 0.1
SURE_TO_LIST_ALL = 0.7
_EACH_APART = ("set_permission_level", "share_file", "update_dev_status", "create_report")
# Whichever way these fall, the speaker gets what they asked for.
_HARMLESS = ("again", "wants", "sort", "files", "mine", "note", "description")
_SCRAP = re.compile(r"[一-鿿]|\d{1,3}")
_WHETHER_DONE = re.compile(r"[了过](吗|么|没有?)\W*$")
_PLEASE = re.compile("[帮请能]|可以|麻烦")
_TALK = {
    **{each.value: each for each in Talk},
    "who": Talk.WHO_ARE_YOU,
    "yes": Talk.ASSENT,
    "no": Talk.REFUSAL,
    "chat": Talk.OTHER,
}


def is_write(operation: str) -> bool:
    return operation != "help" and not operation.startswith("query_")


def understand(text: str, context: Context) -> Understanding:
    from understanding.marking import mark  # its libraries take a tenth of a second to load

    last = context.last.operation if context.last else ""
    last = UPDATES[0] if last in UPDATES else last
    marked = partial(mark, directory=context.directory, last=last, asked=context.asked)
    heard = interpret(text, parts := marked(text), context)
    if plainly := reread(text, parts, bool(heard.orders), marked):
        heard = interpret(text, plainly, context)
    return replace(heard, person=last_named(text, context.directory, context.speaker))


def interpret(text: str, parts: list[Part], context: Context) -> Understanding:
    requests = [with_errand(text, part) for part in parts if part.kind in OPERATIONS]
    if not parts or len(parts) > MOST_PARTS:
        return Understanding()
    if not requests:
        return _talk(Values(text, parts[-1], context))
    if max(map(sureness, requests)) < WORTH_ASKING:
        return Understanding()
    orders: list[Reading] = []
    undone = [text[part.start : part.end] for part in parts if part.kind in ("cannot", "not_now")]
    is_sure, continues = True, False
    for part in (each for request in requests for each in _one_at_a_time(request)):
        said = Values(text, part, context)
        found = [Reading("help", {"topic": part.kind})] if part.is_how else _readings(said)
        if not orders and (whole := completed(found, said)):
            found, continues = whole, True
        left_over = [*said.all("unmet"), *said.surplus]
        is_sure &= sureness(part) >= _needed(said, found) and not (left_over or _is_suspect(said))
        orders = joined(orders, found, to_all="all" in part.flags)
        undone, context = undone + left_over + said.skipped, _after(found, orders, context)
    understood = Understanding(undone=tuple(undone), continues=continues)
    if is_sure:
        return replace(understood, orders=tuple(orders))
    # A doubtful order about something unknown is more likely no order at all.
    is_lost = any(each.unclear and each.unclear.is_unknown for each in orders)
    return Understanding() if is_lost else replace(understood, suggestions=tuple(orders))


def _one_at_a_time(part: Part) -> list[Part]:
    """桔子和Awen手上各有什么 is two questions."""
    roles = ("person",) if part.kind in _EACH_APART else ()
    for role in roles if is_write(part.kind) else ("of", "by", "in", "person", "module"):
        if len(several := [span for span in part.spans if span.role == role]) > 1:
            others = [span for span in part.spans if span.role != role]
            return [replace(part, spans=[*others, span]) for span in several]
    return [part]


def sureness(part: Part) -> float:
    """Where some words begin or end matters less than whether they are a value at all."""
    marked = Counter(span.role for span in part.spans)
    sure = part.urge * part.certainty
    for name, doubt in part.doubts.items():
        is_slight = name in _HARMLESS or (name in marked and name in (*FREE_TEXT, "ticket", "at"))
        sure *= 1 - doubt * (0.5 if is_slight else 1)
    is_broken = part.kind != "import_tickets" and any(marked[role] > 1 for role in FREE_TEXT)
    return sure / 2 if is_broken else sure


def _is_suspect(said: Values) -> bool:
    """Shapes that no sure write has, whatever the network thinks."""
    named, part = said.all("ticket"), said.part
    singles_one_out = 1 < len({*named}) < len(named)  # 10 18 23 没人管，我拿10
    has_scrap = any(  # one character of a longer phrase, unless it was dictated so
        _SCRAP.fullmatch(words) and said.before(role, 1) not in ("：", ":", "是")
        for role in ("title", "label", "content")
        for words in said.all(role)
    )
    ending = said.message[max((span.end for span in part.spans), default=part.start) : part.end]
    asks_if_done = _WHETHER_DONE.search(ending) and not _PLEASE.search(said.message[: part.end])
    is_write_meant = is_write(part.kind) and not part.is_how
    return is_write_meant and bool(singles_one_out or has_scrap or asks_if_done)


def _needed(said: Values, found: list[Reading]) -> float:
    part = said.part
    if found == [Reading("query_tickets")]:  # which is what any half-heard question comes to
        return SURE_TO_LIST_ALL
    if part.is_how or not is_write(part.kind):
        return SURE_TO_READ
    will_ask = not found[0].arguments and {"title", "content"} & {*ROLES_OF[part.kind]}
    will_confirm = part.kind in said.context.confirmed or "by_filter" in found[0].arguments
    return SURE_TO_CONFIRM if will_confirm or will_ask else SURE_TO_WRITE


def _talk(said: Values) -> Understanding:
    text, kind = said.message, said.part.kind
    if kind == "complaint":
        title = said.text("title") or text
        whole = {"description": text} if squeeze(title) != squeeze(text) else {}
        draft = Reading("create_ticket", {"title": title} | whole)
        if known := tickets.retold(text, said.context):
            draft = Reading("update_ticket", {"ticket": known.number, "note": text})
        return Understanding(suggestions=(draft,), talk=Talk.COMPLAINT)
    named = (each for each in said.tickets("ticket", "ticket") if isinstance(each, int))
    spoken_of = tuple(each for each in named if said.context.backlog.present(each, "priority"))
    return Understanding(talk=_TALK[kind], tickets=spoken_of)


def _readings(said: Values) -> list[Reading]:
    orders, readings = orders_of(said), []
    for operation, arguments in orders:
        doubt = said.unclear
        is_its_own = doubt and (len(orders) == 1 or doubt.words in str(list(arguments.values())))
        readings.append(
            inherited(Reading(operation, arguments, doubt if is_its_own else None), said)
        )
    return readings


def _after(found: list[Reading], so_far: list[Reading], context: Context) -> Context:
    """The context of the next part of the same message."""
    last, focus = found[-1], context.focus
    if numbers := tuple(number for each in found for number in each.tickets):
        focus = Focus(numbers, focus.module)
        if len(named := tuple(dict.fromkeys(n for each in so_far for n in each.tickets))) > 1:
            context = replace(context, listed=context.listed or named, group=named)
    elif last.operation in ("create_ticket", *LISTS, *UPDATES):  # whose tickets are not known yet
        focus = Focus(module=focus.module)
    focus = replace(focus, module=last.arguments.get("module", focus.module))
    return replace(
        context, focus=focus, last=last, is_waiting=False, asked="", made=None, entry=None
    )
