"""A person's day: what is overdue, what is due, and what waits for them."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Case, Count, F, Q, When
from django.urls import reverse
from django.utils.timezone import localdate, localtime

from accounts.models import Developer
from approvals.models import Release
from audit import days
from records import problems
from records.models import Ticket
from records.tickets import OPEN_STATUSES
from routine import reminders

MOST_SHOWN = 8  # of each kind

Item = dict[str, Any]


@dataclass(frozen=True)
class Agenda:
    counts: dict[str, int]
    tickets: list[Ticket]  # the most urgent first
    items: list[Item]

    @property
    def pressing(self) -> list[str]:
        phrases = {
            "overdue": "{} 个工单已经逾期",
            "due_today": "{} 个工单今天到期",
            "to_verify": "{} 个工单等你验证",
            "approvals": "{} 个上线等你授权",
            "problems": "{} 条反馈等你受理",
        }
        return [text.format(self.counts[key]) for key, text in phrases.items() if self.counts[key]]

    @property
    def sentence(self) -> str:
        pressing = f"有 {'，'.join(self.pressing)}。" if self.pressing else ""
        has_first = self.counts["in_hand"] or self.counts["to_verify"]
        return pressing + (f"建议先看{self.tickets[0]}。" if has_first else "")


def agenda_of(person: Developer) -> Agenda:
    today, status = localdate(), Ticket.Status
    in_hand = Q(assignee=person, status__in=[status.OPEN, status.IN_PROGRESS])
    by_urgency = {
        "overdue": in_hand & Q(due__lt=today),
        "due_today": in_hand & Q(due=today),
        "to_verify": Q(author=person, status=status.TO_VERIFY),
        "in_hand": in_hand,
        "open_tickets": Q(author=person) | Q(assignee=person),
    }
    mine = Ticket.visible_to(person).filter(by_urgency["open_tickets"], status__in=OPEN_STATUSES)
    counts = mine.aggregate(**{key: Count("pk", filter=q) for key, q in by_urgency.items()})
    # What is burning comes before what is only late.
    ranks = [in_hand & Q(priority=Ticket.Priority.P0), *by_urgency.values()]
    urgency = Case(*(When(q, then=rank) for rank, q in enumerate(ranks)))
    ordered = mine.order_by(urgency, "priority", F("due").asc(nulls_last=True), "-id")
    tickets = list(ordered[:MOST_SHOWN])

    releases = list(Release.objects.waiting_for(person))
    reports = problems.waiting_for(person)
    later_today = reminders.concerning(person).filter(
        Q(recipient=person) | Q(recipient=None), next_at__lt=days.named_period("today").end
    )
    items = [
        *(_ticket_item(ticket, person, today) for ticket in tickets),
        *(_item("等你授权", "warn", r.title, r.get_absolute_url()) for r in releases),
        *(_item("等你受理", "warn", str(r), reverse("problems")) for r in reports[:MOST_SHOWN]),
        *(
            _item(f"{localtime(each.next_at):%H:%M} 提醒", "", each.tagged(each.content[:80]))
            for each in later_today[:MOST_SHOWN]
        ),
    ]
    counts |= {"approvals": len(releases), "problems": reports.count()}
    return Agenda(counts, tickets, items)


def _ticket_item(ticket: Ticket, person: Developer, today: date) -> Item:
    why, tone = "我提的", ""
    if ticket.status == Ticket.Status.TO_VERIFY:
        why, tone = ("等你验证", "warn") if ticket.author_id == person.pk else (ticket.status, "")
    elif ticket.assignee_id == person.pk:
        why, tone = ticket.priority, "bad" if ticket.priority == Ticket.Priority.P0 else "info"
        if ticket.due and ticket.due < today:
            why, tone = f"{why} · 逾期 {(today - ticket.due).days} 天", "bad"
        elif ticket.due == today:
            why, tone = f"{why} · 今天到期", "warn"
        elif ticket.due:
            why += f" · {ticket.due.month}月{ticket.due.day}日前"
    text = f"#{ticket.pk} {ticket.tagged(ticket.title)}"
    return _item(why, tone, text, ticket.get_absolute_url())


def _item(why: str, tone: str, text: str, url: str = "") -> Item:
    return {"why": str(why), "tone": tone, "text": text, "url": url}
