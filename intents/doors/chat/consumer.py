"""The chat page's socket. It only carries: `Screen` does the work, off the event loop."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from channels.consumer import get_handler_name
from channels.exceptions import ChannelFull
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import QueryDict

from accounts import live
from accounts.errors import Refusal
from accounts.outages import database_trouble
from intents.doors.chat.lanes import Lane
from intents.doors.chat.screen import SignedOut
from intents.doors.chat.stragglers import WatchedScreen, left_behind

SIGNED_OUT = 4401  # the page goes to the sign-in form instead of reconnecting
TRY_AGAIN = 4503  # the page reconnects and resends; Daphne does not let us send 1011
STRAGGLER_SECONDS = 5

logger = logging.getLogger(__name__)

# Apart, so that a broadcast to a thousand pages keeps nobody's turn waiting.
_turns, _updates = Lane("turns"), Lane("updates")


def is_from_our_own_page(scope: Any) -> bool:
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    ours = {headers.get(b"host"), urlsplit(settings.PUBLIC_URL).netloc}
    with suppress(ValueError):
        return urlsplit(headers.get(b"origin", "")).netloc in ours - {""}
    return False


class ChatConsumer(AsyncWebsocketConsumer):
    screen: WatchedScreen | None = None

    async def __call__(self, *connection: Any) -> None:
        try:
            await super().__call__(*connection)
        finally:
            _open.discard(self)

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels' own would first visit its database thread, which this consumer never uses.
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        if not is_from_our_own_page(self.scope):
            return await self.close()
        session_key = self.scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        conversation_id = self.scope["url_route"]["kwargs"]["conversation_id"]
        try:
            clock = int(QueryDict(self.scope["query_string"]).get("after", "0"))
            self.screen = await _updates.run(WatchedScreen, session_key, conversation_id, clock)
        except (SignedOut, Refusal, ValueError, OperationalError, InterfaceError):
            return await self.close()
        self.groups = [live.group_of(self.screen.developer.pk)]  # Channels leaves it at the end
        await self.channel_layer.group_add(self.groups[0], self.channel_name)
        _watch_over(self)
        await self.accept()
        return await self._show(WatchedScreen.refresh)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        raw = text_data or bytes_data or ""
        await self._show(WatchedScreen.receive, raw, self.channel_name, lane=_turns)

    async def conversation_changed(self, event: dict[str, Any]) -> None:
        screen = self.screen
        if screen is None:
            return
        is_open_here = event["conversation"] == str(screen.conversation.pk)
        if not (is_open_here and 0 < event["clock"] <= screen.clock):
            await self._show(WatchedScreen.catch_up)

    async def model_talking(self, event: dict[str, Any]) -> None:
        screen = self.screen
        is_open_here = screen and event["conversation"] == str(screen.conversation.pk)
        if screen and is_open_here and (html := screen.draft(event["number"], event["text"])):
            await self.send(html)

    async def account_changed(self, event: dict[str, Any]) -> None:
        await self._show(WatchedScreen.refresh)

    async def nudge(self) -> None:
        with suppress(ChannelFull):
            await self.channel_layer.send(self.channel_name, {"type": "account.changed"})

    async def _show(self, work: Callable[..., str], *arguments: Any, lane: Lane = _updates) -> None:
        if (screen := self.screen) is None:
            return
        try:
            if html := await lane.run(work, screen, *arguments):
                await self.send(html)
        except SignedOut:
            self.screen = None
            await self.close(SIGNED_OUT)
        except (OperationalError, InterfaceError) as error:
            logger.warning("The database is away: %s", error)
            await self.send(screen.trouble(database_trouble(error)))
            self.screen = None
            await self.close(TRY_AGAIN)


_open: set[ChatConsumer] = set()
_search: asyncio.Task[None] | None = None


def _watch_over(consumer: ChatConsumer) -> None:
    global _search
    _open.add(consumer)
    if _search is None or _search.done():
        _search = asyncio.create_task(_find_stragglers())


async def _find_stragglers() -> None:
    while _open:
        await asyncio.sleep(STRAGGLER_SECONDS)
        consumers = {consumer.screen: consumer for consumer in _open if consumer.screen}
        with suppress(OperationalError, InterfaceError):
            for screen in await _updates.run(left_behind, list(consumers)):
                if (consumer := consumers[screen]) in _open:
                    await consumer.nudge()
