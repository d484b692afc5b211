"""The keyed hash that links each entry to the one before it."""

import hmac
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.conf import settings

from audit.compiled import compiled, insert, update
from audit.models import Entry, Head

# Stored seals depend on this list and its order: a new field needs a new format.
SEALED_FIELDS = (
    "id", "actor", "actor_name", "door", "environment", "sentence", "operation", "arguments",
    "outcome", "summary", "target", "before", "after", "counted",
)  # fmt: skip


def _sign(*parts: Any) -> str:
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hmac.digest(settings.AUDIT_KEY.encode(), text.encode(), "sha256").hex()


def _seal(entry: Entry, previous: str) -> str:
    return _sign(previous, entry.at.isoformat(), *(getattr(entry, f) for f in SEALED_FIELDS))


_heads = compiled(lambda: Head.objects.values_list("entry", "seal", "signature"))


def append(entry: Entry) -> None:
    """Numbers, seals and stores an entry. The caller holds the exclusive transaction."""
    heads = _heads()
    number, previous, signature = heads[0] if heads else (0, "", "")
    if signature != _sign(number, previous):
        previous = ""  # signing a forged head afresh would hide the cut for good
    entry.id = number + 1
    entry.seal = _seal(entry, previous)
    insert(entry)
    head = {"entry": entry.id, "seal": entry.seal, "signature": _sign(entry.id, entry.seal)}
    if not update(Head, {}, **head):
        Head.objects.create(**head)


@dataclass(frozen=True)
class Break:
    entry: int
    reason: str


def length() -> int:
    return Head.objects.values_list("entry", flat=True).first() or 0


def first_break(
    after: int = 0, on_entry: Callable[[], object] = lambda: None, limit: int | None = None
) -> Break | None:
    """Walks the chain, or `limit` entries of it, in flat memory. It trusts those to `after`."""
    head = Head.objects.first()  # read first: entries that are added meanwhile are not a fault
    number = after
    previous = Entry.objects.filter(id=after).values_list("seal", flat=True).first() or ""
    for entry in Entry.objects.filter(id__gt=after).order_by("id")[:limit].iterator():
        number += 1
        if entry.id != number:
            return Break(number, "这条记录不见了")
        if entry.seal != _seal(entry, previous):
            return Break(number, "内容和签名对不上")
        previous = entry.seal
        on_entry()
    if number - after == limit:
        return None
    if head is None:  # an installation has entries from its first moment
        return Break(number + 1, "链尾的标记不见了")
    if head.entry > number or head.signature != _sign(head.entry, head.seal):
        return Break(number + 1, "从这条起的记录被截掉了")
    return None


def fits_key() -> bool:
    """Whether the chain was made with this installation's key, even if it was altered since."""
    first, head = Entry.objects.filter(id=1).first(), Head.objects.first()
    if first is None or head is None:
        return True
    return first.seal == _seal(first, "") or head.signature == _sign(head.entry, head.seal)
