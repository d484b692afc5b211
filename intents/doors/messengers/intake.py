"""Taking a message in: once, and durably, before the messenger is told that it has arrived."""

from contextlib import AbstractContextManager
from datetime import timedelta

from django.utils import timezone

from accounts.tokens import digest
from audit.transactions import exclusive
from conversations.messengers.models import Binding, Received
from integrations import outbox
from integrations.messengers import connection
from integrations.messengers.interface import Incoming, Messenger
from intents.doors.messengers.handling import HANDLE, QueuedMessage

REMEMBERED = timedelta(days=7)  # Feishu's last resend comes after seven hours
STRANGER_A_MINUTE = 12  # which also limits guesses at a code


def listening() -> AbstractContextManager[None]:
    return connection.connected(take_in)


@exclusive()
def take_in(messenger: Messenger, incoming: Incoming) -> None:
    key, now = digest(f"{messenger.key}:{incoming.id}"), timezone.now()
    sender = f"{messenger.key}:{incoming.origin.person}"
    theirs = Received.objects.filter(sender=sender)
    if Received.objects.filter(key=key).exists():
        return
    if not Binding.find(messenger, incoming.origin.person) and (
        theirs.filter(at__gt=now - timedelta(minutes=1)).count() >= STRANGER_A_MINUTE
    ):
        return
    was_overtaken = not incoming.button and theirs.filter(sent_at__gt=incoming.sent_at).exists()
    queued = QueuedMessage(
        kind=messenger.key, key=key, incoming=incoming, was_overtaken=was_overtaken
    )
    Received.objects.filter(at__lt=now - REMEMBERED).delete()
    Received.objects.create(key=key, sender=sender, sent_at=incoming.sent_at)
    outbox.enqueue(
        HANDLE, sender, queued.model_dump(mode="json"), label=f"{messenger.label}的一条消息"
    )
