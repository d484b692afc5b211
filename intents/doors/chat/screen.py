"""One open chat page, as the server sees it. Each method gives the HTML that updates it."""

import logging
import time
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth import get_user
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.module_loading import import_string

from accounts import live
from accounts.errors import Denied, Refusal
from accounts.models import Developer
from accounts.parsing import parse_object
from audit.models import Door
from conversations.messages import conversation_of, mark_read
from conversations.models import Message
from intents.dialogue.thinking import think_aside
from intents.dialogue.turn import Said, take_turn
from intents.doors.chat.context import conversation_list, suggestions
from intents.doors.chat.frames import SocketFrame

MOST_TO_CATCH_UP = 300  # a page that has missed more loads afresh
LARGEST_UPDATE = 250_000  # characters of up to four bytes; the server sends no frame over 1 MiB
SESSION_CHECK_SECONDS = 30

logger = logging.getLogger(__name__)


class SignedOut(Exception):
    pass


def holder_of_session(session_key: str | None) -> Developer:
    request = HttpRequest()
    request.session = import_string(f"{settings.SESSION_ENGINE}.SessionStore")(session_key)
    developer = get_user(request)
    if not isinstance(developer, Developer):
        raise SignedOut
    return developer


class Screen:
    def __init__(self, session_key: str | None, conversation_id: UUID, clock: int) -> None:
        self.session_key = session_key
        self.developer = self._check_session()
        self.conversation = conversation_of(self.developer, conversation_id)
        self.clock = clock  # the conversation's tick that the page has seen
        self.newest = 0  # the number of the last sentence that it was sent
        self.is_ahead = clock > self.conversation.clock  # a backup was restored under the page
        self.listed_as: str | None = None  # its title when the list was last sent after a turn

    def _check_session(self) -> Developer:
        developer = holder_of_session(self.session_key)
        self.checked_at = time.monotonic()
        return developer

    def receive(self, raw: str | bytes, channel: str) -> str:
        # Signing out sends a hint at once. This is for a session that expired, or a lost hint.
        if time.monotonic() - self.checked_at > SESSION_CHECK_SECONDS:
            self.developer = self._check_session()
        frame = SocketFrame()
        try:
            frame = SocketFrame.parse(parse_object(raw))
            if frame.seen:
                mark_read(self.conversation)
                return ""
            with live.caused_by(channel, str(self.conversation.pk)):
                return self._speak(frame)
        except Denied:  # the account was deactivated a moment ago
            raise SignedOut from None
        except Refusal as refusal:
            return self._render(problem=str(refusal), answered=frame.id)
        except (OperationalError, InterfaceError):
            raise  # the database may be back in a moment
        except Exception:
            # Dropping the socket would only make the page send the same message again.
            logger.exception("A turn failed")
            return self._render(problem="我这边出了点问题，请稍后再试。", answered=frame.id)

    def _speak(self, frame: SocketFrame) -> str:
        said = Said(
            self.developer,
            self.conversation.pk,
            Door.CHAT,
            frame.text,
            order=frame.order,
            sender_id=frame.id,
            button=frame.button,
            environment=frame.environment,
        )
        turn = take_turn(said)
        if turn.for_model:
            think_aside(turn)
        follows_on = turn.messages and turn.messages[0].number == self.clock + 1
        context = self._advance(turn.messages) if follows_on else self._missed()
        if self.listed_as != turn.conversation.title:  # it moves to the top, or has a new title
            self.listed_as = turn.conversation.title
            context |= conversation_list(self.developer)
        return self._render(**context, answered=frame.id)

    def catch_up(self) -> str:
        return self._render(**self._missed(), **conversation_list(self.developer))

    def refresh(self) -> str:
        """Everything that can change, including who is looking."""
        self.developer = self._check_session()
        return self._render(
            **self._missed(),
            **conversation_list(self.developer),
            suggestions=suggestions(self.developer),
        )

    def draft(self, number: int, text: str) -> str:
        """What the model has said so far to message `number`. Touches no database."""
        return render_to_string("chat/draft.html", {"text": text}) if number >= self.newest else ""

    def trouble(self, sentence: str) -> str:
        """Answers no message, so the page keeps what it has to send. Touches no database."""
        return self._render(problem=sentence)

    def _missed(self) -> dict[str, Any]:
        changed = self.conversation.messages.filter(revision__gt=self.clock).order_by("revision")
        missed = list(changed[: MOST_TO_CATCH_UP + 1])
        if self.is_ahead or len(missed) > MOST_TO_CATCH_UP:
            return {"reload": True}
        return self._advance(missed)

    def _advance(self, messages: list[Message]) -> dict[str, Any]:
        seen = self.clock
        added = sorted((m for m in messages if m.number > seen), key=lambda m: m.number)
        self.newest = max([self.newest, *(m.number for m in added if m.speaker_id)])
        return {
            "clock": max((message.revision for message in messages), default=seen),
            "added": added,
            "revised": [m for m in messages if m.number <= seen],
            "is_unanswered": added and added[-1].speaker_id,
        }

    def _render(self, **context: Any) -> str:
        context |= {"user": self.developer, "conversation": self.conversation}
        context.setdefault("clock", self.clock)
        html = render_to_string("chat/update.html", context)
        self.clock = context["clock"]  # only now: an update that failed has to be made again
        return html if len(html) <= LARGEST_UPDATE else self._render(reload=True)
