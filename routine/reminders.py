"""Reminders.

Ringing one and moving it on are one commit, so a kill neither loses nor repeats it.
"""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts import access
from accounts.actor import Actor
from accounts.errors import Conflict, Denied, NotFound
from accounts.models import Developer
from accounts.names import quoted
from audit import days
from audit.models import Environment
from audit.origin import the_system
from audit.trail import image, record
from audit.transactions import exclusive
from conversations.messages import Card, revise_cards
from conversations.notices import tell
from records import rows
from records.notion.changes import subject_of
from routine.models import Reminder

MOST_WAITING = 200  # set by one person
LATE_AFTER = timedelta(minutes=10)
EVERYONE = "ALL"


def waiting() -> QuerySet[Reminder]:
    return Reminder.objects.filter(deleted=False, next_at__isnull=False)


def concerning(person: Developer) -> QuerySet[Reminder]:
    """Those still to ring that this person set or will get, the soonest first."""
    theirs = Q(author=person) | Q(recipient=person) | Q(recipient=None)
    shown = Reminder.visible_to(person).filter(theirs, next_at__isnull=False)
    return shown.select_related("author", "recipient").order_by("next_at", "id")


def next_ring(first: datetime, repeat: str, after: datetime) -> datetime | None:
    """Repeats keep the time on the team's clock, through a change of daylight saving too."""
    if not repeat:
        return first if first > after else None
    at = timezone.localtime(first)
    step = timedelta(days=7 if repeat == Reminder.Repeat.WEEKLY else 1)
    at += step * max(0, (after - at) // step - 1)
    while at <= after or (repeat == Reminder.Repeat.WEEKDAYS and not days.is_weekday(at)):
        at += step
    return at


def schedule_of(reminder: Reminder) -> str:
    """Such as 明天（1月3日，周日）10:00, or 每周五 15:00."""
    first = timezone.localtime(reminder.first_at)
    if not reminder.repeat:
        return days.spell_moment(first)
    weekly = reminder.repeat == Reminder.Repeat.WEEKLY
    every = f"每{days.spell_weekday(first)}" if weekly else reminder.get_repeat_display()
    return f"{every} {first:%H:%M}"


def recipient_name(reminder: Reminder) -> str:
    return reminder.recipient.name if reminder.recipient else "所有人"


def reminder_data(reminder: Reminder) -> Card:
    return {
        "id": reminder.pk,
        "at": days.write_moment(reminder.next_at or reminder.first_at),
        "content": reminder.content,
        "dev_id": reminder.recipient.number if reminder.recipient else EVERYONE,
        "ticket": reminder.ticket_id,
        "repeat": reminder.repeat or None,
        "author": reminder.author_name,
        "sandbox": reminder.sandbox,
    }


def card_of(reminder: Reminder) -> Card:
    return {
        "kind": "reminder",
        "subject": subject_of(reminder),
        "heading": str(reminder),
        "to": recipient_name(reminder),
        "state": _state(reminder),
        "first_at": reminder.first_at.isoformat(),
        "schedule": schedule_of(reminder) if reminder.repeat else "",
        **reminder_data(reminder),
    }


def _state(reminder: Reminder) -> str:
    return "cancelled" if reminder.deleted else "waiting" if reminder.next_at else "rung"


def require_may_remind(sender: Developer, recipient: Developer | None) -> None:
    if recipient is None:
        access.require_write(sender, "broadcast:create", what="提醒所有人", has_sandbox_form=False)
    elif recipient != sender:
        access.require_reach(sender, "提醒别人")


@exclusive()
def add(by: Actor, reminder: Reminder) -> None:
    if waiting().filter(author=by.developer).count() >= MOST_WAITING:
        raise Conflict(f"你已经有 {MOST_WAITING} 个提醒在等着了，先取消几个再设吧。")
    rows.store(by, reminder)
    summary = f"设了{reminder}：{schedule_of(reminder)} 提醒{recipient_name(reminder)}"
    record(by, "set_reminder", summary, row=reminder, after=image(reminder, reminder.audited()))


def find_cancellable(by: Actor, number: int) -> Reminder:
    """Whoever set it or gets it may cancel it; one for everybody, any manager."""
    me = by.developer
    theirs = Q(author=me) | Q(recipient=me) | Q(recipient=None)
    reminder = Reminder.objects.filter(theirs, pk=number).first()
    if reminder is None:
        listed = "、".join(f"#{each.pk}{quoted(each.content)}" for each in concerning(me)[:5])
        raise NotFound(f"没有找到你的提醒 #{number}。{f'现在有：{listed}。' if listed else ''}")
    if reminder.recipient is None and not me.is_manager and reminder.author != me:
        raise Denied(f"{reminder} 是给所有人的，要请{reminder.author_name}或别的管理者来取消。")
    rows.require_within_reach(by, reminder)
    return reminder


@exclusive()
def cancel(by: Actor, reminder: Reminder) -> None:
    if reminder.deleted or not reminder.next_at:
        raise Conflict(f"{reminder} 已经{'取消' if reminder.deleted else '提醒过'}了。")
    rows.change(by, reminder, "cancel_reminder", f"取消了{reminder}", deleted=True)
    revise_cards(subject_of(reminder), state=_state(reminder))
    if reminder.author and reminder.author != by.developer:
        tell(reminder.author, f"{by.name}取消了你设的{reminder}{quoted(reminder.content)}。")


@exclusive()
def restore(by: Actor, reminder: Reminder) -> None:
    require_may_remind(by.developer, reminder.recipient)
    next_at = next_ring(reminder.first_at, reminder.repeat, timezone.now())
    if next_at is None:
        raise Conflict(f"{reminder} 的时间已经过了，请重新设一个。")
    rows.change(
        by, reminder, "restore_reminder", f"恢复了{reminder}", deleted=False, next_at=next_at
    )
    revise_cards(subject_of(reminder), state=_state(reminder))


def ring_due() -> None:
    for number in list(waiting().filter(next_at__lte=timezone.now()).values_list("pk", flat=True)):
        _ring(number)


@exclusive()
def _ring(number: int) -> None:
    """After an outage a repeating reminder rings once, not once for each time that it missed."""
    now = timezone.now()
    reminder = waiting().filter(pk=number, next_at__lte=now).first()
    if reminder is None:  # another process was quicker
        return
    due, sender = reminder.next_at, reminder.author
    assert due and sender
    recipients = _recipients(reminder, sender)
    reminder.next_at = next_ring(reminder.first_at, reminder.repeat, now) if recipients else None
    reminder.save(update_fields=["next_at"])

    system = the_system()
    system.environment = Environment.PREVIEW if reminder.sandbox else Environment.PRODUCTION
    outcome = f"提醒了{recipient_name(reminder)}" if recipients else "没有发出，到此为止"
    record(system, "ring_reminder", f"{reminder}：{outcome}", row=reminder)
    if not reminder.next_at:
        revise_cards(subject_of(reminder), state=_state(reminder) if recipients else "cancelled")
    if not recipients and sender.is_active:
        tell(sender, f"{reminder}{quoted(reminder.content)}没有发出：对方已停用，或你的权限变了。")
    late = f"（本该在{days.spell_moment(due)} 提醒，来晚了）" if now - due > LATE_AFTER else ""
    ticket = reminder.ticket if reminder.ticket and not reminder.ticket.deleted else None
    for person in recipients:
        opening = "到点了" if person == sender else f"{sender.name}让我提醒你"
        tell(
            person,
            reminder.tagged(f"{opening}：{reminder.content}{late}"),
            card_of(reminder) if reminder.repeat or ticket else None,
            link=ticket.get_absolute_url() if ticket else "",
        )


def _recipients(reminder: Reminder, sender: Developer) -> list[Developer]:
    """Nobody, once the sender has lost the level that it took to reach them."""
    people = Developer.objects.people()
    if reminder.recipient is None:
        return list(people) if access.has(sender, "broadcast:create") else []
    may_reach = reminder.recipient == sender or access.has(sender, "member:reach")
    return list(people.filter(pk=reminder.recipient.pk)) if may_reach else []
