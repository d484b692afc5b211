"""All that the rest of Guanghu knows of a messenger."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from logging import getLogger
from typing import Annotated, Any, Protocol

from django.utils import timezone
from pydantic import BaseModel, BeforeValidator, Field

from audit.models import Door
from integrations import outbox
from integrations.messengers.markup import Line

logger = getLogger(__name__)

Json = dict[str, Any]
# JSON can carry a NUL or half of an emoji, and no database will.
Text = Annotated[str, BeforeValidator(lambda text: re.sub("[\0\ud800-\udfff]", "\ufffd", text))]
Id = Annotated[str, Field(pattern=r"^[!-~]{0,128}$")]


class Address(BaseModel, frozen=True):
    """A group if it names one, or else the private chat with the person."""

    person: Id = ""  # empty for someone whom the messenger will not identify
    group: Id = ""
    reply_to: Text = ""  # the messenger's handle for answering one message there; it may lapse

    @property
    def in_private(self) -> "Address":
        return Address(person=self.person) if self.group else self


class Attachment(BaseModel):
    handle: Text
    name: Text = ""  # a picture has none


class Incoming(BaseModel):
    """A message for the bot, or a press of its button. With no text or files it was unreadable."""

    id: Annotated[Id, Field(min_length=1)]
    origin: Address
    sent_at: datetime = Field(default_factory=timezone.now)
    text: Text = ""
    files: list[Attachment] = []
    mentioned: dict[Text, Id] = {}  # people, by the name that follows their @ in the text
    group_name: Text = ""
    button: Text = ""  # the subject of the card whose button sent the text


@dataclass(frozen=True)
class Button:
    label: str
    says: str
    subject: str = ""
    is_primary: bool = False


@dataclass(frozen=True)
class Outgoing:
    id: str  # the same at each try, so that a messenger which can will drop a repeat
    lines: list[Line]
    buttons: list[Button]


class Socket(Protocol):
    def frames(self) -> Iterator[str | bytes | None]:
        """Until the socket is closed. None comes after each quiet moment."""

    def send(self, frame: str | bytes) -> None: ...


Keep = Callable[[Incoming], None]


class Messenger(ABC):
    """Its calls raise `Limited`, `Unavailable`, `Denied` (of our app) or `Invalid`."""

    door: Door

    @property
    def key(self) -> str:
        return self.door.value

    @property
    def label(self) -> str:
        return self.door.label

    @property
    def service(self) -> outbox.Service:
        return outbox.Service(self.key, self.label, slots=2)

    @property
    @abstractmethod
    def app(self) -> str:
        """Our app's id. People's ids mean nothing under another."""

    def is_set_up(self) -> bool:
        return bool(self.app)

    @abstractmethod
    def socket_address(self) -> str:
        """A new one for each connection. Asking opens none, and so disturbs none."""

    @abstractmethod
    def listen(self, socket: Socket, keep: Keep) -> None:
        """Acknowledges a message only when `keep` has returned. Returns to be connected anew."""

    @abstractmethod
    def send(self, to: Address, message: Outgoing) -> None: ...

    @abstractmethod
    def download(self, incoming: Incoming, file: Attachment, most_bytes: int) -> bytes: ...

    def name_of_group(self, incoming: Incoming) -> str:
        return incoming.group_name


@contextmanager
def passing_over_nonsense(messenger: Messenger) -> Iterator[None]:
    """One frame that cannot be read must not end the connection."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        logger.warning("%s sent something unreadable (%s)", messenger.key, type(error).__name__)
