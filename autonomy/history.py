"""What went wrong and what the system did about it, over a period."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from accounts.rates import uncounted_writes
from audit.models import Entry
from audit.origin import the_system
from audit.self_repair import SelfRepair
from autonomy.models import Problem


@dataclass(frozen=True)
class Repair:
    entry: Entry
    reason: str
    change: str

    @classmethod
    def of(cls, entry: Entry) -> "Repair":
        before, after = entry.before or {}, entry.after or {}
        change = "".join(f"{figure} {before[figure]:g} → {after[figure]:g}" for figure in before)
        return cls(entry, entry.arguments.get("reason", ""), change)


def problems_between(start: datetime, end: datetime) -> QuerySet[Problem]:
    return Problem.objects.filter(Q(ended_at=None) | Q(ended_at__gte=start), began_at__lt=end)


def repairs_between(start: datetime, end: datetime) -> QuerySet[Entry]:
    repairs = uncounted_writes(the_system().number, SelfRepair.values)
    return repairs.filter(at__gte=start, at__lt=end).order_by("-at")
