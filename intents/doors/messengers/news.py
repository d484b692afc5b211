"""What connected groups hear unasked: tickets filed and closed, and what went live.

It is gathered from the rows once a minute, so a turn pays nothing and a burst is one message.
"""

from collections.abc import Iterator
from datetime import datetime

from django.urls import reverse
from django.utils import timezone

from approvals.models import Release, State
from audit.transactions import exclusive
from conversations.messengers.letters import Letter
from conversations.messengers.models import MessengerChat, TeamGroup
from conversations.messengers.sending import send
from conversations.models import Message, Status
from integrations.messengers.interface import Address
from records.models import Ticket

EVERY = 60  # seconds
MOST_OF_A_KIND = 10


def tell_groups() -> None:
    if not TeamGroup.in_use().exists():
        return
    with exclusive():
        now = timezone.now()
        for group in TeamGroup.in_use():
            if notes := list(_news(group, group.told_until)):
                send(group.messenger, Letter(to=Address(group=group.their_id), notes=notes))
        TeamGroup.in_use().update(told_until=now)


def _news(group: TeamGroup, since: datetime) -> Iterator[tuple[str, str]]:
    tickets = Ticket.objects.filter(sandbox=False, deleted=False).order_by("pk")
    filed = tickets.filter(created_at__gte=since).exclude(
        pk__in=_seen(group, since, "create_ticket")
    )
    closed = tickets.filter(closed_at__gte=since).exclude(
        pk__in=_seen(group, since, "update_ticket")
    )
    for what, found in (("新建", filed), ("关闭", closed)):
        for ticket in found[:MOST_OF_A_KIND]:
            yield f"{what}了{ticket}", ticket.get_absolute_url()
        if (more := found.count() - MOST_OF_A_KIND) > 0:
            yield f"另外还{what}了 {more} 个工单。", reverse("tickets")
    live = Release.objects.filter(state=State.PUBLISHED, since__gte=since, sandbox=False)
    for release in live.order_by("since"):
        yield f"{release}已经生效。", release.get_absolute_url()


def _seen(group: TeamGroup, since: datetime, operation: str) -> list[int]:
    """The tickets for which this was done in the group itself."""
    chats = MessengerChat.objects.filter(group=group.their_id).values("conversation")
    done = Message.objects.filter(conversation__in=chats, at__gte=since, status=Status.DONE)
    cards = done.filter(operation=operation).values_list("card", flat=True)
    return [card["id"] for card in cards if card and card["kind"] == "ticket"]
