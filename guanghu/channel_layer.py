import asyncio
import time
from contextlib import suppress
from typing import Any

from channels.exceptions import ChannelFull
from channels.layers import InMemoryChannelLayer


class InProcessLayer(InMemoryChannelLayer):
    """The stock layer does not wake the server's loop when another thread sends; this one does."""

    server_loop: asyncio.AbstractEventLoop | None = None
    cleaned_at = 0.0

    async def group_add(self, group: str, channel: str) -> None:
        self.server_loop = asyncio.get_running_loop()
        await super().group_add(group, channel)

    async def group_send(self, group: str, message: dict[str, Any]) -> None:
        self.offer(group, message)

    def offer(self, group: str, message: dict[str, Any], but: str | None = None) -> None:
        """`group_send` from any thread, without waiting, to every channel `but` one."""
        channels = [each for each in list(self.groups.get(group, ())) if each != but]
        if channels and self.server_loop and self.server_loop.is_running():
            asyncio.run_coroutine_threadsafe(self._send_each(channels, message), self.server_loop)

    async def _send_each(self, channels: list[str], message: dict[str, Any]) -> None:
        for channel in channels:
            with suppress(ChannelFull):
                await self.send(channel, message)

    def _clean_expired(self) -> None:
        # The stock layer walks every socket's queue at each send and each receive.
        if time.monotonic() - self.cleaned_at > 1:
            self.cleaned_at = time.monotonic()
            super()._clean_expired()  # type: ignore[misc]
