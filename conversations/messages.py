"""Adding to a conversation, and keeping its cards up to date.

A card is a JSON object. `kind` names its template under templates/cards/, and `subject`, if it
has one, lets `revise_cards` find it later.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from django.db.models import F, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from accounts import live
from accounts.errors import NotFound
from accounts.models import Developer
from audit.compiled import compiled, insert, update
from audit.transactions import exclusive
from conversations.models import Conversation, Message

Card = dict[str, Any]

posted = Signal()  # with the `message`, inside its transaction


def conversation_of(developer: Developer, conversation_id: UUID | str) -> Conversation:
    """With its owner read afresh. Someone else's looks the same as a missing one."""
    for conversation in _with_owner(UUID(str(conversation_id)), developer.pk):
        return conversation
    raise NotFound("没有找到这个对话。")


@compiled
def _with_owner(pk: UUID, owner: int) -> QuerySet[Conversation]:
    return Conversation.objects.select_related("owner").filter(pk=pk, owner=owner)


@exclusive()
def append(conversation: Conversation, messages: Sequence[Message], **changes: Any) -> None:
    """Numbers and stores messages, and saves any `changes` to the conversation with them."""
    changes["updated_at"] = timezone.now()
    # The caller's copy is nearly always current, which saves reading the clock.
    while not update(
        Conversation,
        {"id": conversation.pk, "clock": conversation.clock},
        clock=conversation.clock + len(messages),
        **changes,
    ):
        conversation.refresh_from_db(fields=["clock"])
    for message in messages:
        conversation.clock += 1
        message.conversation = conversation
        message.number = message.revision = conversation.clock
        message.subject = (message.card or {}).get("subject", "")
    if messages:
        insert(*messages)
    _announce(conversation, conversation.clock)


@exclusive()
def post(conversation: Conversation, text: str, card: Card | None = None) -> Message:
    """铸渊 speaks unasked, such as when a job that a sentence started has ended."""
    message = Message(text=text, card=card)
    append(conversation, [message], unread=F("unread") + 1)
    posted.send(Message, message=message)
    return message


def revise_cards(subject: str, **changes: Any) -> None:
    """Changes keys of every card about `subject`, on open pages too."""
    revise(Message.objects.filter(subject=subject), **changes)


@exclusive()
def revise(messages: Iterable[Message], **changes: Any) -> None:
    by_conversation = defaultdict(list)
    for message in messages:
        by_conversation[message.conversation_id].append(message)
    for conversation_id, its_messages in by_conversation.items():
        (conversation,) = _conversation(conversation_id)
        for message in its_messages:
            conversation.clock += 1
            card = {**(message.card or {}), **changes}
            update(Message, {"id": message.pk}, card=card, revision=conversation.clock)
        update(Conversation, {"id": conversation_id}, clock=conversation.clock)
        _announce(conversation, conversation.clock)


@compiled
def _conversation(pk: UUID) -> QuerySet[Conversation]:
    return Conversation.objects.filter(pk=pk).defer("memory")


@exclusive()
def mark_read(conversation: Conversation) -> None:
    if Conversation.objects.filter(pk=conversation.pk, unread__gt=0).update(unread=0):
        _announce(conversation, clock=0)


def _announce(conversation: Conversation, clock: int) -> None:
    live.hint(
        conversation.owner_id,
        "conversation.changed",
        conversation=str(conversation.pk),
        clock=clock,
    )
