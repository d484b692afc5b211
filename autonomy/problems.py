"""Telling the managers of a problem once, and of its end, and handing on what will not mend."""

from datetime import datetime, timedelta

from django.urls import reverse
from django.utils import timezone

from accounts.models import Developer
from audit.origin import the_system
from audit.trail import record
from audit.transactions import exclusive
from autonomy.models import Problem
from autonomy.watching.machine import DATABASE
from autonomy.watching.vital import Vital
from autonomy.watching.vitals import Vitals
from autonomy.wording import clock, span
from conversations.notices import tell_managers
from integrations.checkup import Finding
from records import tickets
from records.models import Ticket

CARETAKER = "AG-SY-01"
CALM = timedelta(seconds=75)  # without a sighting, so that what comes and goes is one problem


@exclusive()
def keep_up_with(vitals: Vitals) -> None:
    faults = {vital: seen for vital, seen in vitals.items() if seen.state == "fault"}
    for vital, seen in faults.items():
        sighted(vital, seen)
    quiet = Problem.objects.filter(ended_at=None, seen_at__lte=timezone.now() - CALM)
    for problem in quiet.exclude(key__in=[vital.key for vital in faults]):
        _end(problem)


@exclusive()
def sighted(vital: Vital, seen: Finding) -> None:
    now = timezone.now()
    problem = Problem.objects.filter(key=vital.key, ended_at=None).first()
    if problem is None:
        problem = _begin(vital, seen.sentence, now)
        _announce("\n".join([f"⚠️ 发现一个问题。{problem}", *seen.private]))
    problem.seen_at = now
    if problem.ticket_id is None and now - problem.began_at >= vital.patience:
        problem.ticket = _hand_over(problem, seen.sentence)
    problem.save()


@exclusive()
def note_outage(began: datetime) -> None:
    """The database was away, so this can only be said afterwards. Every process may try to."""
    spells = Problem.objects.filter(key="database_outage")
    if spells.filter(ended_at__gte=began).exists():
        return
    sentence = f"从{clock(began)} 起有 {span(began)}连不上，现在恢复了。"
    problem = _begin(Vital("database_outage", DATABASE.subject), sentence, began)
    problem.ended_at = timezone.now()
    if problem.ended_at - began >= DATABASE.patience:
        problem.ticket = _hand_over(problem, sentence)
    problem.save()
    _announce(f"⚠️ {problem}")


def _begin(vital: Vital, sentence: str, at: datetime) -> Problem:
    problem = Problem.objects.create(
        key=vital.key, subject=vital.subject, sentence=sentence, began_at=at, seen_at=at
    )
    record(the_system(), "notice_problem", f"发现问题。{problem}", row=problem)
    return problem


def _end(problem: Problem) -> None:
    problem.ended_at = timezone.now()
    problem.save()
    lasted = span(problem.began_at, problem.ended_at)
    news = f"「{problem.subject}」的问题结束了，前后 {lasted}。"
    record(the_system(), "end_problem", news, row=problem)
    if problem.ticket and _is_open(problem.ticket):
        tickets.update_ticket(the_system(), problem.ticket, note=f"{news}查清原因后可以关闭。")
    _announce(f"✅ {news}")


def _hand_over(problem: Problem, sentence: str) -> Ticket:
    """A problem that comes back while its ticket is open goes on that ticket."""
    account = f"从{clock(problem.began_at)} 起：{sentence}"
    earlier = Problem.objects.filter(key=problem.key).exclude(ticket=None).first()
    if earlier and earlier.ticket and _is_open(earlier.ticket):
        tickets.update_ticket(the_system(), earlier.ticket, note=f"又出现了。{account}")
        return earlier.ticket
    return tickets.create_ticket(
        the_system(),
        title=f"系统自己处理不了：{problem.subject}",
        description=f"{account}\n管理者可以在「系统健康」页看到详情和趋势。",
        priority=Ticket.Priority.P1,
        assignee=Developer.objects.filter(number=CARETAKER).first(),
    )


def _is_open(ticket: Ticket) -> bool:
    return not ticket.deleted and ticket.status != Ticket.Status.DONE


def _announce(text: str) -> None:
    tell_managers(text, link=reverse("health"))
