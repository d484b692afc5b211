"""What goes into understanding and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple, Protocol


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
class Unclear:
    """An argument whose words fit several things or none, and so have to be asked about."""

    argument: str
    words: str
    candidates: tuple[tuple[str | int, str], ...] = ()  # value, name

    @property
    def is_unknown(self) -> bool:
        return self.argument == "ticket" and bool(self.words) and not self.candidates


@dataclass(frozen=True)
class Reading:
    """An operation with the arguments that the sentence states, as JSON values."""

    operation: str
    arguments: dict[str, Any] = field(default_factory=dict)
    unclear: Unclear | None = None  # its words stand in `arguments`, so the gate would refuse it

    @property
    def tickets(self) -> tuple[int, ...]:
        named = self.arguments.get("tickets", [self.arguments.get("ticket")])
        return tuple(each for each in named if isinstance(each, int))

    def answered(self, argument: str, value: object) -> "Reading":
        """With `value` in place of the unclear words, which may be one of a list."""
        for name, given in self.arguments.items() if self.unclear else ():
            if self.unclear and isinstance(given, list) and self.unclear.words in map(str, given):
                mended = [value if str(each) == self.unclear.words else each for each in given]
                return Reading(self.operation, self.arguments | {name: mended})
        return Reading(self.operation, self.arguments | {argument: value})


class Talk(StrEnum):
    """What a sentence is when it is no order."""

    GREETING = "greeting"
    THANKS = "thanks"
    FAREWELL = "farewell"
    WHO_ARE_YOU = "who_are_you"
    ASSENT = "assent"  # a bare 好, 嗯 or ok
    REFUSAL = "refusal"  # 算了, 不是
    PAUSE = "pause"  # 等下 我截个图
    RECALL = "recall"  # 撤回 said of a message
    APPROVE = "approve"  # 同意, 授权通过 or 拒绝: only a click decides
    NOT_NOW = "not_now"  # an operation that is negated, conditional, reported or put off
    CANNOT = "cannot"  # a request that no operation serves
    COMPLAINT = "complaint"  # comes with a drafted ticket as its suggestion
    OTHER = "other"


@dataclass(frozen=True)
class Understanding:
    orders: tuple[Reading, ...] = ()  # to act on, in this order
    suggestions: tuple[Reading, ...] = ()  # what the orders seem to be, if too unsure to act
    talk: Talk = Talk.OTHER
    undone: tuple[str, ...] = ()  # the words of each part that no operation carries out
    continues: bool = False  # the first order completes or corrects the one that was waiting
    # What was spoken of, also if nothing was ordered:
    tickets: tuple[int, ...] = ()
    person: str | None = None


class Titled(NamedTuple):
    number: int
    title: str
    is_open: bool


class Backlog(Protocol):
    """What the speaker can see of the team's records."""

    def resembling(self, words: str) -> Sequence[Titled]:
        """Some tickets whose titles may be meant by these words."""

    def matching(self, filters: Mapping[str, Any], among: Sequence[int] = ()) -> Sequence[Titled]:
        """Those that `query_tickets` would list; of these numbers, if any are given."""

    def present(self, number: int, field: str) -> str | None:
        """A ticket's `due`, `priority` or `assignee`."""

    def reminders(self) -> Sequence[Titled]: ...

    def owners(self, module: str) -> Sequence[str]: ...

    def approvers(self, channel: str) -> Sequence[str]: ...


@dataclass(frozen=True)
class Context:
    """All that a sentence may lean on."""

    directory: Directory
    now: datetime  # in the team's zone
    backlog: Backlog
    speaker: str | None = None
    focus: Focus = NO_FOCUS
    listed: tuple[int, ...] = ()  # a list stays in view while its tickets are dealt with
    paged: Reading | None = None  # the list that 下一页 turns
    group: tuple[int, ...] = ()  # those that one message dealt with, each in its own way
    person: str | None = None  # 他 or 她
    remark: str = ""  # the message before, if it ordered nothing: 这句话
    last: Reading | None = None  # the order before this sentence
    is_waiting: bool = False  # `last` is not done: it waits for a yes or an answer
    asked: str = ""  # the argument of `last` that was asked for
    made: int | None = None  # the number of the record that `last` made
    entry: int | None = None  # the audit entry of `last`
    undoes_any: bool = False  # others may undo only their latest write, so before the next
    confirmed: frozenset[str] = frozenset()  # the operations that wait for 确认执行


@dataclass(frozen=True)
class Consent:
    """确认执行, or 确认部署 with the module that it names."""

    module: str | None = None
