"""Putting a release on a site: in turn, at most once, and followed to its end."""

from datetime import timedelta
from typing import cast

from django.utils import timezone

from accounts.errors import Limited, Refusal, Unavailable
from approvals import story, timeline
from approvals.approvers import approvals_for
from approvals.backends import backend_named, interface
from approvals.backends.interface import Backend, DeployOrder, Progress, Run
from approvals.cards import links_card
from approvals.deployed import UNFINISHED, on_site
from approvals.jobs import OVERDUE_AFTER, RELEASES, ask_for_review, drop_parked, waiting_out_limits
from approvals.models import Approval, Deploy, Release, State, Target
from approvals.models.releases import UNDER_REVIEW
from audit.transactions import exclusive
from conversations.notices import tell
from integrations import outbox

POLL_SECONDS = 5
MOST_TRIES = 5
UNKNOWABLE_AFTER = timedelta(hours=6)  # GitHub ends every job by then
PUBLIC_PREVIEW = "注意：这个预览站不在光湖里（比如 GitHub Pages），是公开的，知道地址的人都能看。"


def line_up(release: Release, target: Target) -> str:
    """Starts the deploy or queues it. If it must wait, says for whom."""
    line = Deploy.objects.filter(module=release.module, target=target, status__in=UNFINISHED)
    ahead = [each.release for each in line.select_related("release__requester")]
    if ahead and target == Target.PRODUCTION:  # so that a rollback can queue behind this one
        _follows(release, ahead[-1])
    deploy = release.deploys.create(module=release.module, target=target)
    if not ahead:
        _begin(deploy)
        return ""
    names = "、".join(f"{each.requester.name}的发布 {each.pk}" for each in ahead)
    text = f"排队中，前面是{names}，轮到了会自动开始。"
    timeline.note(release, text)
    return text


def _begin(deploy: Deploy) -> None:
    deploy.status, deploy.began_at = Deploy.Status.RUNNING, timezone.now()
    deploy.save()
    release = deploy.release
    if deploy.target == Target.PRODUCTION:
        live = on_site(release.module, Target.PRODUCTION)
        _follows(release, live)
        if release.restores and (not live or live.original.previous_id != release.restores_id):
            conclude(
                deploy, Run(Progress.FAILED, "排在前面的发布没有成功，要撤下的版本并没有上线。")
            )
            return
    _enqueue(deploy)


def _follows(release: Release, live: Release | None) -> None:
    _save(release, previous=live.original if live else None)


def _enqueue(deploy: Deploy, delay: float = 0) -> None:
    payload = {"deploy": deploy.pk}
    outbox.enqueue(
        "releases.deploy", f"deploy:{deploy.pk}", payload, label=str(deploy), delay=delay
    )


def _load(deploy_id: int) -> Deploy:
    return Deploy.objects.select_related("release__requester", "release__module").get(pk=deploy_id)


def _keep_following(job: outbox.Job) -> None:
    """The outbox has given up, but a run that may have started must be seen to its end."""
    drop_parked(job)
    deploy = _load(job.payload["deploy"])
    if deploy.tried_at is None:
        conclude(deploy, Run(Progress.FAILED, job.reason))
    elif running_for(deploy) > UNKNOWABLE_AFTER:
        conclude(deploy, None)
    else:
        _enqueue(deploy, delay=60)


@outbox.handler("releases.deploy", RELEASES, attempts=20, parked=_keep_following)
@waiting_out_limits()
def carry_out(job: outbox.Job) -> None:
    deploy = _load(job.payload["deploy"])
    if deploy.status != Deploy.Status.RUNNING:
        return
    backend = backend_named(deploy.release.backend)
    run = backend.look(order_of(deploy)) if deploy.tried_at else Run(Progress.ABSENT)
    if run.progress == Progress.ABSENT and _never_started(deploy, backend):
        run = _start(deploy, backend) or backend.look(order_of(deploy))
    if run.url and not deploy.url:
        _link(deploy, run.url)
    if run.progress in (Progress.SUCCEEDED, Progress.FAILED, Progress.UNKNOWN):
        conclude(deploy, run)
    elif run.progress == Progress.ABSENT and _is_lost(deploy):
        conclude(deploy, None)
    else:
        raise outbox.Later(POLL_SECONDS)


def _never_started(deploy: Deploy, backend: Backend) -> bool:
    if deploy.tried_at is None:
        return True
    return not deploy.started and timezone.now() - deploy.tried_at >= backend.listing_delay


def _is_lost(deploy: Deploy) -> bool:
    return deploy.tried_at is not None and timezone.now() - deploy.tried_at > OVERDUE_AFTER


def _start(deploy: Deploy, backend: Backend) -> Run | None:
    """Gives a failed run if it is certain that nothing started and nothing will."""
    if deploy.tries >= MOST_TRIES:
        return Run(Progress.FAILED, f"试了 {MOST_TRIES} 次都没能启动。")
    try:
        if not deploy.release.commit:
            tip = backend.tip(deploy.release.folder)
            _save(deploy.release, commit=tip.sha, subject=story.subject_of(tip))
        if deploy.target == Target.PREVIEW:
            _save(deploy.release, **story.read(deploy.release))
        _save(deploy, tried_at=timezone.now(), tries=deploy.tries + 1)
        run = backend.start(order_of(deploy))
    except (outbox.NotSent, Limited) as error:
        if running_for(deploy) > OVERDUE_AFTER:
            return Run(Progress.FAILED, f"一直没能启动：{error}")
        if deploy.tried_at:
            _save(deploy, tried_at=None, tries=deploy.tries - 1)
        raise
    except Unavailable:
        raise
    except Refusal as refusal:
        return Run(Progress.FAILED, str(refusal))
    _save(deploy, started=True, run=run)
    return None


@exclusive()
def _save(row: Deploy | Release, **values: object) -> None:
    for field, value in values.items():
        setattr(row, field, value)
    row.save(update_fields=list(values))


@exclusive()
def _link(deploy: Deploy, url: str) -> None:
    _save(deploy, url=url, started=True)
    timeline.note(timeline.fresh(deploy.release_id), "部署任务已经启动。")


def running_for(deploy: Deploy) -> timedelta:
    return timezone.now() - (deploy.began_at or timezone.now())


def order_of(deploy: Deploy) -> DeployOrder:
    release = deploy.release
    approvals = release.original.approvals.filter(decision=Approval.Decision.APPROVED)
    return DeployOrder(
        id=deploy.key.hex,
        module=release.folder,
        commit=release.commit,
        target=cast(interface.Target, deploy.target),
        release=release.pk,
        requester=release.requester.number,
        approved_by=tuple(approvals.values_list("approver__number", flat=True)),
        output=release.output,
        run=deploy.run,
    )


@exclusive()
def conclude(deploy: Deploy, run: Run | None) -> None:
    """Records how a deploy ended (None: nobody can tell), and lets the next one begin."""
    deploy = _load(deploy.pk)
    if deploy.status != Deploy.Status.RUNNING:
        return
    succeeded = run is not None and run.progress == Progress.SUCCEEDED
    displaced = on_site(deploy.release.module, Target.PRODUCTION)
    _save(deploy, status=Deploy.Status.SUCCEEDED if succeeded else Deploy.Status.FAILED)
    release, site = deploy.release, deploy.get_target_display()
    if release.is_over:  # a newer request replaced it while its preview ran
        timeline.redraw(release)
    elif run is None:
        text = f"一直查不到这次部署的结果，不再等了。请到{site}上核实现在是哪一版。"
        timeline.end(release, State.FAILED, text)
    elif run.progress == Progress.UNKNOWN:
        text = f"{run.detail}，不知道{site}换没换。请到{site}上核实现在是哪一版。"
        timeline.end(release, State.FAILED, text)
    elif not succeeded:
        why = run.detail.rstrip("。")
        timeline.end(release, State.FAILED, f"没有部署成功：{why}。{site}还是原来的版本。")
    elif deploy.target == Target.PRODUCTION:
        _published(release, displaced, run.detail)
    else:
        _previewed(release, run.detail)

    waiting = Deploy.objects.filter(module=deploy.module_id, target=deploy.target)
    if following := waiting.filter(status=Deploy.Status.QUEUED).first():
        timeline.note(following.release, "轮到了，开始部署。")
        _begin(following)
    elif deploy.target == Target.PRODUCTION:  # a review waits until it knows what is live
        for other in release.module.releases.filter(state__in=UNDER_REVIEW):
            ask_for_review(other)


def _previewed(release: Release, detail: str) -> None:
    text = f"预览部署完成，{release.short_commit} 已经在预览站上了。{detail}"
    if not backend_named(release.backend).keeps_previews:
        text += PUBLIC_PREVIEW
    if release.kind == Release.Kind.PREVIEW:
        timeline.end(release, State.PREVIEWED, text)
    else:
        timeline.move(timeline.system_for(release), release, State.UNCONFIRMED, text)
        timeline.say(release, f"{text}看过之后说「预览没问题」，我就送天眼审核。")
    for other in release.module.releases.unapproved().exclude(pk=release.pk):
        timeline.redraw(other)  # its preview may have moved on


def _published(release: Release, displaced: Release | None, detail: str) -> None:
    if release.restores:
        text = f"回滚完成，正式站已经回到 {release.short_commit}。{detail}"
    else:
        tickets = story.hand_over_tickets(release)
        text = f"部署完成，{release.short_commit} 已经上线正式站。{detail}{tickets}"
    timeline.end(release, State.PUBLISHED, text)
    if displaced:
        _save(displaced, replaced_by=release)
        how = f"{release.requester.name}回滚了这一版，" if release.restores else ""
        timeline.note(displaced, f"{how}正式站换成了 {release.short_commit}（发布 {release.pk}）。")
    if release.restores:
        _tell_of_rollback(release, displaced, text)


def _tell_of_rollback(release: Release, displaced: Release | None, text: str) -> None:
    concerned = {each.approver for each in approvals_for(release.module, release.requester)}
    concerned.update(release.module.owners.all(), [displaced.requester] if displaced else [])
    news = f"{release.requester.name}把 {release.folder} 回滚了。{text}"
    for person in concerned - {release.requester}:
        if person.is_active:
            tell(person, news, links_card(release), link=release.get_absolute_url())
