"""Releases that are held up. Their watchdog tells those involved; this tells the managers."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from approvals.jobs import OVERDUE_AFTER
from approvals.models import Release, State
from approvals.models.releases import UNDER_REVIEW
from approvals.watchdog import REMIND_AFTER
from autonomy.watching.vital import Vital
from autonomy.wording import span
from integrations.checkup import Finding, fault, fine

RELEASES = Vital("stuck_releases", "发布", patience=timedelta(hours=1))
APPROVALS = Vital("approvals", "授权", patience=timedelta(days=1))
NAMED = 5


def under_way() -> QuerySet[Release]:
    moving = (State.PREVIEWING, *UNDER_REVIEW, State.PUBLISHING)
    return Release.objects.filter(sandbox=False, state__in=moving)


def stuck() -> QuerySet[Release]:
    return under_way().filter(since__lte=timezone.now() - OVERDUE_AFTER)


def awaiting_approval() -> QuerySet[Release]:
    return Release.objects.filter(sandbox=False, state=State.AWAITING_APPROVAL)


def observe_releases() -> Finding:
    if held_up := _named(stuck()):
        return fault(held_up)
    count = under_way().count()
    return fine(f"{count} 个正在进行，没有卡住的。" if count else "没有卡住的。")


def observe_approvals() -> Finding:
    if unanswered := _named(awaiting_approval().filter(since__lte=timezone.now() - REMIND_AFTER)):
        return fault(f"{unanswered}满 72 小时申请会过期。")
    count = awaiting_approval().count()
    return fine(f"{count} 个申请在等授权，都不到一天。" if count else "没有在等的申请。")


def _named(releases: QuerySet[Release]) -> str:
    listed = [
        f"{release}停在「{release.get_state_display()}」{span(release.since)}了。"
        for release in releases.order_by("since")[:NAMED]
    ]
    more = releases.count() - NAMED if len(listed) == NAMED else 0
    return "".join(listed) + (f"另外还有 {more} 个。" if more else "")
