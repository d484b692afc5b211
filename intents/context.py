"""What the reader may look up, as one person can see it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from accounts.errors import Refusal
from accounts.models import Developer
from audit.compiled import compiled
from audit.models import Environment
from intents.operations.ticket_queries import TicketFilters
from intents.registry import OPERATIONS
from records import tickets
from records.models import Ticket
from records.shapes import ticket_data
from records.tickets import finding
from routine import reminders
from understanding.tickets import LONGEST_RANGE
from understanding.types import Context, Directory, Titled

RECALLED = 400  # of the tickets that changed last: an older one needs its very words

_Row = tuple[int, str, str]


def context_for(directory: Directory, speaker: Developer | None = None, **more: Any) -> Context:
    number = speaker.number if speaker else None
    backlog = VisibleBacklog(speaker)
    return Context(directory, timezone.localtime(), backlog, number, confirmed=confirmed(), **more)


@cache
def confirmed() -> frozenset[str]:
    return frozenset(name for name, each in OPERATIONS.items() if each.always_confirms)


class VisibleBacklog:
    def __init__(self, speaker: Developer | None) -> None:
        # With no speaker, as for a directive's step: the real tickets, and nothing of one's own.
        self.reader = speaker or Developer(pk=0, environment=Environment.PRODUCTION)

    def resembling(self, words: str) -> list[Titled]:
        recent = _titled(_changed_last(self.reader.pk, in_sandbox=self.reader.in_sandbox))
        if len(recent) < RECALLED:
            return recent
        return recent + _titled(_titles(tickets.search(self.reader, keyword=words[:60]))[:20])

    def matching(self, filters: Mapping[str, Any], among: Sequence[int] = ()) -> list[Titled]:
        try:
            found = TicketFilters.parse(filters).found_by(self.reader)
        except Refusal:  # an unknown name fits no ticket
            return []
        found = found.filter(pk__in=among) if among else found
        return _titled(_titles(found)[: LONGEST_RANGE + 1])  # one more than the gate takes

    def present(self, number: int, field: str) -> str | None:
        ticket = finding.numbered(self.reader, number)
        value = ticket and ticket_data(ticket)[field]
        return str(value) if value else None

    def reminders(self) -> list[Titled]:
        mine = reminders.concerning(self.reader)[:RECALLED]
        return [
            Titled(each.pk, f"{reminders.schedule_of(each)} {each.content}", True) for each in mine
        ]

    def owners(self, module: str) -> list[str]:
        return _numbers(Developer.objects.filter(modules__name=module))

    def approvers(self, channel: str) -> list[str]:
        return _numbers(Developer.objects.filter(approves__channel=channel))


@compiled
def _changed_last(reader: int, *, in_sandbox: bool) -> QuerySet[Ticket, _Row]:
    visible = Ticket.visible_to_key(reader, in_sandbox=in_sandbox)
    return _titles(visible.order_by(*finding.SORTS["updated"]))[:RECALLED]


def _titles(found: QuerySet[Ticket]) -> QuerySet[Ticket, _Row]:
    return found.values_list("pk", "title", "status")


def _titled(rows: Iterable[_Row]) -> list[Titled]:
    return [Titled(number, title, status != Ticket.Status.DONE) for number, title, status in rows]


def _numbers(people: QuerySet[Developer]) -> list[str]:
    return list(people.values_list("number", flat=True))
