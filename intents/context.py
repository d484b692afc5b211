"""What the reader may look up, as one person can see it."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from accounts.errors import Refusal
from accounts.models import Developer
from audit.models import Environment
from intents.operations.ticket_queries import TicketFilters
from records import tickets
from records.models import Ticket
from routine import reminders
from understanding.tickets import LONGEST_RANGE
from understanding.types import Context, Directory, Titled

RECALLED = 400  # of the tickets that changed last: an older one needs its very words


def context_for(directory: Directory, speaker: Developer | None = None, **more: Any) -> Context:
    number = speaker.number if speaker else None
    return Context(directory, timezone.localtime(), VisibleBacklog(speaker), number, **more)


class VisibleBacklog:
    def __init__(self, speaker: Developer | None) -> None:
        # With no speaker, as for a directive's step: the real tickets, and nothing of one's own.
        self.reader = speaker or Developer(pk=0, environment=Environment.PRODUCTION)

    def resembling(self, words: str) -> list[Titled]:
        recent = tickets.search(self.reader, sort="updated")[:RECALLED]
        return _titled(recent) + _titled(tickets.search(self.reader, keyword=words[:60])[:20])

    def matching(self, filters: Mapping[str, Any]) -> list[Titled]:
        try:
            found = TicketFilters.parse(filters).found_by(self.reader)
        except Refusal:  # an unknown name fits no ticket
            return []
        return _titled(found[: LONGEST_RANGE + 1])  # one more than the gate takes

    def present(self, number: int, field: str) -> str | None:
        value = tickets.search(self.reader, ticket=number).values_list(field, flat=True).first()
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


def _titled(found: QuerySet[Ticket]) -> list[Titled]:
    rows = found.values_list("pk", "title", "status")
    return [Titled(number, title, status != Ticket.Status.DONE) for number, title, status in rows]


def _numbers(people: QuerySet[Developer]) -> list[str]:
    return list(people.values_list("number", flat=True))
