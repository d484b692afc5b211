"""Putting jobs in, and taking them out by hand."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from audit.origin import Origin
from audit.trail import record
from audit.transactions import exclusive
from integrations.models import Job
from integrations.outbox.registry import HANDLERS, Service
from integrations.outbox.waking import wake

Payload = dict[str, Any]


@exclusive()
def enqueue(
    kind: str, key: str, payload: Payload | None = None, *, label: str = "", delay: float = 0
) -> Job:
    """A service's jobs with one key run one at a time, oldest first. Managers read `label`."""
    service = HANDLERS[kind].service
    wake(service.name, after=delay)
    return Job.objects.create(
        service=service.name,
        kind=kind,
        key=key,
        label=label or key,
        payload=payload or {},
        due_at=timezone.now() + timedelta(seconds=delay),
    )


@exclusive()
def enqueue_many(kind: str, labels: Mapping[str, str]) -> None:
    """A job with no payload for each key."""
    service = HANDLERS[kind].service.name
    wake(service)
    Job.objects.bulk_create(
        Job(service=service, kind=kind, key=key, label=label, payload={}, due_at=timezone.now())
        for key, label in labels.items()
    )


@exclusive()
def enqueue_once(
    kind: str, key: str, payload: Payload | None = None, *, label: str = "", delay: float = 0
) -> None:
    """For work that is asked for again and again, and must not pile up during an outage."""
    same = HANDLERS[kind].service.jobs.filter(kind=kind, key=key)
    job = same.filter(state__in=[Job.State.WAITING, Job.State.PARKED]).first()
    if job is None:
        enqueue(kind, key, payload, label=label, delay=delay)
    elif job.state == Job.State.PARKED:
        _line_up(job, delay)


@exclusive()
def retry(by: Origin, jobs: QuerySet[Job]) -> int:
    """Makes parked and waiting jobs due now, and says how many there were."""
    idle = list(jobs.exclude(state=Job.State.RUNNING))
    for job in idle:
        record(by, "retry_job", f"重试后台任务：{job}", row=job, before={"reason": job.reason})
        _line_up(job)
    return len(idle)


@exclusive()
def give_up(by: Origin, jobs: QuerySet[Job]) -> int:
    """Drops those of the jobs that are parked, and says how many there were."""
    parked = list(jobs.filter(state=Job.State.PARKED))
    for job in parked:
        record(by, "give_up_job", f"放弃了后台任务：{job}", row=job, before={"reason": job.reason})
        job.delete()
    return len(parked)


@exclusive()
def cancel(service: Service, key: str, *, parked_only: bool = False) -> None:
    """Drops a key's jobs, except one that is running."""
    states = [Job.State.PARKED] if parked_only else [Job.State.PARKED, Job.State.WAITING]
    service.jobs.filter(key=key, state__in=states).delete()


def _line_up(job: Job, delay: float = 0) -> None:
    job.state = Job.State.WAITING
    job.failures = job.crashes = 0
    job.due_at = timezone.now() + timedelta(seconds=delay)
    job.save()
    wake(job.service, after=delay)
