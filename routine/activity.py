"""What the team, or one member, did in a period. Reports are drawn from the same rows."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from accounts.models import Developer
from approvals.models import Release
from audit.days import Period
from records.models import MaintenanceEntry, Syslog, Ticket
from records.tickets import OPEN_STATUSES


@dataclass(frozen=True)
class Activity:
    reader: Developer
    period: Period
    person: Developer | None = None

    def _by(self, field: str) -> Q:
        return Q(**{field: self.person}) if self.person else Q()

    @property
    def _tickets(self) -> QuerySet[Ticket]:
        return Ticket.visible_to(self.reader).select_related("author", "assignee", "closed_by")

    @property
    def filed(self) -> QuerySet[Ticket]:
        return self._tickets.filter(self.period.covers("created_at"), self._by("author"))

    @property
    def closed(self) -> QuerySet[Ticket]:
        """A ticket counts for its assignee, whoever closed it; without one, for the closer."""
        theirs = self._by("assignee") | (self._by("closed_by") & Q(assignee=None))
        closed = self._tickets.filter(self.period.covers("closed_at"))
        return closed.filter(theirs) if self.person else closed

    @property
    def unfinished(self) -> QuerySet[Ticket]:
        """As of now, like `in_hand`."""
        tickets = self._tickets.filter(self._by("assignee"), status__in=OPEN_STATUSES)
        return tickets.order_by("priority", "-id")

    @property
    def in_hand(self) -> QuerySet[Ticket]:
        begun = self._tickets.filter(status=Ticket.Status.IN_PROGRESS)
        return self.unfinished if self.person else begun

    @property
    def logs(self) -> QuerySet[Syslog]:
        logs = Syslog.visible_to(self.reader).select_related("author")
        return logs.filter(self.period.covers("created_at"), self._by("author"))

    @property
    def upkeep(self) -> QuerySet[MaintenanceEntry]:
        logs = MaintenanceEntry.visible_to(self.reader).select_related("author")
        return logs.filter(self.period.covers("created_at"), self._by("author"))

    @property
    def releases(self) -> QuerySet[Release]:
        releases = Release.objects.seen_by(self.reader).exclude(kind=Release.Kind.PREVIEW)
        return releases.filter(self.period.covers("since"), self._by("requester"))
