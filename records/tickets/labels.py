"""Labels. One exists for as long as a ticket carries it, in the spelling that came first."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from django.db.models import QuerySet

from accounts.errors import Invalid, NotFound
from accounts.models import Developer
from accounts.names import Misnamed, quoted
from audit.folding import fold
from records.models import Labelling, Ticket

LONGEST_LABEL = 30
MOST_LABELS = 20  # on one ticket
MOST_OFFERED = 12
LOOKED_AT = 500


def key_of(label: str) -> str:
    return "".join(fold(label).split()).lstrip("#")


def split(text: str) -> list[str]:
    """`ui, 安卓、#回归` holds three."""
    pieces = (" ".join(piece.split()).lstrip("#＃ ") for piece in re.split(r"[,，、;；\n]", text))
    return [piece for piece in pieces if piece]


def changed(
    present: Sequence[str], add: Iterable[str] = (), remove: Iterable[str] = ()
) -> list[str]:
    """A ticket's labels afterwards. One that the team already uses keeps the team's spelling."""
    labels = {key_of(name): name for name in present}
    for name in remove:
        labels.pop(key_of(name), None)
    for name in add:
        if len(name) > LONGEST_LABEL:
            raise Invalid(f"标签{quoted(name)}太长了，最多 {LONGEST_LABEL} 个字。")
        if key_of(name) not in labels:
            used = Labelling.objects.filter(key=key_of(name), ticket__sandbox=False)
            labels[key_of(name)] = next(iter(used.values_list("name", flat=True)[:1]), name)
        if len(labels) > MOST_LABELS:
            raise Invalid(f"一个工单最多 {MOST_LABELS} 个标签。")
    return list(labels.values())


def index(tickets: Iterable[Ticket]) -> None:
    """For tickets that have just been saved, and are not in the index."""
    carried = ((ticket.pk, name) for ticket in tickets for name in ticket.labels)
    if rows := [Labelling(ticket_id=pk, name=name, key=key_of(name)) for pk, name in carried]:
        Labelling.objects.bulk_create(rows)


def _seen_by(reader: Developer) -> QuerySet[Labelling]:
    seen = Labelling.objects.filter(ticket__deleted=False)
    real = seen.filter(ticket__sandbox=False)
    return real | seen.filter(ticket__author=reader) if reader.in_sandbox else real


def in_use(reader: Developer) -> list[str]:
    """Of the labels put on most lately, so that it takes no longer as the tickets grow."""
    latest = _seen_by(reader).order_by("-pk").values_list("key", "name")[:LOOKED_AT]
    return [name for _, name in sorted(dict(latest).items())]


def require_in_use(reader: Developer, typed: str) -> None:
    if not _seen_by(reader).filter(key=key_of(typed)).exists():
        raise unknown(f"没有工单带着标签{quoted(typed)}。", typed, in_use(reader))


def unknown(sentence: str, typed: str, candidates: Sequence[str]) -> NotFound:
    by_key = {key_of(name): name for name in candidates}
    for key in get_close_matches(key_of(typed), by_key, n=1, cutoff=0.5):
        return Misnamed(f"{sentence}你是说「{by_key[key]}」吗？", typed, by_key[key])
    offered = "、".join(candidates[:MOST_OFFERED])
    return NotFound(sentence + (f"是这里面的哪一个？{offered}" if offered else ""))
