from dataclasses import replace

from django.urls import reverse
from pydantic import Field

from accounts import access
from accounts.errors import Conflict
from accounts.models import Module
from approvals import deploys, releases, story
from approvals.approvers import names_of
from approvals.backends import backend_named
from approvals.cards import approval_card, release_card, release_data
from approvals.deployed import on_site
from approvals.models import Release, State, Target
from conversations.messages import Card
from integrations.git import Commit
from intents.arguments import Arguments, Missing, ModuleName, Number, Span
from intents.listing import Paged, badge, counted, link, page_of, table
from intents.registry import Call, Preview, Result, operation
from understanding.types import Focus

SPOKEN_COMMITS = 3


class OneModule(Arguments):
    module: ModuleName = Field(title="模块", description="是哪个模块？")


class MaybeModule(Arguments):
    module: ModuleName | None = Field(None, title="模块")


class PreviewSeen(MaybeModule):
    release: Number | None = Field(None, title="发布编号")


class DeploymentQuery(Paged):
    module: ModuleName | None = Field(None, title="模块")
    period: Span | None = Field(None, title="时间段")


def _about(release: Release, reply: str) -> Result:
    return Result(reply, release_data(release), release_card(release), Focus(module=release.folder))


def _version(release: Release | None) -> str:
    return f"{release.short_commit} {release.subject}" if release else "还没有上线过"


def _require_owner(by: Call, args: OneModule) -> None:
    access.require_owner(by.developer, args.module)


@operation(
    "部署到预览站",
    permission="deploy:preview",
    writes=True,
    route=("POST", "api/deploy/preview"),
    guard=_require_owner,
    prepare=lambda by, args: releases.to_preview(args.module),
    examples=["把 status-board 推到测试站", "上预览", "部署一下"],
)
def deploy_to_preview(by: Call, args: OneModule) -> Result:
    """把一个模块的最新提交部署到预览站。"""
    release, queued = releases.preview(by, args.module, by.prepared, by.conversation)
    started = f"开始把 {release.folder} 部署到预览站，好了我告诉你。"
    caution = "" if backend_named(release.backend).keeps_previews else deploys.PUBLIC_PREVIEW
    return _about(release, (f"{release.folder} 的预览{queued}" if queued else started) + caution)


def _plan(by: Call, module: Module, commit: Commit) -> releases.Plan:
    """A directive's step confirms no preview, so its release always waits for a person's look."""
    plan = releases.plan(by, module, commit)
    return replace(plan, previewed=False) if by.mandate else plan


def _show(plan: releases.Plan) -> Preview:
    name, approvers = plan.module.name, names_of(plan.approvals)
    first = "它已经在预览站上，确认就表示预览没问题。" if plan.previewed else "我先部署预览给你看。"
    facts = {
        "模块": name,
        "要上线的提交": f"{plan.commit.sha[:7]} {story.subject_of(plan.commit)}",
        "正式站现在": _version(plan.live),
        "授权人": approvers,
    }
    if plan.replaces:
        facts["将取代"] = f"{plan.replaces.requester.name}的发布 {plan.replaces.pk}"
    question = (
        f"将申请把 {name} 的 {plan.commit.sha[:7]} 发布到正式站。"
        f"{first}天眼审核通过、{approvers}授权之后才会发布。"
    )
    unseen = {
        "commit": [plan.commit.sha, plan.commit.subject],
        "output": plan.module.output,
        "approvers": [each.approver.number for each in plan.approvals],
    }
    return Preview(question, facts, unseen, module=name)


def _request(by: Call, module: Module) -> Result:
    """Releases the commit that was confirmed: the branch may have moved even since the check."""
    assert by.confirmed
    plan = _plan(by, module, Commit(*by.confirmed.unseen["commit"]))
    release, queued = releases.request(by, plan, by.conversation)
    step = "天眼正在审核" if plan.previewed else "先部署到预览站"
    return _about(release, f"收到 {release}申请，{step}，每一步我都会告诉你。{queued}")


@operation(
    "申请上线",
    permission="deploy:production",
    writes=True,
    sandbox_form=False,
    route=("POST", "api/deploy/production"),
    guard=_require_owner,
    prepare=lambda by, args: releases.to_release(by, args.module),
    confirm=lambda by, args: _show(_plan(by, args.module, by.prepared)),
    examples=["上线 status-board", "部署到正式站"],
)
def deploy_to_production(by: Call, args: OneModule) -> Result:
    """申请把一个模块发布到正式站：先预览，再经天眼审核和授权人授权。"""
    return _request(by, args.module)


def _only(modules: set[Module], none: str) -> Module:
    if not modules:
        raise Conflict(none)
    if len(modules) > 1:
        names = "、".join(sorted(module.name for module in modules))
        raise Missing("module", f"缺少模块（module），可能是 {names}。", f"是哪个模块：{names}？")
    return modules.pop()


def _previewed_module(by: Call, args: MaybeModule) -> Module:
    if args.module:
        return args.module
    mine = by.developer.releases.select_related("module")
    unconfirmed = {each.module for each in mine.filter(state=State.UNCONFIRMED)}
    latest = {each.module for each in mine.exclude(kind=Release.Kind.ROLLBACK)[:1]}
    return _only(unconfirmed or latest, none="你还没有部署过预览。先说「部署到预览站」。")


def _request_meant(by: Call, args: PreviewSeen) -> Release | None:
    """None for a plain preview, of which no release has been asked yet."""
    if args.release is None:
        return releases.awaiting_confirmation(by, _previewed_module(by, args))
    release = releases.request_to_confirm(by, args.release)
    if args.module not in (None, release.module):
        raise Conflict(f"发布 {release.pk} 是 {release.folder} 的，不是 {args.module} 的。")
    return release


def _show_if_plain(by: Call, args: PreviewSeen) -> Preview | None:
    if _request_meant(by, args):
        return None
    module = _previewed_module(by, args)
    return _show(releases.plan(by, module, releases.shown_on_preview(module)))


@operation(
    "确认预览",
    permission="deploy:production",
    writes=True,
    sandbox_form=False,
    confirm=_show_if_plain,
    examples=["预览没问题，送天眼审核"],
)
def confirm_preview(by: Call, args: PreviewSeen) -> Result:
    """确认预览站上的这一版没有问题，送天眼审核。"""
    release = _request_meant(by, args)
    if release is None:
        return _request(by, _previewed_module(by, args))
    releases.confirm_preview(by, release)
    return _about(release, f"好，{release}送天眼审核了，有结果我告诉你。")


@operation(
    "撤回上线申请",
    permission="deploy:production",
    writes=True,
    sandbox_form=False,
    examples=["撤回 status-board 的上线申请"],
)
def withdraw_release(by: Call, args: MaybeModule) -> Result:
    """撤回一个还没有发布的上线申请。"""
    mine = {each.module for each in by.developer.releases.unapproved().select_related("module")}
    release = releases.withdraw(by, args.module or _only(mine, none="你没有正在等待的上线申请。"))
    return _about(release, f"{release}撤回了，正式站没有变。")


def _show_rollback(by: Call, args: OneModule) -> Preview:
    plan, name = releases.plan_rollback(by, args.module), args.module.name
    return Preview(
        f"将把 {name} 的正式站从 {plan.live.short_commit} 回滚到 {plan.restores.short_commit}。"
        "那一版当时已经授权过，所以确认后就发布，并通知授权人和负责人。"
        "回滚一次只退一步；要更早的版本，等这次完成后再说一次回滚。",
        {"模块": name, "撤下": _version(plan.live), "恢复": _version(plan.restores)},
        unseen=[plan.live.pk, plan.restores.pk],
        module=name,
    )


@operation(
    "回滚",
    permission="deploy:production",
    writes=True,
    sandbox_form=False,
    guard=_require_owner,
    confirm=_show_rollback,
    examples=["把 status-board 回滚到上一版"],
)
def rollback_deployment(by: Call, args: OneModule) -> Result:
    """把一个模块的正式站恢复成上一个上线的版本。"""
    plan = releases.plan_rollback(by, args.module)
    release, queued = releases.roll_back(by, plan, by.conversation)
    started = f"开始把 {release.folder} 回滚到 {release.short_commit}，好了我告诉你。"
    return _about(release, f"{release.folder} 的回滚{queued}" if queued else started)


def _table(shown: list[Release]) -> Card | None:
    return table(
        ["发布", "状态", "提交", "申请人", "时间"],
        (
            [
                link(each.title, each.get_absolute_url()),
                badge(each.standing),
                _version(each),
                each.requester.name,
                each.created_at,
            ]
            for each in shown
        ),
        more=reverse("releases"),
    )


def _what_it_brings(release: Release) -> str:
    if not release.commits:
        return ""
    subjects = "；".join(commit["subject"] for commit in release.commits[:SPOKEN_COMMITS])
    count = len(release.commits)
    more = f"……（{'至少' if count == story.MOST_COMMITS else '共'} {count} 个提交）"
    return f"这次改了：{subjects}{more if count > SPOKEN_COMMITS else ''}。"


@operation(
    "查部署",
    permission="repo:read",
    examples=["status-board 部署到哪一步了", "上线了吗", "这次改了啥"],
)
def query_deployments(by: Call, args: DeploymentQuery) -> Result:
    """查看最近的部署走到了哪一步、改了什么，以及一个模块的正式站是哪一版。"""
    found = Release.objects.seen_by(by.developer)
    module = args.module
    found = found.filter(module=module) if module else found
    if args.period:
        found = found.filter(args.period.covers("created_at"))
    shown, data = page_of(found, args.page, args.page_size, release_data)
    if args.period:
        reply = counted(data, "次部署", none="没有部署。")
        return Result(f"{module or ''} {args.period.spelled}{reply}".strip(), data, _table(shown))
    if module is None:
        reply = counted(data, "次部署", none="还没有部署过。")
        latest = found.filter(requester=by.developer).first() or found.first()
        if latest and latest.commits:
            reply += f"{latest}{latest.standing}，{_what_it_brings(latest)}"
        return Result(reply, data, _table(shown))
    live = on_site(module, Target.PRODUCTION)
    data["live"] = live and release_data(live)
    reply = (
        f"{module.name} 的正式站现在是 {_version(live)}。"
        if live
        else f"{module.name} 还没有上线过。"
    )
    current = found.unapproved().first() or found.first()
    if current is None:
        return Result(reply, data, focus=Focus(module=module.name))
    reply += f"发布 {current.pk}（{current.get_kind_display()}）：{current.standing}。"
    reply += _what_it_brings(current)
    return Result(reply, data, release_card(current), Focus(module=module.name))


@operation("等我授权", examples=["有什么等我授权"])
def query_approvals(by: Call, args: Paged) -> Result:
    """查看等我授权的上线申请。授权要本人点按钮。"""
    waiting = Release.objects.seen_by(by.developer).waiting_for(by.developer)
    shown, data = page_of(waiting, args.page, args.page_size, release_data)
    if not shown:
        return Result("现在没有等你授权的上线申请。", data)
    if len(shown) > 1:
        return Result(f"有 {data['count']} 个上线申请等你授权，点开就能答复。", data, _table(shown))
    release = shown[0]
    card = approval_card(release_card(release), release.approvals.get(approver=by.developer))
    return Result(f"{release.requester.name}申请上线 {release.folder}，等你授权。", data, card)
