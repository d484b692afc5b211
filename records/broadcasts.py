"""Sending a broadcast, and who may read one."""

from django.db.models import Q, QuerySet

from accounts.actor import Actor
from accounts.models import Developer
from audit.transactions import exclusive
from conversations.messages import Card
from conversations.notices import tell
from integrations.github.client import is_set_up
from records import broadcast_files, rows
from records.models import Broadcast
from records.shapes import record_data

EVERYONE = "ALL"


def recipients_of(target: Developer | None) -> list[Developer]:
    return [target] if target else list(Developer.objects.people())


@exclusive()
def create_broadcast(by: Actor, content: str, title: str, target: Developer | None) -> Broadcast:
    broadcast = Broadcast(
        content=content, title=title, target=target.number if target else EVERYONE
    )
    rows.add(by, broadcast, "create_broadcast")
    recipients = recipients_of(target)
    broadcast.recipients.set(recipients)
    if not broadcast.sandbox:
        card = broadcast_card(broadcast)
        for person in recipients:
            if person != by.developer:
                tell(person, f"{by.name}发来一条广播。", card, detail=f"{title}\n{content}".strip())
    if is_set_up():
        broadcast_files.queue(broadcast, recipients)
    return broadcast


def broadcasts_for(reader: Developer) -> QuerySet[Broadcast]:
    concerns_reader = Q(author=reader) | Q(pk__in=reader.broadcasts.values("pk"))
    return Broadcast.visible_to(reader).filter(concerns_reader).select_related("author")


def broadcast_card(broadcast: Broadcast) -> Card:
    return {
        "kind": "broadcast",
        "subject": broadcast_files.card_subject(broadcast),
        "github": {"state": "waiting"} if is_set_up() else None,
        "heading": broadcast.title or "广播",
        **record_data(broadcast),
    }
