"""The writes. Whoever calls them has asked `rights` already."""

from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from accounts import access
from accounts.actor import Actor
from accounts.errors import Invalid
from accounts.models import Developer
from audit.origin import Origin
from audit.transactions import exclusive
from records import rows
from records.models import Attachment, Ticket
from records.tickets import cards, labels, telling, wording

Values = dict[str, Any]
_BLANK = Ticket()


@exclusive()
def create_ticket(
    by: Origin, files: Sequence[Attachment] = (), note: str = "", **values: Any
) -> Ticket:
    counts = {"file_count": len(files), "note_count": int(bool(note))}
    ticket = add_quietly(by, "create_ticket", **counts, **values)
    if note:
        ticket.notes.create(author_name=by.name, text=note)
    _attach(ticket, files)
    telling.tell_of_filing(by, ticket, note)
    return ticket


def add_quietly(by: Origin, operation: str, **values: Any) -> Ticket:
    ticket = rows.add(by, new_ticket(by, **values), operation)
    labels.index([ticket])
    return ticket


def new_ticket(by: Origin, **values: Any) -> Ticket:
    """Unsaved, with whatever follows from the values: one that comes closed has a closing time."""
    values.setdefault("created_at", timezone.now())
    values.setdefault("updated_at", values["created_at"])
    return Ticket(**_with_closing(by, _BLANK, values))


@exclusive()
def update_ticket(
    by: Origin,
    ticket: Ticket,
    note: str | None = None,
    files: Sequence[Attachment] = (),
    **values: Any,
) -> str:
    """Gives what changed, in words."""
    name, former_assignee = str(ticket), ticket.assignee_id
    values = _with_closing(by, ticket, values)
    if "assignee" in values:
        values.setdefault("taken", _is_taken_from_outside(by, ticket, values["assignee"]))
    changes = wording.describe_changes(ticket, values)
    # A count is only ever given by an undo, which takes back what was added since.
    for added, count in ((ticket.notes, "note_count"), (ticket.files, "file_count")):
        if count in values:
            added.filter(pk__in=added.all()[values[count] :]).delete()
    if note:
        ticket.notes.create(author_name=by.name, text=note)
        values["note_count"] = ticket.note_count + 1
        changes.append(f"添加了备注「{note}」")
    if files:
        _attach(ticket, files)
        values["file_count"] = ticket.file_count + len(files)
        changes.append(f"附上了{wording.names_of(files)}")
    what = "，".join(changes)
    summary = f"更新了{name}：{what}"
    rows.change(by, ticket, "update_ticket", summary, updated_at=timezone.now(), **values)
    if "labels" in values:
        ticket.labellings.all().delete()
        labels.index([ticket])
    cards.redraw(ticket)
    to_verify = values.get("status") == Ticket.Status.TO_VERIFY
    telling.tell_of_change(by, ticket, summary, note or "", former_assignee, to_verify)
    return what


@exclusive()
def set_deleted(by: Origin, ticket: Ticket, deleted: bool) -> None:
    summary = f"{'删除' if deleted else '恢复'}了{ticket}"
    rows.change(by, ticket, "delete_ticket", summary, deleted=deleted)
    cards.redraw(ticket)
    telling.tell_of_change(by, ticket, summary)


def _attach(ticket: Ticket, files: Sequence[Attachment]) -> None:
    for file in files:
        file.ticket = ticket
        file.save()


def _with_closing(by: Origin, ticket: Ticket, values: Values) -> Values:
    """Keeps the status, the reason for closing and the time of it in agreement."""
    values = dict(values)
    if original := values.get("duplicate_of"):
        require_original(ticket, original)
        values["resolution"] = Ticket.Resolution.DUPLICATE
    elif values.get("resolution", Ticket.Resolution.DUPLICATE) != Ticket.Resolution.DUPLICATE:
        values["duplicate_of"] = None
    if values.get("resolution"):
        values.setdefault("status", Ticket.Status.DONE)
    if values.get("status", ticket.status) != Ticket.Status.DONE:
        if ticket.is_closed or values.get("resolution"):
            values |= {"resolution": "", "duplicate_of": None, "closed_at": None, "closed_by": None}
    elif not ticket.is_closed:
        values.setdefault("closed_at", values.get("updated_at", timezone.now()))
        values.setdefault("closed_by", by.developer if isinstance(by, Actor) else None)
    return values


def require_original(ticket: Ticket, original: Ticket) -> None:
    """Following the duplicates from any ticket must end at one that is none."""
    step: Ticket | None = original
    while step:
        if step.pk == ticket.pk:
            cause = "它自己" if original.pk == ticket.pk else f"{original}，那个已经算作它的重复了"
            raise Invalid(f"{ticket}不能重复于{cause}。")
        step = step.duplicate_of


def _is_taken_from_outside(by: Origin, ticket: Ticket, assignee: Developer | None) -> bool:
    if not (isinstance(by, Actor) and assignee == by.developer and ticket.module):
        return False
    return ticket.author_id != by.developer.pk and not access.owns(by.developer, ticket.module)
