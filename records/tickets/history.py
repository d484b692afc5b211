"""What has happened to a ticket, read from the audit: the changes, never the sentences."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from django.db.models import ForeignKey, QuerySet

from accounts.models import Developer, Module
from audit.compiled import compiled
from audit.models import Entry
from audit.trail import Image, target_of
from records.models import Attachment, Note, Ticket
from records.tickets.wording import describe_changes

MOST_EVENTS = 200  # the latest


@dataclass(frozen=True)
class Event:
    at: datetime
    who: str
    dev_id: str | None
    text: str


def history_of(ticket: Ticket, *, with_additions: bool = True) -> list[Event]:
    """Oldest first. `with_additions` tells of notes and files too, without their content."""
    author = ticket.author.number if ticket.author else None
    events = [Event(ticket.created_at, ticket.author_name, author, "提交了工单")]
    rows = cache(lambda model: model.objects.in_bulk())
    for entry in reversed(_changes(target_of(ticket))):
        before, after = entry.before or {}, entry.after or {}
        changed = {name: value for name, value in after.items() if value != before.get(name)}
        if not with_additions:
            for count in {"note_count", "file_count"} & changed.keys():
                if changed[count] > before[count]:
                    del changed[count]
        if "deleted" in changed:
            said = ["删除了工单" if changed["deleted"] else "恢复了工单"]
        else:
            earlier = Ticket(**_values({name: before[name] for name in changed}, rows))
            said = describe_changes(earlier, _values(changed, rows))
        if said:
            undoing = "撤销了一次操作，" * (entry.operation == "revert_operation")
            events.append(Event(entry.at, entry.actor_name, entry.actor, undoing + "，".join(said)))
    return events


@compiled
def _changes(target: str) -> QuerySet[Entry]:
    entries = Entry.objects.filter(target=target, before__isnull=False)
    return entries.defer("sentence", "summary", "arguments")[:MOST_EVENTS]


def _values(image: Image, rows: Callable[[Any], dict[int, Any]]) -> dict[str, Any]:
    """Without a query for each person or module. One that has since gone keeps only its key."""
    values = {}
    for column, value in image.items():
        field: Any = Ticket._meta.get_field(column)
        if isinstance(field, ForeignKey) and value is not None:
            model: Any = field.related_model
            named = rows(model).get(value) if model in (Developer, Module) else None
            values[field.name] = named or model(pk=value)
        else:
            values[field.name] = field.to_python(value)
    return values


def timeline_of(ticket: Ticket) -> list[Event | Note | Attachment]:
    """Changes, notes and files, oldest first."""
    filing, *changes = history_of(ticket, with_additions=False)
    later: list[Event | Note | Attachment] = [*ticket.notes.all(), *ticket.files.all(), *changes]
    later.sort(key=lambda each: each.at if isinstance(each, Event) else each.created_at)
    return [filing, *later]
