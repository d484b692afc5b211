"""What a conversation remembers between two messages."""

import secrets
from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, Field

from audit.models import Door
from intents.dialogue.attention import Attention
from intents.registry import OPERATIONS
from understanding.types import Reading, Talk


class OrderQueue(BaseModel, frozen=True):
    """What one message asked for and is still to be done, in order."""

    orders: tuple[Reading, ...]
    sentence: str
    door: Door

    @property
    def writes(self) -> list[Reading]:
        known = (order for order in self.orders if order.operation in OPERATIONS)
        return [order for order in known if OPERATIONS[order.operation].writes]

    def with_orders(self, *orders: Reading) -> "OrderQueue":
        return self.model_copy(update={"orders": orders})

    def with_arguments(self, **arguments: object) -> "OrderQueue":
        """The same, with more known about its first order."""
        first, *later = self.orders
        return self.with_orders(Reading(first.operation, first.arguments | arguments), *later)

    def with_answer(self, argument: str, value: object) -> "OrderQueue":
        return self.with_orders(self.orders[0].answered(argument, value), *self.orders[1:])


class Awaited(StrEnum):
    CONFIRMATION = "confirmation"  # 确认执行, for the first order
    ANSWER = "answer"  # an argument of the first order
    YES = "yes"  # to all of the orders, which are only a guess


class Pending(BaseModel):
    """What 铸渊 is waiting for. It is good for the next message only."""

    awaited: Awaited
    queue: OrderQueue
    environment: str
    until: datetime
    subject: str = ""  # of its card, whose buttons work only while this is pending
    # For a confirmation:
    token: str = ""
    module: str | None = None
    # For an answer:
    argument: str = ""
    guess: str | int | None = None  # the value that 是 stands for
    options: tuple[str | int, ...] = ()  # the values that 第一个 and so on stand for
    repeated: bool = False  # asked twice already

    @property
    def is_guess(self) -> bool:
        return self.awaited == Awaited.YES


class ModelQuestion(BaseModel):
    """A message that the engine could not place, and what it made of it."""

    text: str
    door: Door
    talk: Talk
    guesses: tuple[Reading, ...] = ()
    undone: tuple[str, ...] = ()
    id: str = Field(default_factory=lambda: secrets.token_hex(8))


class Memory(BaseModel):
    pending: Pending | None = None
    for_model: ModelQuestion | None = None  # while the model thinks about it
    attention: Attention = Attention()
