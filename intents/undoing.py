"""What an audit entry changed, and whether that can still be put back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.apps import apps
from django.db.models import Model

from accounts.errors import Conflict, Invalid
from accounts.models import Developer
from audit.masking import MASK
from audit.models import Entry, Outcome
from audit.trail import Image, image, record, storable, target_of
from intents.registry import OPERATIONS, Call
from records.tickets.telling import gathered

PARTS = "entries"  # in a heading entry's `after`: how many of those that follow belong to it
MOST_PARTS = 200  # every other writer waits meanwhile
LOOKED_BACK = 20


@dataclass(frozen=True)
class Change:
    entry: Entry
    row: Model
    earlier: Image  # of the fields that it changed


@contextmanager
def as_one(by: Call, summary: str, parts: int) -> Iterator[None]:
    """Makes `parts` changes, each with one entry, a single write with a single undo."""
    record(by, by.operation, summary, after={PARTS: parts})
    with gathered():
        yield


def parts_of(entry: Entry) -> list[Entry]:
    """One writer writes at a time, so a heading's parts are the entries right after it."""
    if not (count := _parts_in(entry)):
        return [entry]
    return list(Entry.objects.filter(id__gt=entry.id, id__lte=entry.id + count).order_by("id"))


def _parts_in(entry: Entry) -> int:
    return 0 if entry.target else int((entry.after or {}).get(PARTS, 0))


def _whole_of(entry: Entry) -> int:
    """The number of the heading that the entry is a part of, or else its own."""
    near = Entry.objects.filter(id__range=(entry.id - MOST_PARTS, entry.id), after__has_key=PARTS)
    return next((each.id for each in near if entry.id <= each.id + _parts_in(each)), entry.id)


def undoes_any(developer: Developer) -> bool:
    return developer.is_manager and not developer.in_sandbox


def latest_write(developer: Developer) -> Entry | None:
    """Passing over those that found nothing to change."""
    writes = Entry.objects.filter(actor=developer.number, counted__in=[True], outcome=Outcome.DONE)
    for entry in writes.order_by("-at")[:LOOKED_BACK]:
        declared = OPERATIONS.get(entry.operation)
        if entry.target or entry.after or not (declared and declared.undo):
            return entry
    return None


def changes_of(entry: Entry) -> list[Change]:
    """Refuses unless every row is still as the entry left it."""
    parts = parts_of(entry)
    if entry.outcome != Outcome.DONE or (entry.target and entry.before == entry.after):
        raise Invalid(f"{entry}没有改动任何记录，不用回滚。")
    if entry.operation == "revert_operation":
        raise Invalid(f"{entry}本身就是一次回滚，不能再回滚。想改回去，直接说要怎么改就好。")
    declared = OPERATIONS.get(entry.operation)
    if not (declared and declared.undo and parts[0].target):
        raise Invalid(f"{entry}（{entry.summary}）不支持回滚。")
    reverts = Entry.objects.filter(operation="revert_operation", id__gt=entry.id)
    overlapping = list({entry.id, _whole_of(entry), *(part.id for part in parts)})
    if undone := reverts.filter(outcome=Outcome.DONE, arguments__entry__in=overlapping).first():
        raise Conflict(f"{entry}的改动已经在{undone}里回滚过了。")
    rows = _rows_of(parts)
    return [_change_in(part, entry, rows.get(part.target)) for part in parts]


def _rows_of(parts: list[Entry]) -> dict[str, Model]:
    """By target. The parts of one write all change rows of one kind."""
    labels, keys = zip(*(part.target.split(":") for part in parts), strict=True)
    rows = apps.get_model(labels[0])._default_manager.filter(pk__in=keys)
    return {target_of(row): row for row in rows}


def _change_in(part: Entry, whole: Entry, row: Model | None) -> Change:
    before, after = part.before or {}, part.after or {}
    # The other fields are left alone: their images may be masked.
    earlier = {k: v for k, v in before.items() if v != after.get(k) or k in whole.arguments}
    if MASK in str(earlier):
        raise Conflict(f"{whole}之前的内容里有密码或令牌，审计里已经遮住了，没法原样恢复。")
    if row is None or storable(image(row, after)) != after:
        latest = Entry.objects.filter(target=part.target, id__gt=part.id).first()
        cause = f"：{latest}里，{latest.actor_name}{latest.summary}" if latest else ""
        raise Conflict(f"这条记录后来又被改过，所以不能回滚{whole}{cause}。")
    return Change(part, row, earlier)
