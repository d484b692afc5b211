from collections import defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet

from audit.search import Document, Source, register
from records.models import (
    Broadcast,
    MaintenanceEntry,
    Note,
    ProblemReport,
    Receipt,
    Syslog,
    Ticket,
)


def _tickets(tickets: QuerySet[Ticket]) -> Iterator[Document]:
    rows = list(tickets.values_list("pk", "title", "description", "labels", "note_count"))
    notes = defaultdict(list)
    noted = Note.objects.filter(ticket__in=[number for number, *_, count in rows if count])
    for number, text in noted.values_list("ticket", "text"):
        notes[number].append(text)
    for number, title, description, labels, _ in rows:
        text = "\n".join([title, description, *labels, *notes[number]])
        yield Document(number, text, (f"{number}", f"#{number}", f"{number}号"))


register(
    Source(Ticket, read=_tickets, is_edited=True),
    Source(Syslog, ("content",)),
    Source(MaintenanceEntry, ("content",)),
    Source(Receipt, ("instruction_id", "content")),
    Source(Broadcast, ("title", "content")),
    Source(ProblemReport, ("title", "description")),
)
