"""What becomes of a job when an attempt ends."""

import random
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.errors import Denied, Limited, Refusal, Unavailable
from audit.masking import mask
from audit.models import Entry, Outcome
from audit.origin import the_system
from audit.self_repair import SelfRepair, record_repair
from audit.trail import record, target_of
from audit.transactions import exclusive
from integrations.models import Job
from integrations.outbox.registry import HANDLERS, SERVICES
from integrations.outbox.services import note, pause
from integrations.outbox.waking import wake

LONGEST_BACK_OFF = 300  # seconds
CRASHES_ALLOWED = 5


class Later(Exception):
    """Nothing is wrong, but the job must run again after so many seconds."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class NotSent(Unavailable):
    """It may work next time, and this time the service certainly saved nothing."""


def claimed(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as this attempt holds it."""
    return Job.objects.filter(pk=job.pk, starts=job.starts, state=Job.State.RUNNING)


@exclusive()
def finish(job: Job) -> None:
    """A handler may call this in its last transaction, to commit its rows and "done" together."""
    if claimed(job).delete()[0]:
        note(job.service, succeeded_at=timezone.now(), failures_in_a_row=0, trouble="", denial="")


@exclusive()
def settle(job: Job, error: Exception) -> None:
    if not claimed(job).exists():
        return
    match error:
        case Later():
            _put_off(job, error.seconds)
        case Limited():
            pause(SERVICES[job.service], error.retry_after, mask(str(error)))
            note(job.service, limited_at=timezone.now())
            job.reason = mask(str(error))
            _put_off(job, error.retry_after)
        case Unavailable():
            note(
                job.service, failures_in_a_row=F("failures_in_a_row") + 1, trouble=mask(str(error))
            )
            if not isinstance(error, NotSent):
                job.in_doubt_since = timezone.now()
            _fail(job, str(error), HANDLERS[job.kind].attempts)
        case Denied():  # it is our account that is refused, and so every job like this one
            note(job.service, denial=mask(str(error)))
            _fail(job, str(error), attempts=1)
        case Refusal():
            _fail(job, str(error), attempts=1)
        case _:
            # Its text stays in the log: a library's error may quote an address that is a secret.
            _crash(job, f"程序出错了（{type(error).__name__}），详情在服务器日志里。")


def requeue_abandoned(*, all_running: bool = False) -> int:
    """Takes back the jobs whose worker died; `all_running` when no worker can be alive."""
    abandoned = Job.objects.filter(service__in=SERVICES, state=Job.State.RUNNING)
    if not all_running:
        abandoned = abandoned.filter(due_at__lt=timezone.now())
    if not abandoned.exists():
        return 0
    with exclusive():
        jobs = list(abandoned)
        reason = "处理它的进程中途停止了。"
        for done, job in enumerate(jobs):
            summary, left = f"后台任务中途停止，重新排队：{job}", len(jobs) - done
            record_repair(
                SelfRepair.REQUEUE_JOB, summary, reason=reason, before=left, after=left - 1, row=job
            )
            _crash(job, reason)
    return len(jobs)


def _crash(job: Job, reason: str) -> None:
    job.in_doubt_since = timezone.now()
    job.crashes += 1
    _fail(job, reason, attempts=1 if job.crashes >= CRASHES_ALLOWED else None)


def _fail(job: Job, reason: str, attempts: int | None) -> None:
    job.failures += 1
    job.reason = mask(reason)
    if attempts and job.failures >= attempts:
        _park(job)
    else:
        wait = min(2 ** min(job.failures - 1, 10), LONGEST_BACK_OFF)
        _put_off(job, wait * random.uniform(0.75, 1))


def _put_off(job: Job, seconds: float) -> None:
    job.state = Job.State.WAITING
    job.due_at = timezone.now() + timedelta(seconds=seconds)
    job.save()
    wake(job.service, after=seconds)


def _park(job: Job) -> None:
    # Work that is revived every minute would otherwise fill the audit with one complaint.
    summary = f"搁置了后台任务：{job}。{job.reason}"
    if not Entry.objects.filter(target=target_of(job), summary=mask(summary)).exists():
        record(the_system(), "park_job", summary, row=job, outcome=Outcome.FAILED)
    job.state = Job.State.PARKED
    job.save()
    if (handler := HANDLERS.get(job.kind)) and handler.parked:
        handler.parked(job)
