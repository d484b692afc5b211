from datetime import UTC
from typing import Annotated

from django.utils import timezone
from pydantic import Field

from accounts.errors import Invalid
from accounts.models import Developer
from audit import days
from intents.arguments import (
    Arguments,
    MemberOrAll,
    Missing,
    ModuleName,
    Moment,
    Number,
    Text,
    one_of,
)
from intents.listing import Paged, counted, page_of, table
from intents.registry import Call, Preview, Result, operation
from records import tickets
from routine import nudges, reminders
from routine.models import Reminder
from understanding.types import Focus


class NewReminder(Arguments):
    at: Moment = Field(title="时间", description="什么时候提醒？")
    content: Text = Field(title="内容", description="提醒什么事？")
    dev_id: MemberOrAll | None = Field(None, title="提醒谁", description="不填是自己，ALL 是所有人")
    ticket: Number | None = Field(None, title="工单")
    repeat: Annotated[str, one_of(Reminder.Repeat.values)] | None = Field(None, title="重复")


class OneReminder(Arguments):
    reminder: Number = Field(
        title="提醒编号", description="要取消几号提醒？说「我设了哪些提醒」可以查编号。"
    )


class Nudge(Arguments):
    ticket: Number | None = Field(None, title="工单")
    module: ModuleName | None = Field(None, title="模块", description="催它的上线申请的授权人")
    content: Text | None = Field(None, title="带句话")


def _recipient(by: Call, args: NewReminder) -> Developer | None:
    return None if isinstance(args.dev_id, str) else args.dev_id or by.developer


def _drafted(by: Call, args: NewReminder) -> Reminder:
    repeat = args.repeat or ""
    next_at = reminders.next_ring(args.at, repeat, timezone.now())
    if next_at is None:
        passed = f"{days.spell_moment(args.at)} 已经过去了"
        raise Missing("at", f"时间（at）{passed}。", f"{passed}，要改到什么时候提醒？")
    return Reminder(
        content=args.content,
        recipient=_recipient(by, args),
        ticket=tickets.find_ticket(by.developer, args.ticket) if args.ticket else None,
        repeat=repeat,
        first_at=next_at.astimezone(UTC),  # as it is read back, so that an undo finds it unchanged
        next_at=next_at,
    )


def _when(reminder: Reminder) -> str:
    first = f"从{days.spell_day(timezone.localdate(reminder.first_at))}起，"
    return f"{first if reminder.repeat else ''}{reminders.schedule_of(reminder)}"


def _preview_for_everybody(by: Call, args: NewReminder) -> Preview | None:
    if _recipient(by, args):
        return None
    when, people = _when(_drafted(by, args)), list(Developer.objects.people())
    facts = {"时间": when, "内容": args.content, "收件人": nudges.names_of(people)}
    return Preview(f"{when} 将提醒全部 {len(people)} 位成员「{args.content}」。", facts)


@operation(
    "设提醒",
    writes=True,
    guard=lambda by, args: reminders.require_may_remind(by.developer, _recipient(by, args)),
    confirm=_preview_for_everybody,
    undo=lambda by, reminder, before: reminders.cancel(by, reminder),
    examples=["明天上午十点提醒我看18号", "每周五下午提醒大家写周报"],
)
def set_reminder(by: Call, args: NewReminder) -> Result:
    """到时间提醒我、某位成员或所有人，可以每天、每个工作日或每周重复。"""
    reminder = _drafted(by, args)
    reminders.add(by, reminder)
    whom = "你" if reminder.recipient == by.developer else reminders.recipient_name(reminder)
    reply = f"好，{_when(reminder)} 提醒{whom}：{reminder.content}"
    return Result(reply, reminders.reminder_data(reminder), reminders.card_of(reminder))


@operation(
    "取消提醒",
    writes=True,
    undo=lambda by, reminder, before: reminders.restore(by, reminder),
    examples=["那个提醒不用了", "取消提醒 3"],
)
def cancel_reminder(by: Call, args: OneReminder) -> Result:
    """取消一个我设的或给我的提醒。"""
    reminder = reminders.find_cancellable(by, args.reminder)
    reminders.cancel(by, reminder)
    return Result(f"{reminder}「{reminder.content}」取消了。", reminders.reminder_data(reminder))


@operation("看提醒", examples=["我设了哪些提醒"])
def query_reminders(by: Call, args: Paged) -> Result:
    """查看还没到点的提醒：我设的，和给我的。"""
    mine = reminders.concerning(by.developer)
    shown, data = page_of(mine, args.page, args.page_size, reminders.reminder_data)
    card = table(
        ["提醒", "时间", "提醒谁", "谁设的"],
        (
            [
                each.tagged(f"#{each.pk} {each.content}"),
                reminders.schedule_of(each),
                reminders.recipient_name(each),
                each.author_name,
            ]
            for each in shown
        ),
    )
    none = "现在没有提醒。可以说「明天上午十点提醒我写日志」。"
    return Result(counted(data, "个提醒", none), data, card)


@operation(
    "催一下",
    permission="member:reach",
    writes=True,
    sandbox_form=False,
    examples=["催一下32号", "催下桔子审批"],
)
def nudge(by: Call, args: Nudge) -> Result:
    """以我的名义，催一个工单正等着的人，或一个模块的授权人；被天眼拦下的，就请管理者豁免。"""
    if args.ticket and args.module:
        raise Invalid("一次只能催一件事：一个工单（ticket），或一个模块的授权（module）。")
    if args.ticket:
        ticket = tickets.find_ticket(by.developer, args.ticket)
        people = nudges.nudge_about_ticket(by, ticket, args.content or "")
        about, focus = f"看{ticket}", Focus((ticket.pk,))
    elif args.module:
        people, about = nudges.nudge_about_release(by, args.module, args.content or "")
        focus = None
    else:
        raise _what_to_nudge()
    data = {"nudged": [person.number for person in people]}
    return Result(f"已经以你的名义，催{nudges.names_of(people)}{about}。", data, focus=focus)


def _what_to_nudge() -> Missing:
    lacking = "缺少工单（ticket）或模块（module）。"
    if awaiting := "、".join(map(str, nudges.modules_awaiting_approval())):
        return Missing("module", lacking, f"要催哪个模块的授权？在等授权的有：{awaiting}。")
    return Missing("ticket", lacking, "现在没有在等授权的上线申请。要催几号工单？")
