"""Pacing and pausing a service, and how each one is doing."""

import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from audit.transactions import exclusive
from integrations.models import Job, ServiceState
from integrations.outbox.registry import SERVICES, Service
from integrations.outbox.waking import wake


def state_of(service: Service) -> ServiceState:
    return ServiceState.objects.filter(name=service.name).first() or ServiceState(service.name)


@exclusive()
def note(name: str, **values: Any) -> None:
    state = ServiceState.objects.filter(name=name)
    if not state.update(**values):
        ServiceState.objects.create(name=name)
        state.update(**values)


def pace(service: Service) -> None:
    """Sleeps until it is this call's turn. Call it before each request, in no transaction."""
    with exclusive():
        state, now = state_of(service), timezone.now()
        interval = service.interval if state.interval is None else state.interval
        if not interval:
            return
        turn = max(now, state.next_call_at or now)
        note(service.name, next_call_at=turn + timedelta(seconds=interval))
    time.sleep((turn - now).total_seconds())


def set_interval(service: Service, seconds: float | None) -> None:
    """None goes back to the declared interval."""
    note(service.name, interval=seconds, next_call_at=None)


@exclusive()
def pause(service: Service, seconds: float, reason: str) -> None:
    """No job of the service starts for so long. A longer pause that is in force stays."""
    until = timezone.now() + timedelta(seconds=seconds)
    note(
        service.name,
        paused_until=max(until, state_of(service).paused_until or until),
        trouble=reason,
    )
    wake(service.name, after=seconds)


def resume(service: Service) -> None:
    note(service.name, paused_until=None)
    wake(service.name)


@dataclass(frozen=True)
class Standing:
    service: Service
    state: ServiceState
    backlog: int = 0
    parked: int = 0
    oldest: datetime | None = None  # of the backlog

    @property
    def turned_away(self) -> QuerySet[Job]:
        """The jobs that the service denied, if no call has succeeded since."""
        jobs, denial = self.service.jobs, self.state.denial
        return jobs.filter(reason=denial) if denial else jobs.none()


def standings() -> list[Standing]:
    live = ~Q(state=Job.State.PARKED)
    counted = Job.objects.values("service").annotate(
        backlog=Count("id", filter=live),
        parked=Count("id", filter=~live),
        oldest=Min("created_at", filter=live),
    )
    figures = {row["service"]: (row["backlog"], row["parked"], row["oldest"]) for row in counted}
    states = ServiceState.objects.in_bulk()
    return [
        Standing(service, states.get(name) or ServiceState(name), *figures.get(name, ()))
        for name, service in SERVICES.items()
    ]
