"""One turn: read, decide, commit. The door then renders it.

Reading and deciding hold no lock. The turn's first write takes it, checks that what was read still
holds, and keeps it until the message, what it did and the replies have been committed together.
If it no longer holds, the turn starts over.
"""

import json
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import QuerySet

from accounts import access, rates
from accounts.errors import Conflict, Invalid, NotFound, TooLarge
from accounts.models import Developer
from accounts.names import quoted
from audit.compiled import compiled
from audit.models import Door, Environment
from audit.transactions import (
    Busy,
    StartOver,
    before_writing,
    exclusive,
    one_commit,
    unlocked,
)
from audit.waiting import in_turn
from conversations import titles
from conversations.messages import conversation_of
from conversations.models import Conversation, Message
from intents import describing
from intents.arguments import LONGEST_MESSAGE
from intents.dialogue import reading, responses, thinking
from intents.dialogue.exchange import Exchange, Turn
from intents.directory import load_directory
from intents.registry import OPERATIONS
from understanding.types import Reading

LONGEST_WAIT = 60  # seconds, for one's own earlier message

_speaking: dict[int, threading.Lock] = defaultdict(threading.Lock)


@dataclass(frozen=True)
class Said:
    """A sentence, or a ready-made `order` from a button or a drag."""

    developer: Developer
    conversation_id: UUID | None  # None starts a new one
    door: Door
    text: str = ""
    order: Reading | None = None
    sender_id: str | None = None  # the door's id for it, by which a resend is known
    button: str = ""  # the subject of the card whose button sent the text
    environment: Environment | None = None  # where it was typed, if it may have waited
    arrived: float = field(default_factory=time.monotonic)


def converse(said: Said) -> Turn:
    """The whole turn, for a door that can wait while the model thinks."""
    turn = take_turn(said)
    return thinking.think_through(turn) if turn.for_model else turn


def take_turn(said: Said) -> Turn:
    """Raises a refusal only for a message that cannot be taken in at all."""
    text = _checked(_in_words(said.order) if said.order else said.text)
    busy = Busy("你的上一条消息还在办，这一条没有执行。请稍后再试。")
    with in_turn(_speaking[said.developer.pk], LONGEST_WAIT, busy):
        return _attempt(said, text)


@one_commit
def _attempt(said: Said, text: str) -> Turn:
    conversation, is_resend = _admit(said)
    if is_resend:
        return Turn(conversation, [])
    footing = _footing(conversation)

    def check() -> None:
        present, is_resend = _admit(said)
        if is_resend or _footing(present) != footing:
            raise StartOver
        conversation.clock = present.clock
        if said.conversation_id is None:
            conversation.save(force_insert=True)

    before_writing(check)
    exchange = Exchange(conversation.owner, conversation, said.door, text)
    interrupted, exchange.memory.for_model = exchange.memory.for_model, None
    if said.order:
        responses.obey(exchange, said.order)
    else:
        # Kept by key, so that a turn which starts over for another reason is not read twice.
        heard = unlocked(("reading", repr(footing)), lambda: reading.read(exchange))
        responses.respond(exchange, heard, said.button)

    message = Message(
        text=text,
        speaker=exchange.developer,
        sender_id=said.sender_id,
        not_understood=exchange.not_understood,
    )
    with exclusive():
        if interrupted:
            thinking.give_up(conversation, interrupted)
        thinking.set_alarm(exchange)
        message.took = time.monotonic() - said.arrived
        title = titles.after_turn(conversation, exchange.order_text, exchange.replies)
        return exchange.store(message, **title)


def _admit(said: Said) -> tuple[Conversation, bool]:
    """The conversation and its owner as they are now, and whether the message is a resend."""
    if said.conversation_id:
        conversation = conversation_of(said.developer, said.conversation_id)
    else:
        conversation = Conversation(owner=Developer.objects.get(pk=said.developer.pk))
    access.require_active(conversation.owner)
    if said.sender_id and _sent_as(said.developer.pk, said.sender_id):
        return conversation, True
    if said.environment not in (None, conversation.owner.environment):
        now = conversation.owner.get_environment_display()
        raise Conflict(f"写下这句话之后，你已经到了{now}，所以没有执行。还要办的话，请再发一次。")
    rates.require_talk_allowance_by(said.developer.pk, _spoken_by)
    return conversation, False


def _spoken_by(speaker: int) -> QuerySet[Message]:
    return Message.objects.filter(speaker=speaker)


@compiled
def _sent_as(speaker: int, sender_id: str) -> QuerySet[Message, tuple[int]]:
    return _spoken_by(speaker).filter(sender_id=sender_id).values_list("pk")


def _footing(conversation: Conversation) -> tuple[object, ...]:
    """What a turn's decisions rest on, beyond what the gate checks again."""
    return (conversation.memory, *conversation.owner.standing)


def _in_words(order: Reading) -> str:
    if order.operation not in OPERATIONS:
        raise NotFound(f"没有{quoted(order.operation)}这个操作。")
    _checked(json.dumps(order.arguments, ensure_ascii=False).replace(r"\u0000", "\0"))
    return describing.describe([order], load_directory(), in_full=True)


def _checked(text: str) -> str:
    if len(text) > LONGEST_MESSAGE:
        raise TooLarge(f"这条消息太长了，最多 {LONGEST_MESSAGE:,} 个字。")
    if "\0" in text:
        raise Invalid("消息里有不能保存的空字符，请去掉再发。")
    if not text.strip().strip("\u200b\ufeff"):
        raise Invalid("消息是空的，想做什么直接告诉我就好。")
    return text.strip()
