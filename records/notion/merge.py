"""Bringing a row and its page together, one field at a time."""

from typing import Any

from django.db.models import Model

from accounts.errors import Refusal
from audit.models import Door, Environment, Outcome
from audit.origin import Origin
from audit.trail import record
from integrations.notion.properties import Json
from records.notion.fields import Edits
from records.notion.layout import Layout, Slot
from records.notion.models import LinkedPage, Mirror

NOTHING = ("", "")


def from_notion(mirror: Mirror, **details: Any) -> Origin:
    environment = Environment.PREVIEW if mirror.sandbox else Environment.PRODUCTION
    return Origin(
        number="NOTION", name="Notion", door=Door.NOTION, environment=environment, **details
    )


def edited_there(layout: Layout, linked: LinkedPage, page: Json) -> bool:
    """By content, since Notion stamps two edits in one minute alike."""
    return any(text != linked.base.get(slot.id, NOTHING)[1] for slot, text in layout.read(page))


def edited_here(layout: Layout, linked: LinkedPage, row: Model) -> list[tuple[Slot, str]]:
    """What Notion has yet to be sent."""
    texts = [(s, s.field.text_of(row)) for s in layout.slots.values() if s.column.writable]
    return [(slot, text) for slot, text in texts if text != linked.base.get(slot.id, NOTHING)[0]]


def merge(layout: Layout, linked: LinkedPage, row: Model, page: Json) -> None:
    """Takes in what was edited in Notion, and moves the link's base. The caller saves the link."""
    taken: list[tuple[Slot, str, Any]] = []
    for slot, theirs in layout.read(page):
        ours = slot.field.text_of(row)
        if theirs in linked.sent.get(slot.id, {}):  # a write of ours did land
            linked.base[slot.id] = [linked.sent[slot.id][theirs], theirs]
        # Where the two have never met, a cell that is filled in counts as an edit.
        our_base, their_base = linked.base.get(slot.id, (ours if theirs else "", ""))
        if ours == theirs:
            our_base = ours
        elif theirs == their_base:
            pass
        elif ours != our_base and slot.column.writable:
            _note(layout, row, slot, theirs, "和光湖这边的修改撞上了，以光湖为准。", Outcome.FAILED)
        elif layout.table.change and slot.field.takes_edits(row):
            try:
                taken.append((slot, theirs, slot.field.value_of(theirs)))
            except Refusal as refusal:
                _note(layout, row, slot, theirs, f"没有带回光湖：{refusal}", Outcome.FAILED)
        elif slot.field.edits is Edits.PUT_BACK:
            _note(layout, row, slot, theirs, "不能在 Notion 里改，会被改回去。", Outcome.DENIED)
            our_base = theirs
        elif slot.id in linked.base:
            _note(layout, row, slot, theirs, "只由光湖写入，不会带回来。", Outcome.DENIED)
        linked.base[slot.id] = [our_base, theirs]
    linked.sent = {}
    values = {s.field.name: new for s, _, new in taken if new != getattr(row, s.field.name)}
    if values and layout.table.change:
        layout.table.change(from_notion(layout.mirror), row, **values)
    for slot, theirs, _ in taken:
        linked.base[slot.id] = [slot.field.text_of(row), theirs]


def _note(layout: Layout, row: Model, slot: Slot, theirs: str, why: str, outcome: Outcome) -> None:
    """Audits a value from Notion that was not taken, so that it is never lost."""
    record(
        from_notion(layout.mirror),
        "edit_in_notion",
        f"{row}的「{slot.column.name}」在 Notion 里被改了，{why}",
        row=row,
        arguments={"field": slot.field.name, "notion": theirs, "kept": slot.field.text_of(row)},
        outcome=outcome,
    )
