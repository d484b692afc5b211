"""Who hears of a ticket's news, and in which words."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.text import Truncator

from accounts.actor import Actor
from accounts.models import Developer, Module
from audit.compiled import compiled
from audit.folding import fold
from audit.origin import Origin
from conversations.notices import tell
from records.models import Ticket
from records.tickets.cards import ticket_card
from records.tickets.rights import writes_for_real

MOST_LINES = 20  # in one notice about several tickets
LONGEST_LINE = 200

News = dict[Developer, list[tuple[Ticket, str]]]
_gathered: ContextVar[News | None] = ContextVar("gathered_news", default=None)


def mentioned_in(text: str) -> list[Developer]:
    """By name or number after an @. Chinese has no spaces, so the longest name is the one meant."""
    plain = fold(text)
    if "@" not in plain:
        return []
    named = defaultdict(list)
    for person in Developer.objects.people():
        for name in (person.name, person.number):
            named[fold(name)].append(person)
    names = "|".join(map(re.escape, sorted(named, key=len, reverse=True)))
    outside_address = rf"(?<![a-z0-9])@|@(?![a-z0-9]|(?:{names})\.[a-z])"
    whole_word = r"(?!(?<=[a-z0-9])[a-z0-9])"
    found = re.findall(f"(?:{outside_address})({names}){whole_word}", plain)
    return list(dict.fromkeys(person for name in found for person in named[name]))


def may_mention(by: Origin) -> bool:
    return isinstance(by, Actor) and writes_for_real(by.developer)


def tell_of_filing(by: Origin, ticket: Ticket, note: str) -> None:
    if ticket.sandbox:
        return
    text = f"{by.name}提交了{ticket}。"
    if isinstance(by, Actor) and ticket.author != by.developer:
        text = f"{by.name}受理了{ticket.author_name}的反馈，建成了{ticket}。{note}"
    news = dict.fromkeys(_concerned(by, ticket), text)
    if ticket.assignee in news:
        news[ticket.assignee] = f"{by.name}提交了{ticket}，交给你负责。"
    for person in mentioned_in(f"{ticket.title}\n{ticket.description}") if may_mention(by) else []:
        news.setdefault(person, f"{by.name}在{ticket}里提到了你。")
    _send(by, ticket, news)


def tell_of_change(
    by: Origin,
    ticket: Ticket,
    summary: str,
    note: str = "",
    former_assignee: int | None = None,
    to_verify: bool = False,
) -> None:
    if ticket.sandbox:
        return
    text = f"{by.name}{summary}。"
    news = dict.fromkeys(_concerned(by, ticket, former_assignee), text)
    for person in mentioned_in(note) if may_mention(by) else []:
        news[person] = f"{by.name}提到了你。{text}"
    if to_verify and (reporter := verifier_of(by, ticket)):
        news[reporter] += _request_to_verify(reporter, ticket)
    _send(by, ticket, news)


def verifier_of(by: Origin, ticket: Ticket) -> Developer | None:
    """Who is asked to check the fix that `by` has made."""
    reporter = ticket.author
    if ticket.sandbox or reporter is None or reporter.number == by.number:
        return None
    return reporter if reporter.is_active and not reporter.is_agent else None


def _request_to_verify(reporter: Developer, ticket: Ticket) -> str:
    if writes_for_real(reporter):
        return f"请你验证一下：好了就说「关掉 #{ticket.pk}」，没好就说「重新打开 #{ticket.pk}」。"
    return f"请你验证一下，再说「给 #{ticket.pk} 加备注：……」告诉大家好了没有。"


def _concerned(by: Origin, ticket: Ticket, former_assignee: int | None = None) -> list[Developer]:
    people = (ticket.author_id, ticket.assignee_id, former_assignee)
    if not ticket.module_id and isinstance(by, Actor) and {*people} <= {None, by.developer.pk}:
        return []
    return _owners_and(*(key or 0 for key in (ticket.module_id, *people)))


@compiled
def _owners_and(module: int, *people: int) -> QuerySet[Developer]:
    owners = Module.owners.through.objects.filter(module=module).values("developer")
    return Developer.objects.people().filter(Q(pk__in=people) | Q(pk__in=owners))


def _send(by: Origin, ticket: Ticket, news: dict[Developer, str]) -> None:
    with gathered():
        waiting = _gathered.get()
        assert waiting is not None
        for person, text in news.items():
            if person.number != by.number:
                waiting.setdefault(person, []).append((ticket, text))


@contextmanager
def gathered() -> Iterator[None]:
    """However many tickets change inside it, each person gets one notice, at its end."""
    if _gathered.get() is not None:
        yield
        return
    waiting: News = {}
    token = _gathered.set(waiting)
    try:
        yield
    finally:
        _gathered.reset(token)
    for person, news in waiting.items():
        ticket, text = news[0]
        if len(news) > 1:
            lines = [Truncator(text).chars(LONGEST_LINE) for _, text in news[:MOST_LINES]]
            lines += ["……"] * (len(news) > MOST_LINES)
            text = "\n".join([f"和你有关的 {len(news)} 个工单有变动：", *lines])
            tell(person, text, link=f"{reverse('tickets')}?sort=updated")
        elif ticket.deleted:
            tell(person, text)
        else:
            tell(person, text, ticket_card(ticket), link=ticket.get_absolute_url())
