"""Filing a batch of drafts as tickets: all of them or none, and none a second time."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache

from django.urls import reverse

from accounts.actor import Actor
from accounts.errors import Conflict
from accounts.models import Developer
from audit.compiled import insert
from audit.trail import image, record
from audit.transactions import exclusive
from conversations.notices import tell
from records import rows
from records.models import Ticket
from records.notion.changes import all_changed
from records.tickets import labels
from records.tickets.changing import new_ticket
from routine.models import Import, ImportedRow
from routine.sheets.drafts import Batch, Draft, fingerprint_of

AT_ONCE = 100  # tickets in one statement


@dataclass(frozen=True)
class Plan:
    new: list[Draft]
    existing: list[tuple[int, int]]  # a row, and the ticket that it already is


def plan(batch: Batch) -> Plan:
    """A row is a ticket already if a sheet brought it in before, or one like it has its title.

    A closed ticket is not like an open row: the same fault may well come back.
    """
    real = Ticket.objects.filter(sandbox=False, deleted=False)
    known: dict[str, dict[int, bool]] = defaultdict(dict)  # whether each stands for an open row
    alike = real.filter(title__in={draft.values["title"] for draft in batch.drafts})
    for number, title, status in alike.order_by("id").values_list("pk", "title", "status"):
        known[fingerprint_of(title)][number] = status != Ticket.Status.DONE
    if batch.source:
        earlier = ImportedRow.objects.filter(
            fingerprint__in={draft.fingerprint for draft in batch.drafts}, ticket__deleted=False
        )
        for fingerprint, number in earlier.order_by("pk").values_list("fingerprint", "ticket"):
            known[fingerprint][number] = True
    result = Plan([], [])
    for draft in batch.drafts:
        is_closed = draft.values.get("status") == Ticket.Status.DONE
        candidates = known.get(draft.fingerprint, {})
        if same := next((n for n, for_open in candidates.items() if for_open or is_closed), None):
            del candidates[same]
            result.existing.append((draft.row, same))
        else:
            result.new.append(draft)
    return result


@exclusive()
def carry_out(by: Actor, source: str, drafts: list[Draft]) -> list[int]:
    """Gives the new tickets' numbers."""
    spelled = cache(lambda label: labels.changed([], [label])[0])
    key_of = cache(labels.key_of)
    numbers: list[int] = []
    handed: Counter[int] = Counter()
    done = Import(source=source, size=len(drafts))
    rows.store(by, done)
    for start in range(0, len(drafts), AT_ONCE):
        some = drafts[start : start + AT_ONCE]
        tickets = [_ticket(by, done, draft) for draft in some]
        for ticket in tickets:
            ticket.labels = list({key_of(n): spelled(n) for n in ticket.labels}.values())
        insert(*tickets)
        labels.index(tickets)
        origins = [
            ImportedRow(
                ticket_id=ticket.pk, batch_id=done.pk, fingerprint=source and draft.fingerprint
            )
            for ticket, draft in zip(tickets, some, strict=True)
        ]
        insert(*origins)
        all_changed(tickets)
        numbers += [ticket.pk for ticket in tickets]
        handed.update(t.assignee_id for t in tickets if t.assignee_id and not t.is_closed)
    summary = f"从{done}导入了 {len(numbers)} 个工单（{span_of(numbers)}）"
    record(by, "import_tickets", summary, row=done, after=image(done, done.audited()))
    for person in Developer.objects.people().filter(pk__in=handed).exclude(pk=by.developer.pk):
        theirs = reverse("tickets", query={"assignee": person.number})
        text = f"{by.name}导入了一批工单，其中 {handed[person.pk]} 个由你负责。"
        tell(person, text, {"kind": "link", "text": "看我负责的工单", "url": theirs}, link=theirs)
    return numbers


def _ticket(by: Actor, done: Import, draft: Draft) -> Ticket:
    """One that comes closed was not closed today, nor by whoever imports it."""
    unsaid = {"author_id": by.developer.pk, "closed_at": None, "closed_by": None}
    times = {"created_at": done.created_at, "updated_at": done.created_at}
    return new_ticket(by, **unsaid | times | draft.values)


def span_of(numbers: list[int]) -> str:
    return " 到 ".join(f"#{number}" for number in dict.fromkeys([numbers[0], numbers[-1]]))


@exclusive()
def take_back(by: Actor, done: Import) -> None:
    tickets = Ticket.objects.filter(pk__in=done.rows.values("ticket"), deleted=False)
    if touched := tickets.filter(updated_at__gt=done.created_at).first():
        raise Conflict(f"{touched}在导入以后又被改过，所以不能整批撤销。")
    all_changed(list(tickets.only("title", "sandbox")))
    count = tickets.update(deleted=True)
    rows.change(by, done, "undo_import", f"删除了从{done}导入的 {count} 个工单", deleted=True)
