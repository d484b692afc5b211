"""Claiming jobs and running them."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import DatabaseError, connection
from django.db.models import Exists, OuterRef
from django.utils import timezone

from accounts.errors import Refusal
from audit.transactions import exclusive
from integrations.models import Job
from integrations.outbox.outcomes import Later, claimed, finish, requeue_abandoned, settle
from integrations.outbox.registry import HANDLERS, SERVICES, Service
from integrations.outbox.services import state_of
from integrations.outbox.waking import at_work, wake

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)


def work_one(service: Service) -> bool:
    """Runs the service's next job, if it has one that may start."""
    if not _next(service):  # looked for first without keeping any writer waiting
        return False
    with exclusive():
        if not (job := _next(service)):
            return False
        job.state = Job.State.RUNNING
        job.starts += 1
        job.due_at = timezone.now() + LEASE
        job.save(update_fields=["state", "starts", "due_at"])
    if service.slots > 1 and _next(service):
        wake(service.name)
    try:
        with at_work(service.name), _lease_renewed(job):
            HANDLERS[job.kind].work(job)
    except Exception as error:
        if not isinstance(error, Later | Refusal):
            logger.exception("Job %s (%s) crashed", job.pk, job.kind)
        settle(job, error)
    else:
        finish(job)
    return True


def sweep() -> None:
    """Finds the work that no wake-up announced: after a crash, a restart or a long delay."""
    requeue_abandoned()
    for service in SERVICES.values():
        if _next(service):
            wake(service.name)


def _next(service: Service) -> Job | None:
    if service.jobs.filter(state=Job.State.RUNNING).count() >= service.slots:
        return None
    now = timezone.now()
    if (state_of(service).paused_until or now) > now:
        return None
    its_line = service.jobs.filter(key=OuterRef("key"))
    return (
        service.jobs.filter(state=Job.State.WAITING, due_at__lte=now)
        .exclude(Exists(its_line.filter(state=Job.State.RUNNING)))
        .exclude(Exists(its_line.filter(state=Job.State.WAITING, pk__lt=OuterRef("pk"))))
        .order_by("due_at")
        .first()
    )


@contextmanager
def _lease_renewed(job: Job) -> Iterator[None]:
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(LEASE.total_seconds() / 3):
            try:
                with exclusive():
                    claimed(job).update(due_at=timezone.now() + LEASE)
            except DatabaseError:
                logger.exception("The lease of job %s was not renewed", job.pk)
            finally:
                connection.close()

    threading.Thread(target=renew, name="outbox-lease", daemon=True).start()
    try:
        yield
    finally:
        ended.set()
