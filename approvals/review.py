"""The step in which 天眼 reviews a release, and managers' waivers of what it found."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from accounts import access
from accounts.actor import Actor, people_only
from accounts.errors import Conflict, Invalid
from accounts.models import Developer, Module
from approvals import decisions, story, timeline
from approvals.backends import backend_named
from approvals.backends.interface import Progress
from approvals.cards import release_card
from approvals.deployed import is_switching, live_edition
from approvals.jobs import (
    RELEASES,
    ask_for_review,
    drop_parked,
    heavy,
    in_batches,
    waiting_out_limits,
)
from approvals.models import Change, Finding, ProtectedPath, Release, State, Version
from approvals.models.releases import UNDER_REVIEW
from approvals.sites import origins
from approvals.tianyan.report import Report, Surroundings, examine, unfinished
from audit.masking import mask
from audit.origin import Origin
from audit.trail import record
from audit.transactions import exclusive
from conversations.notices import tell
from integrations import outbox

CI_POLL_SECONDS = 15
LONGEST_CI = timedelta(hours=2)
SPOKEN_FINDINGS = 3
WAIVED = "天眼发现的问题都已由管理者豁免"


def begin(by: Origin, release: Release, text: str) -> None:
    timeline.move(by, release, State.REVIEWING, text)
    ask_for_review(release)


def begin_again(release: Release, why: str) -> None:
    """Its changes were shown against a site that is no longer live, so no click on it counts."""
    text = f"{why}，这个申请要重新审核：它可能把撤下的改动又带回去，请再看一遍改了什么。"
    release.reviewed = False
    clicked = list(release.approvals.exclude(decision="").select_related("approver"))
    release.approvals.update(decision="", reason="", decided_at=None)
    begin(timeline.system_for(release), release, text)
    timeline.say(release, text)
    for approval in clicked:
        news = f"{release}：{text}你之前点的授权不再算数。"
        tell(approval.approver, news, link=release.get_absolute_url())


def _could_not_run(job: outbox.Job) -> None:
    drop_parked(job)
    _conclude(job.payload["release"], unfinished(job.reason))


@outbox.handler("releases.review", RELEASES, attempts=10, parked=_could_not_run)
@waiting_out_limits()
def review(job: outbox.Job) -> None:
    release = timeline.fresh(job.payload["release"])
    if release.state not in UNDER_REVIEW or is_switching(release.module):
        return  # the end of that deploy asks again
    backend = backend_named(release.backend)
    ci = backend.ci(release.commit)
    may_yet_start = timezone.now() < release.created_at + backend.listing_delay
    progress = ci.progress if ci else None
    if progress == Progress.RUNNING or (progress == Progress.ABSENT and may_yet_start):
        if timezone.now() > release.since + LONGEST_CI:
            _conclude(release.pk, unfinished("等了 2 小时，这个提交的 CI 还没有跑完。"))
            return
        _await_ci(release.pk)
        raise outbox.Later(CI_POLL_SECONDS)
    around = surroundings()
    live, told = around.live[release.module.name], story.read(release)
    report = heavy(examine, backend, release.edition, around, ci, what="天眼审核")
    tip = backend.known_tip(release.folder).sha
    has_newer = not backend.is_same(release.folder, release.commit, tip)
    _store_changes(release, report.changes)
    with exclusive():
        if not is_switching(release.module) and live_edition(release.module) == live:
            _conclude(release.pk, report, newer=tip if has_newer else "", **told)


def surroundings() -> Surroundings:
    return Surroundings(
        live={module.name: live_edition(module) for module in Module.objects.all()},
        protected=list(ProtectedPath.objects.all()),
        has_origin=bool(origins.domain()),
    )


def _store_changes(release: Release, changes: list[Change]) -> None:
    """Ahead of the verdict, before which nobody is shown them: there may be thousands."""
    for stale in in_batches(list(release.changes.values_list("pk", flat=True))):
        with exclusive():
            Change.objects.filter(pk__in=stale).delete()
    for change in changes:
        change.release = release
    for batch in in_batches(changes):
        with exclusive():
            Change.objects.bulk_create(batch)


@exclusive()
def _await_ci(release_id: int) -> None:
    release = timeline.fresh(release_id)
    if release.state == State.REVIEWING:
        text = "这个提交的 CI 还没有结果，天眼等它跑完。"
        timeline.move(timeline.system_for(release), release, State.AWAITING_CI, text)


@exclusive()
def _conclude(release_id: int, report: Report, newer: str = "", **told: Any) -> None:
    release = timeline.fresh(release_id)
    if release.state not in UNDER_REVIEW:
        return
    if report.is_same:
        timeline.end(release, State.UNCHANGED, "它的文件和正式站上的完全一样，就不打扰授权人了。")
        return
    for field, value in (told | {"base": report.base, "pages": report.pages}).items():
        setattr(release, field, value)
    release.reviewed = True
    _store_findings(release, report.findings)
    if newer:
        release.events.create(text=f"默认分支上已经有更新的提交 {newer[:7]}，它不在这次发布里。")
    if all(finding.waiver for finding in report.findings):
        _pass(release, WAIVED if report.findings else "天眼审核通过")
        return
    text = f"天眼发现了 {len(report.findings)} 个问题，没有送去授权。"
    timeline.move(timeline.system_for(release), release, State.BLOCKED, text)
    first = (f"· {each}{each.fix}" for each in report.findings[:SPOKEN_FINDINGS])
    way_on = f"改好并提交之后，再说「上线 {release.folder}」。拦错了的话，可以说「请管理者豁免」。"
    timeline.say(release, "\n".join([text, *first, way_on]))


def _store_findings(release: Release, findings: list[Finding]) -> None:
    """What was waived stays so when a second review finds it again."""
    waived = {str(each): each for each in release.findings.exclude(waiver="")}
    release.findings.all().delete()
    for finding in findings:
        finding.release = release
        if earlier := waived.get(str(finding)):
            finding.waiver, finding.waived_by_id = earlier.waiver, earlier.waived_by_id
    Finding.objects.bulk_create(findings)


def _pass(release: Release, verdict: str) -> None:
    Version.objects.filter(**release.edition._asdict()).update(withheld=[])
    decisions.ask(release, verdict)


def alike(finding: Finding) -> QuerySet[Finding]:
    """The finding and those with the same cause, as far as they are still to be waived."""
    same = {"cause": finding.cause} if finding.cause else {"pk": finding.pk}
    return Finding.objects.filter(release=finding.release_id, waivable=True, waiver="", **same)


def ask_for_waivers(by: Actor, release: Release, opening: str) -> list[Developer]:
    """Sends the other managers a blocked release's card, with its link, and says who they are."""
    if release.findings.filter(waivable=False).exists():
        raise Conflict(f"天眼没能检查完 {release}，这不能豁免。解决之后请重新申请。")
    managers = list(Developer.objects.managers().exclude(pk=by.developer.pk))
    if not managers:
        raise Conflict(f"管理者只有你自己。打开发布 {release.pk} 的详情页，就可以豁免。")
    card = release_card(release) | {"may_waive": True}
    link = release.get_absolute_url()
    for manager in managers:
        tell(manager, f"{opening}{release}被天眼拦下了，请看看能不能豁免。", card, link=link)
    return managers


def require_waivable(finding: Finding) -> None:
    release = timeline.fresh(finding.release_id)
    if release.state != State.BLOCKED:
        raise Conflict(f"{release}现在是「{release.standing}」，不需要豁免。")
    if not finding.waivable:
        raise Conflict("没能检查完的项目不能豁免，请重新申请上线。")
    if release.findings.get(pk=finding.pk).waiver:
        raise Conflict("这一项已经豁免过了。")


@people_only("豁免天眼的发现")
@exclusive()
def waive(by: Actor, finding: Finding, reason: str, *, alone: bool = False) -> None:
    """Those that are like it go with it, unless it is to go `alone`."""
    access.require(by.developer, "permission:manage")
    require_waivable(finding)
    if not (reason := mask(reason.strip())):
        raise Invalid("请写下豁免的理由，授权人会看到它。")
    waived = list(alike(finding).filter(pk=finding.pk) if alone else alike(finding))
    Finding.objects.filter(pk__in=[each.pk for each in waived]).update(
        waiver=reason, waived_by=by.developer
    )
    release = timeline.fresh(finding.release_id)
    what = f"同类的 {len(waived)} 项，比如 {finding}" if waived[1:] else f"一项：{finding}"
    after = {"waiver": reason, "places": [each.place for each in waived]}
    record(by, "waive_finding", f"豁免了 {release}的{what}", row=finding, after=after)
    timeline.note(release, f"{by.name}豁免了{what}理由：{reason}")
    if not release.findings.filter(waiver="").exists():
        _pass(release, WAIVED)
