"""What a developer can ask for: a preview, a release, its withdrawal, or a rollback.

A dangerous request is planned first, so that the same plan is shown and then carried out.
"""

from dataclasses import dataclass

from accounts import access
from accounts.actor import Actor, people_only
from accounts.errors import Conflict, Denied, Invalid
from accounts.models import Module
from approvals import decisions, deploys, review, timeline
from approvals.approvers import require_approvers
from approvals.backends import PRACTICE_MODULE, backend_name_for, backend_named
from approvals.backends.builtin import Builtin
from approvals.cards import subject_of
from approvals.deployed import due_on_site, on_site
from approvals.models import Approval, Release, State, Target
from approvals.models.releases import OPEN, WAITING_FOR_PEOPLE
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


@exclusive()
def preview(by: Actor, module: Module, conversation: Conversation | None) -> tuple[Release, str]:
    """Gives the release, and whom it waits for if it must. Its level is the gate's to check."""
    access.require_owner(by.developer, module)
    backend = backend_named(backend_name_for(module))
    # A remote tip as last seen may lack what was pushed a moment ago, so the worker asks for it.
    tip = backend.known_tip(module.name) if isinstance(backend, Builtin) else Commit("", "")
    release = _open(by, Release.Kind.PREVIEW, State.PREVIEWING, module, tip, conversation)
    return release, deploys.line_up(release, Target.PREVIEW)


def plan(by: Actor, module: Module, commit: Commit | None = None) -> Plan:
    """A release of that commit, or else of the tip of the default branch."""
    _require_releaser(by, module)
    commit = commit or backend_named(backend_name_for(module)).known_tip(module.name)
    live = due_on_site(module, Target.PRODUCTION)
    if live and live.commit == commit.sha:
        where = "已经是" if live.is_over else "正在发布"
        raise Conflict(f"{module.name} 的正式站{where} {commit.sha[:7]} 了，没有新的提交要上线。")
    shown = on_site(module, Target.PREVIEW)
    return Plan(
        module=module,
        commit=commit,
        approvals=require_approvers(module, by.developer),
        previewed=shown is not None and shown.commit == commit.sha,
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
