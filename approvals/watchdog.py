"""Looks after releases that take too long, and requests that nobody answers."""

from datetime import datetime, timedelta

from django.utils import timezone

from accounts.errors import Refusal
from approvals import decisions, deploys, review, timeline
from approvals.backends import backend_named
from approvals.backends.interface import Progress
from approvals.deployed import is_switching, live_edition
from approvals.jobs import OVERDUE_AFTER, WARN_AFTER
from approvals.models import Deploy, Release, State
from approvals.models.releases import UNDER_REVIEW
from audit.trail import record
from audit.transactions import exclusive

REMIND_AFTER = timedelta(hours=24)
WARNED, LOOKED_INTO = 1, 2


def patrol() -> None:
    if Release.objects.unapproved().exists():
        decisions.end_outdated()
        _remind()
        _review_if_stale()
    running = Deploy.objects.filter(status=Deploy.Status.RUNNING).select_related("release")
    for deploy in running:
        _watch(deploy.release, deploy.began_at or timezone.now(), deploy)
    for release in Release.objects.filter(state__in=UNDER_REVIEW):
        _watch(release, release.since)


@exclusive()
def _remind() -> None:
    silent = Release.objects.filter(
        state=State.AWAITING_APPROVAL, alerts=0, since__lte=timezone.now() - REMIND_AFTER
    )
    for release in silent:
        _raise_alert(release, WARNED, "一天没有答复，提醒了授权人。")
        decisions.send_cards(release, "提醒一下：")


@exclusive()
def _review_if_stale() -> None:
    """A rollback sees to this itself, but an upgrade may find a request that has waited one out."""
    for release in Release.objects.unapproved().filter(reviewed=True).exclude(base=""):
        if release.base != live_edition(release.module).commit:
            review.begin_again(release, "正式站换过版本")


def _watch(release: Release, began: datetime, deploy: Deploy | None = None) -> None:
    taken = timezone.now() - began
    if taken >= OVERDUE_AFTER and release.alerts < LOOKED_INTO:
        if truth := _find_out(deploy) if deploy else _holding_up_review(release):
            _warn(release, LOOKED_INTO, f"超过 15 分钟了，我去查了一下：{truth}")
    elif taken >= WARN_AFTER and release.alerts < WARNED:
        _warn(release, WARNED, "这一步已经 10 分钟了，比平时慢。我盯着，到 15 分钟会去查清楚。")


def _find_out(deploy: Deploy) -> str:
    """Ends the deploy if it has in fact ended, and otherwise says how it stands."""
    if deploy.tried_at is None:
        return "部署还没能启动，站点没有变。"
    try:
        run = backend_named(deploy.release.backend).look(deploys.order_of(deploy))
    except Refusal as refusal:
        return f"现在查不到结果，不知道有没有部署上去。{refusal}我会接着查。"
    if run.progress == Progress.RUNNING:
        return "部署还在进行，没有结束。有结果我会告诉你。"
    if run.progress == Progress.ABSENT:
        return "找不到这次部署的运行记录，看来它没有真正启动。"
    deploys.conclude(deploy, run)
    return ""


def _holding_up_review(release: Release) -> str:
    if release.state == State.AWAITING_CI:
        return "这个提交的 CI 还没有跑完。天眼最多等 2 小时，你也可以先撤回申请。"
    if is_switching(release.module):
        return "前面还有一次发布没有结束，天眼要等正式站定下来再比较。"
    return "天眼还没有检查完，所以还没有送去授权。"


@exclusive()
def _warn(release: Release, alerts: int, text: str) -> None:
    current = timeline.fresh(release.pk)
    if current.state == release.state and current.alerts < alerts:
        _raise_alert(current, alerts, text)
        timeline.say(current, text)


def _raise_alert(release: Release, alerts: int, text: str) -> None:
    release.alerts = alerts
    release.save(update_fields=["alerts"])
    record(timeline.system_for(release), "watch_release", f"{release}：{text}", row=release)
    timeline.note(release, text)
