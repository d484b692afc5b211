"""One message and the replies to it, while they are being put together."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.utils import timezone

from accounts.models import Developer
from audit.models import Door
from audit.transactions import exclusive
from conversations.messages import Card, append
from conversations.models import Conversation, Message, Status
from intents import confirmations, describing
from intents.dialogue.memory import Awaited, Memory, ModelQuestion, OrderQueue, Pending
from intents.directory import load_directory
from onboarding import tour
from understanding.types import Directory, Reading

QUESTION_LIFETIME = timedelta(minutes=30)


@dataclass(frozen=True)
class Turn:
    conversation: Conversation
    messages: list[Message]  # as they were stored; none if the message had been heard before
    outcomes: Sequence[tuple[Message, Any]] = ()  # each operation's reply and data
    for_model: ModelQuestion | None = None  # if the model is still to answer: see `thinking.think`

    @property
    def replies(self) -> list[Message]:
        return [message for message in self.messages if not message.speaker_id]


class Exchange:
    def __init__(
        self, developer: Developer, conversation: Conversation, door: Door, text: str
    ) -> None:
        self.developer = developer
        self.conversation = conversation
        self.door = door
        self.text = text
        self.order_text = text  # or the earlier sentence that this one completes
        self.memory = Memory.model_validate(conversation.memory)
        self.replies: list[Message] = []
        self.outcomes: list[tuple[Message, Any]] = []
        self.not_understood = False

    @cached_property
    def directory(self) -> Directory:
        return load_directory()

    def queue(self, orders: Iterable[Reading]) -> OrderQueue:
        return OrderQueue(orders=tuple(orders), sentence=self.text, door=self.door)

    def describe(self, *orders: Reading, in_full: bool = False) -> str:
        described = describing.describe(orders, self.directory, in_full=in_full)
        return described and f"「{described}」"

    def say(self, text: str, status: Status = Status.CHAT, **details: Any) -> None:
        self.replies.append(Message(text=text, status=status, **details))

    def mention(self, text: str) -> None:
        """An aside: it has no status, since it does not answer the message."""
        self.replies.append(Message(text=text))

    def wait_for(self, awaited: Awaited, queue: OrderQueue, **details: Any) -> Card:
        """Notes what is awaited, and gives the start of the card that asks for it."""
        confirming = awaited == Awaited.CONFIRMATION
        kind = "confirmation" if confirming else "choice"
        subject = f"{kind}:{secrets.token_hex(8)}"
        until = timezone.now() + (confirmations.LIFETIME if confirming else QUESTION_LIFETIME)
        self.memory.pending = Pending(
            awaited=awaited,
            queue=queue,
            environment=self.developer.environment,
            until=until,
            subject=subject,
            **details,
        )
        return {"kind": kind, "subject": subject, "state": "open", "until": until.isoformat()}

    @exclusive()
    def store(self, *said: Message, **changes: Any) -> Turn:
        """Saves the replies after what was said, with the memory and any other `changes`."""
        answers = [] if self.memory.for_model else [each for each in self.replies if each.status]
        messages = [*said, *self.replies, *tour.after_turn(self.developer, answers)]
        clock = self.conversation.clock + len(messages)
        self.memory.attention = self.memory.attention.model_copy(update={"clock": clock})
        append(self.conversation, messages, memory=self.memory.model_dump(mode="json"), **changes)
        return Turn(self.conversation, messages, self.outcomes, self.memory.for_model)
