"""What goes into understanding and what comes out. Nothing here touches the database."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


@dataclass(frozen=True)
class Directory:
    """The names that an installation knows. Hashable, so that matchers can be cached on it."""

    people: tuple[tuple[str, str], ...] = ()  # number, name
    agents: tuple[tuple[str, str], ...] = ()  # number, name
    modules: tuple[tuple[str, tuple[str, ...]], ...] = ()  # name, aliases


@dataclass(frozen=True)
class Focus:
    """What the conversation was last about: the meaning of 它, 刚才那个 and 第二个."""

    tickets: tuple[int, ...] = ()  # in the order shown
    module: str | None = None


NO_FOCUS = Focus()


@dataclass(frozen=True)
class Reading:
    """An operation with the arguments that the sentence states, as JSON values."""

    operation: str
    arguments: dict[str, Any] = field(default_factory=dict)


class Talk(StrEnum):
    """What a sentence is when it is no order."""

    GREETING = "greeting"
    THANKS = "thanks"
    FAREWELL = "farewell"
    WHO_ARE_YOU = "who_are_you"
    ASSENT = "assent"  # a bare 好, 嗯 or ok
    RECALL = "recall"  # 撤回 said of a message
    APPROVE = "approve"  # 同意, 授权通过 or 拒绝: only a click decides
    NOT_NOW = "not_now"  # an operation that is negated, conditional, reported or put off
    OTHER = "other"


@dataclass(frozen=True)
class Understanding:
    orders: tuple[Reading, ...] = ()  # to act on, in this order
    suggestions: tuple[Reading, ...] = ()  # at most three guesses to ask about, if no orders
    talk: Talk = Talk.OTHER
    undone: tuple[str, ...] = ()  # the words of each part that no operation carries out


@dataclass(frozen=True)
class Consent:
    """确认执行, or 确认部署 with the module that it names."""

    module: str | None = None
