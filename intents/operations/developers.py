from dataclasses import asdict
from typing import Any

from django.urls import reverse
from pydantic import Field

from accounts import access
from accounts.models import Developer
from intents.arguments import Arguments, DeveloperName, Title
from intents.listing import Paged, badge, counted, page_of, table
from intents.registry import Call, Result, operation
from onboarding.levels import level_name
from onboarding.readiness import DAYS_NEEDED, WRITES_NEEDED, Readiness, readiness_of
from records import progress, tickets
from routine.agenda import agenda_of
from understanding.types import Focus


class DeveloperQuery(Paged):
    dev_id: DeveloperName | None = Field(None, title="成员")


class StatusChange(Arguments):
    status: Title = Field(title="状态", description="状态要改成什么？")
    dev_id: DeveloperName | None = Field(None, title="成员")


def developer_data(developer: Developer) -> dict[str, Any]:
    return {
        "dev_id": developer.number,
        "name": developer.name,
        "level": developer.level,
        "environment": str(developer.environment),
        "status": developer.status,
        "current_work": developer.current_work,
        "modules": [module.name for module in developer.modules.all()],
    }


@operation(
    "看我的进度",
    permission="dev:read_self",
    examples=["我的进度", "我今天该干啥", "我现在什么情况", "我还有什么没做"],
)
def query_my_status(by: Call, args: Arguments) -> Result:
    """查看我今天该做什么：按缓急排好的工单、到期的、等着我的，还有我的等级和模块。"""
    me = by.developer
    agenda = agenda_of(me)
    shown = agenda.tickets
    data = developer_data(me) | agenda.counts
    data["tickets"] = [{"id": each.pk, "label": each.tagged(each.title)} for each in shown]
    readiness = readiness_of([me]).get(me)
    if readiness:
        data["readiness"] = asdict(readiness) | {
            "ready": readiness.is_ready,
            "days_needed": DAYS_NEEDED,
            "writes_needed": WRITES_NEEDED,
        }
    card = {
        "kind": "status",
        **data,
        "level_name": level_name(me.level),
        "environment_name": me.get_environment_display(),
        "agenda": agenda.items,
        "more": f"{reverse('tickets')}?mine=1&status={tickets.UNFINISHED}",
    }
    doing = "".join(
        f"{label}：{value}。"
        for label, value in [("状态", me.status), ("在做", me.current_work)]
        if value
    )
    left = (
        f"还有 {data['open_tickets']} 个工单没完成" if data["open_tickets"] else "没有未完成的工单"
    )
    reply = f"{me.name}，你是 {level_name(me.level)}，{left}。{agenda.sentence}{doing}"
    reply += _outlook(readiness) if readiness else ""
    return Result(reply, data, card, Focus(tuple(each.pk for each in shown)) if shown else None)


def _outlook(readiness: Readiness) -> str:
    if readiness.is_ready:
        return "升为执行者的条件都满足了，就等管理者点头。"
    anyway = "有过误操作也别灰心，管理者仍然可以给你升级。" if readiness.misoperations else ""
    return f"升为执行者的进度：{readiness}。{anyway}"


@operation("看团队情况", permission="dev:read_all", examples=["团队现在什么情况", "肥猫是什么级别"])
def query_developers(by: Call, args: DeveloperQuery) -> Result:
    """查看团队或某位成员的等级、状态和当前工作。"""
    one = args.dev_id
    members = Developer.objects.filter(pk=one.pk) if one else Developer.objects.people()
    shown, data = page_of(
        members.prefetch_related("modules"), args.page, args.page_size, developer_data
    )
    card = table(
        ["成员", "等级", "状态", "当前工作", "模块"],
        (
            [
                each,
                badge(each.get_level_display()),
                each.status,
                each.current_work,
                "、".join(module.name for module in each.modules.all()),
            ]
            for each in shown
        ),
    )
    reply = f"这是{one.name}的近况。" if one else counted(data, "位成员", none="还没有成员。")
    return Result(reply, data, card)


def _require_self_or_manager(by: Call, args: StatusChange) -> None:
    if args.dev_id and args.dev_id != by.developer:
        access.require(by.developer, "dev:update_all")


@operation(
    "改状态",
    permission="dev:update_self",
    writes=True,
    sandbox_form=False,
    route=("PATCH", "api/dev/<dev_id>/status"),
    guard=_require_self_or_manager,
    undo=lambda by, developer, before: progress.set_status(by, developer, before["status"]),
    examples=["把我的状态改成休假中"],
)
def update_dev_status(by: Call, args: StatusChange) -> Result:
    """更新我的状态；管理者也可以改别人的。"""
    developer = args.dev_id or by.developer
    progress.set_status(by, developer, args.status)
    whose = "你" if developer == by.developer else developer.name
    return Result(f"{whose}的状态改成「{args.status}」了。", developer_data(developer))
