"""What a developer can ask for: a preview, a release, its withdrawal, or a rollback.

A dangerous request is planned first, so that the same plan is shown and then carried out.
"""

from dataclasses import dataclass

from accounts import access
from accounts.actor import Actor, people_only
from accounts.errors import Conflict, Denied, Invalid, NotFound
from accounts.models import Module
from approvals import decisions, deploys, fetching, review, timeline
from approvals.approvers import require_approvers
from approvals.backends import PRACTICE_MODULE, backend_name_for, backend_named
from approvals.backends.interface import Edition
from approvals.cards import has_preview_moved
from approvals.deployed import due_on_site, on_site
from approvals.models import Approval, Release, State, Target
from approvals.models.releases import OPEN, WAITING_FOR_PEOPLE
from approvals.story import subject_of
from audit.trail import image, record
from audit.transactions import exclusive
from conversations.models import Conversation
from integrations.git import Commit


@dataclass(frozen=True)
class Plan:
    module: Module
    commit: Commit
    approvals: list[Approval]
    previewed: bool
    live: Release | None
    replaces: Release | None


@dataclass(frozen=True)
class Rollback:
    live: Release
    restores: Release


def to_preview(module: Module) -> Commit:
    """Reads the repository, so no lock may be held.

    A remote one as last seen may lack what was pushed a moment ago, so there the worker asks.
    """
    backend = backend_named(backend_name_for(module))
    return backend.known_tip(module.name) if backend.is_local else Commit("", "")


def to_release(by: Actor, module: Module) -> Commit:
    """Likewise. If the folder is just as it is live, that is the live commit."""
    _require_releaser(by, module)
    backend = backend_named(backend_name_for(module))
    if trouble := fetching.trouble():
        raise Conflict(f"拉取不到最新的提交，所以先不上线。{trouble}")
    tip, live = backend.known_tip(module.name), due_on_site(module, Target.PRODUCTION)
    if live and live.output == module.output and backend.is_same(module.name, live.commit, tip.sha):
        return Commit(live.commit, live.subject)
    return tip


@exclusive()
def preview(
    by: Actor, module: Module, tip: Commit, conversation: Conversation | None
) -> tuple[Release, str]:
    """Gives the release, and whom it waits for if it must. Its level is the gate's to check."""
    access.require_owner(by.developer, module)
    release = _open(by, Release.Kind.PREVIEW, State.PREVIEWING, module, tip, conversation)
    return release, deploys.line_up(release, Target.PREVIEW)


def plan(by: Actor, module: Module, commit: Commit) -> Plan:
    _require_releaser(by, module)
    edition = Edition(module.name, commit.sha, module.output)
    live = due_on_site(module, Target.PRODUCTION)
    if live and live.edition == edition:
        where = "已经是" if live.is_over else "正在发布"
        late = not backend_named(live.backend).is_local
        raise Conflict(
            f"{module.name} 的正式站{where} {commit.sha[:7]} 了，之后没有改动，没有新的提交要上线。"
            + ("刚刚才推送的话，过十秒再说一次。" if late else "")
        )
    shown = on_site(module, Target.PREVIEW)
    return Plan(
        module=module,
        commit=commit,
        approvals=require_approvers(module, by.developer),
        previewed=shown is not None and shown.edition == edition,
        live=live,
        replaces=module.releases.unapproved().first(),
    )


@people_only("上线")
@exclusive()
def request(by: Actor, planned: Plan, conversation: Conversation | None) -> tuple[Release, str]:
    module, older = planned.module, planned.replaces
    if older:
        text = f"{by.name}为 {planned.commit.sha[:7]} 提了新的申请，这一个不再继续。"
        timeline.move(timeline.system_for(older), older, State.REPLACED, text)
        if older.requester != by.developer:
            timeline.say(older, text)
    kind = Release.Kind.PRODUCTION
    release = _open(by, kind, State.PREVIEWING, module, planned.commit, conversation)
    for approval in planned.approvals:
        approval.release = release
    Approval.objects.bulk_create(planned.approvals)
    if not planned.previewed:
        return release, deploys.line_up(release, Target.PREVIEW)
    review.begin(by, release, "这个提交已经在预览站上，送天眼审核。")
    return release, ""


def awaiting_confirmation(by: Actor, module: Module) -> Release | None:
    """This person's request, if its commit is the one that the preview site shows."""
    _require_releaser(by, module)
    shown = shown_on_preview(module)
    waiting = module.releases.unapproved().filter(commit=shown.sha).first()
    if waiting and decisions.why_outdated(waiting):
        return None
    if waiting and waiting.state != State.UNCONFIRMED:
        raise Conflict(f"{waiting}已经确认过预览了，现在是「{waiting.get_state_display()}」。")
    if waiting and waiting.requester == by.developer:
        return waiting
    return None


def request_to_confirm(by: Actor, release_id: int) -> Release:
    """The request that a card's button stands for, whatever has been previewed since."""
    release = Release.objects.filter(pk=release_id, kind=Release.Kind.PRODUCTION).first()
    if release is None:
        raise NotFound("没有找到这个上线申请。")
    _require_releaser(by, release.module)
    if release.requester != by.developer:
        raise Denied(f"这是{release.requester.name}的申请，预览要由本人确认。")
    if release.state != State.UNCONFIRMED:
        raise Conflict(f"{release}现在是「{release.standing}」，不用确认预览了。")
    if ending := decisions.why_outdated(release):
        raise Conflict(ending[1])
    if has_preview_moved(release):
        raise Conflict(
            f"预览站已经换成了别的提交，不是 {release.short_commit} 了。请重新申请上线。"
        )
    return release


def shown_on_preview(module: Module) -> Commit:
    shown = due_on_site(module, Target.PREVIEW)
    if shown is None:
        raise Conflict(f"{module.name} 还没有预览。先说「把 {module.name} 部署到预览站」。")
    if shown != on_site(module, Target.PREVIEW):
        raise Conflict(f"{module.name} 的预览还在部署，等它好了、你看过之后再确认。")
    return Commit(shown.commit, shown.subject)


@people_only("确认预览")
@exclusive()
def confirm_preview(by: Actor, release: Release) -> None:
    review.begin(by, release, f"{by.name}确认了预览，送天眼审核。")


@exclusive()
def withdraw(by: Actor, module: Module) -> Release:
    _require_releaser(by, module)
    release = module.releases.filter(kind=Release.Kind.PRODUCTION, state__in=OPEN).first()
    if release is None:
        raise Conflict(f"{module.name} 没有正在等待的上线申请。")
    if release.requester != by.developer and not by.developer.is_manager:
        raise Denied(f"这是{release.requester.name}的申请，只有本人或管理者能撤回。")
    if release.state == State.PUBLISHING:
        raise Conflict(f"{release}已经在发布了，不能打断。结束之后可以说「回滚 {module.name}」。")
    if release.state not in (*WAITING_FOR_PEOPLE, State.AWAITING_CI):
        raise Conflict(f"{release}{release.get_state_display()}，不能打断。等这一步结束再撤回。")
    text = f"{by.name}撤回了申请，没有上线。"
    timeline.move(by, release, State.WITHDRAWN, text)
    if release.requester != by.developer:
        timeline.say(release, text)
    return release


def plan_rollback(by: Actor, module: Module) -> Rollback:
    _require_releaser(by, module)
    live = due_on_site(module, Target.PRODUCTION)
    if live is None:
        raise Conflict(f"{module.name} 还没有上线过，没有可以回滚的版本。")
    restores = live.original.previous
    if restores is None:
        raise Conflict(
            f"{module.name} 现在的 {live.short_commit} 就是最早上线的版本，不能再往回了。"
        )
    return Rollback(live, restores)


@people_only("回滚")
@exclusive()
def roll_back(
    by: Actor, planned: Rollback, conversation: Conversation | None
) -> tuple[Release, str]:
    restores = planned.restores
    commit = Commit(restores.commit, restores.subject)
    kind = Release.Kind.ROLLBACK
    release = _open(by, kind, State.PUBLISHING, restores.module, commit, conversation, restores)
    for waiting in restores.module.releases.unapproved().filter(reviewed=True):
        review.begin_again(waiting, f"{by.name}要回滚 {planned.live.short_commit}")
    return release, deploys.line_up(release, Target.PRODUCTION)


def _require_releaser(by: Actor, module: Module) -> None:
    access.require_write(by.developer, "deploy:production", has_sandbox_form=False)
    access.require_owner(by.developer, module)
    if module.name == PRACTICE_MODULE:
        raise Invalid("练习模块只能部署到预览站，不会上线。")


def _open(
    by: Actor,
    kind: Release.Kind,
    state: State,
    module: Module,
    commit: Commit,
    conversation: Conversation | None,
    restores: Release | None = None,
) -> Release:
    release = Release.objects.create(
        kind=kind,
        state=state,
        module=module,
        folder=module.name,
        output=restores.output if restores else module.output,
        channel=module.channel,
        backend=backend_name_for(module),
        commit=commit.sha,
        subject=subject_of(commit),
        requester=by.developer,
        conversation=conversation,
        sandbox=by.in_sandbox,
        restores=restores,
    )
    after = image(release, ["kind", "folder", "commit", "state"])
    record(by, by.operation or "open_release", f"发起了 {release}", row=release, after=after)
    release.events.create(text=f"{by.name}发起了{kind.label}。")
    return release
