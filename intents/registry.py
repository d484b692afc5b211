"""How an operation is declared. Help, tools, routes, validation and the schema all read this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, get_type_hints

from accounts import access
from accounts.actor import Actor
from accounts.errors import Denied
from accounts.models import Developer
from audit.trail import Image
from conversations.messages import Card
from conversations.models import Conversation
from intents.arguments import Arguments
from understanding.types import Focus


@dataclass(frozen=True)
class Mandate:
    """What a step runs under: an operation that was confirmed, and counted, once for all."""

    operation: "Operation"
    shown: str = ""  # the fingerprint of the step's preview, if the confirmation showed one


@dataclass(kw_only=True)
class Call(Actor):
    """One person's request for one operation."""

    conversation: Conversation | None = None
    confirmed: "Preview | None" = None  # what the person was shown and agreed to
    held_secret: bool = False  # the gate masked something in the arguments
    prepared: Any = None  # what the operation's `prepare` gave
    mandate: Mandate | None = None  # set for a directive's step

    @property
    def session(self) -> str | None:
        """For MindSpace. Over REST there is no conversation, and all of one's files are meant."""
        return str(self.conversation.pk) if self.conversation else None


@dataclass(frozen=True)
class Result:
    reply: str
    data: Any = None
    card: Card | None = None
    focus: Focus | None = None  # what 它 and 第二个 mean from now on


@dataclass(frozen=True)
class Preview:
    """Exactly what a dangerous operation would do. The confirmation holds only while it is so."""

    question: str
    facts: dict[str, str]
    unseen: Any = None  # further JSON that the confirmation depends on
    module: str | None = None  # set for a deploy, which 确认部署 <module> confirms too


@dataclass(frozen=True)
class Operation:
    name: str
    label: str
    description: str  # the handler's docstring
    arguments: type[Arguments]
    handler: Callable[[Call, Any], Result]
    examples: Sequence[str]
    permission: str | None = None  # None: anyone
    route: tuple[str, str] | None = None  # method and path, besides /api/operations/<name>
    guard: Callable[[Call, Any], None] | None = None  # ownership and the like; raises a refusal
    # Slow reading (git, the file store, a sheet), with no lock held and after every check.
    prepare: Callable[[Call, Any], Any] | None = None
    writes: bool = False
    # The rest is for writes.
    sandbox_form: bool = True
    sandbox_permission: str | None = None  # a lesser one that is enough in the sandbox
    # Lets in someone whom the permission keeps out. `guard` limits them; `confirm` is for them.
    also_for: Callable[[Developer], bool] | None = None
    open_to_agents: bool = False  # its handler then only submits the request to the managers
    counted: bool = True  # towards the limit on writes
    confirm: Callable[[Call, Any], Preview | None] | None = None  # makes it dangerous
    undo: Callable[[Call, Any, Image], None] | None = None  # row, earlier values of what changed
    # Refuses an undo that the person could not make now. By default `guard` is asked again.
    undo_guard: Callable[[Call, Any, Image], None] | None = None

    @property
    def is_dangerous(self) -> bool:
        return self.confirm is not None and self.also_for is None

    @cached_property
    def always_confirms(self) -> bool:
        """Unless `confirm` is declared to give None for some arguments."""
        return self.is_dangerous and get_type_hints(self.confirm).get("return", Preview) is Preview

    def admit(self, developer: Developer) -> None:
        try:
            self.require_permission(developer)
        except Denied:
            if not (self.also_for and self.also_for(developer)):
                raise

    def require_permission(self, developer: Developer) -> None:
        """Refuses unless this person's level and environment allow the operation."""
        permission = (developer.in_sandbox and self.sandbox_permission) or self.permission
        access.require_active(developer)
        if self.open_to_agents and developer.is_agent:
            return
        if self.writes and developer.is_agent:
            raise Denied("Agent 只能查看，这件事要请团队成员来做。")
        what = f"「{self.label}」"
        if permission and self.writes:
            access.require_write(
                developer,
                permission,
                operation=self.name,
                what=what,
                has_sandbox_form=self.sandbox_form,
            )
        elif permission:
            access.require(developer, permission, what)

    def is_open_to(self, developer: Developer) -> bool:
        try:
            self.admit(developer)
        except Denied:
            return False
        return True


OPERATIONS: dict[str, Operation] = {}

Handler = TypeVar("Handler", bound=Callable[[Call, Any], Result])


def operation(label: str, **declaration: Any) -> Callable[[Handler], Handler]:
    """Declares `handler(by, args)`, named after it and with the arguments that `args` is typed as.

    The keywords are the fields of `Operation`.
    """

    def declare(handler: Handler) -> Handler:
        OPERATIONS[handler.__name__] = Operation(
            name=handler.__name__,
            label=label,
            description=handler.__doc__ or label,
            arguments=get_type_hints(handler)["args"],
            handler=handler,
            **declaration,
        )
        return handler

    return declare


def open_to(developer: Developer) -> list[Operation]:
    return [each for each in OPERATIONS.values() if each.is_open_to(developer)]


def tool_of(each: Operation) -> dict[str, Any]:
    return {
        "name": each.name,
        "description": f"{each.description}例如：{'；'.join(each.examples)}",
        "parameters": each.arguments.model_json_schema(),
        "writes": each.writes,
        "dangerous": each.is_dangerous,
    }
