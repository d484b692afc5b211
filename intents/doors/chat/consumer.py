"""The chat page's socket. It only carries: `Screen` does the work, on the database thread."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from asgiref.sync import sync_to_async
from channels.consumer import get_handler_name
from channels.exceptions import ChannelFull
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from django.http import QueryDict

from accounts import live
from accounts.errors import Refusal
from intents.doors.chat.lookout import WatchedScreen, left_behind
from intents.doors.chat.screen import SignedOut

T = TypeVar("T")

SIGNED_OUT = 4401  # the page goes to the sign-in form instead of reconnecting
TRY_AGAIN = 4503  # the page reconnects and resends; Daphne does not let us send 1011
LOOKOUT_SECONDS = 5

logger = logging.getLogger(__name__)

# A thread of our own keeps its database connection, which Channels' would close at each message.
# Turns commit one at a time anyway, and a second thread only made them a fifth slower.
_thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="chat")


async def _off_loop(work: Callable[..., T], *arguments: Any) -> T:
    def run() -> T:
        try:
            return work(*arguments)
        except (OperationalError, InterfaceError):
            connection.close()  # so that this thread's next piece of work opens a fresh one
            raise

    return await sync_to_async(run, thread_sensitive=False, executor=_thread)()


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
        if not self._from_our_own_page():
            return await self.close()
        session_key = self.scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        conversation_id = self.scope["url_route"]["kwargs"]["conversation_id"]
        try:
            clock = int(QueryDict(self.scope["query_string"]).get("after", "0"))
            self.screen = await _off_loop(WatchedScreen, session_key, conversation_id, clock)
        except (SignedOut, Refusal, ValueError, OperationalError, InterfaceError):
            return await self.close()
        self.groups = [live.group_of(self.screen.developer.pk)]  # Channels leaves it at the end
        await self.channel_layer.group_add(self.groups[0], self.channel_name)
        _watch_over(self)
        await self.accept()
        return await self._show(WatchedScreen.refresh)

    def _from_our_own_page(self) -> bool:
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        ours = {headers.get(b"host"), urlsplit(settings.PUBLIC_URL).netloc}
        with suppress(ValueError):
            return urlsplit(headers.get(b"origin", "")).netloc in ours - {""}
        return False

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        await self._show(WatchedScreen.receive, text_data or bytes_data or "")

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

    async def _show(self, update: Callable[..., str], *arguments: Any) -> None:
        if self.screen is None:
            return
        try:
            if html := await _off_loop(update, self.screen, *arguments):
                await self.send(html)
        except SignedOut:
            self.screen = None
            await self.close(SIGNED_OUT)
        except (OperationalError, InterfaceError) as error:
            logger.warning("The database is away: %s", error)
            self.screen = None
            await self.close(TRY_AGAIN)


_open: set[ChatConsumer] = set()
_lookout: asyncio.Task[None] | None = None


def _watch_over(consumer: ChatConsumer) -> None:
    global _lookout
    _open.add(consumer)
    if _lookout is None or _lookout.done():
        _lookout = asyncio.create_task(_look_out())


async def _look_out() -> None:
    while _open:
        await asyncio.sleep(LOOKOUT_SECONDS)
        consumers = {consumer.screen: consumer for consumer in _open if consumer.screen}
        with suppress(OperationalError, InterfaceError):
            for screen in await _off_loop(left_behind, list(consumers)):
                if (consumer := consumers[screen]) in _open:
                    await consumer.nudge()
