"""Whether a learner is ready for level 2, read from the audit. Only a manager acts on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import or_

from django.db.models import BigIntegerField, Count, Exists, OuterRef, Q
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone

from accounts import people
from accounts.errors import Invalid
from accounts.models import Developer, Level
from audit.models import Entry, Environment, Outcome
from audit.origin import Origin, the_system
from audit.trail import record
from audit.transactions import exclusive
from conversations.notices import tell, tell_managers
from onboarding.levels import level_name
from onboarding.models import Misoperation

DAYS_NEEDED = 7
WRITES_NEEDED = 10


@dataclass(frozen=True)
class Readiness:
    days: int
    writes: int
    misoperations: int

    @property
    def is_ready(self) -> bool:
        return self.days >= DAYS_NEEDED and self.writes >= WRITES_NEEDED and not self.misoperations

    def __str__(self) -> str:
        return (
            f"沙箱 {self.days}/{DAYS_NEEDED} 天，成功写入 {self.writes}/{WRITES_NEEDED} 次，"
            f"误操作 {self.misoperations} 次"
        )


def readiness_of(developers: Iterable[Developer]) -> dict[Developer, Readiness]:
    """For the learners among them, in one query; in none if there are no learners."""
    learners = [each for each in developers if each.level == Level.LEARNER]
    if not learners:
        return {}
    reverts = Entry.objects.alias(undone=Cast(KT("arguments__entry"), BigIntegerField())).filter(
        target=OuterRef("target"),
        operation="revert_operation",
        outcome=Outcome.DONE,
        undone=OuterRef("id"),
    )
    undone_by_another = Exists(reverts.exclude(actor=OuterRef("actor")))
    writes = Q(counted__in=[True], outcome=Outcome.DONE)  # in each term, so that it uses the index
    theirs = (writes & Q(actor=each.number, at__gte=each.practising_since) for each in learners)
    tallies = (
        Entry.objects.filter(reduce(or_, theirs), environment=Environment.PREVIEW)
        .exclude(operation="revert_operation")
        .values("actor")
        .annotate(
            writes=Count("id"),
            mistakes=Count("id", filter=Q(undone_by_another) | Q(misoperation__isnull=False)),
        )
        .order_by()
    )
    counts = {row["actor"]: (row["writes"] - row["mistakes"], row["mistakes"]) for row in tallies}
    now = timezone.now()
    return {
        each: Readiness((now - each.practising_since).days, *counts.get(each.number, (0, 0)))
        for each in learners
    }


def report_the_ready() -> None:
    """Tells the managers once. It runs on a timer, as a day passing can make someone ready."""
    unreported = Developer.objects.people().filter(level=Level.LEARNER, reported_ready=False)
    if not any(each.is_ready for each in readiness_of(unreported.all()).values()):
        return  # the usual case, for which no writer need wait
    with exclusive():
        for learner, readiness in readiness_of(unreported.all()).items():
            if readiness.is_ready:
                _report(learner, readiness)


def _report(learner: Developer, readiness: Readiness) -> None:
    summary = f"{learner}可以升为 {level_name(Level.EXECUTOR)}了：{readiness}"
    people.change(the_system(), learner, "report_ready", summary, reported_ready=True)
    tell_managers(f"{summary}。同意的话，对我说「把{learner.name}升级为执行者」。")


def require_markable(entry: Entry) -> None:
    if not entry.counted:
        raise Invalid(f"{entry}不是成员成功的写入，不能标为误操作。")


@exclusive()
def mark(by: Origin, misoperation: Misoperation) -> None:
    entry, reason = misoperation.entry, misoperation.reason
    require_markable(entry)
    misoperation.save()
    summary = f"把{entry}（{entry.summary[:80]}）标为误操作：{reason}"
    record(by, "mark_misoperation", summary, row=misoperation, after={"entry": entry.pk})
    tell(Developer.objects.get(number=entry.actor), f"{by.name}{summary}")


@exclusive()
def unmark(by: Origin, misoperation: Misoperation) -> None:
    entry, summary = misoperation.entry, f"取消了{misoperation}"
    record(by, "unmark_misoperation", summary, row=misoperation, before={"entry": entry.pk})
    misoperation.delete()
    tell(Developer.objects.get(number=entry.actor), f"{by.name}{summary}。")
