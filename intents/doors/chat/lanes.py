"""Where the sockets' database work runs."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import InterfaceError, OperationalError, connections

from audit.waiting import let_connection_go

T = TypeVar("T")

PATIENCE = 0.012  # seconds that work may take before the next goes past it
MOST_PATIENCE = 0.5
MOST_AT_ONCE = 64
MOST_SPARE = 4


class Lane:
    """One thread, which keeps its connection. Slow work is left with it, and another takes over.

    Turns that overlap only fight over the interpreter, so quick ones go one after the other.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._thread = ThreadPoolExecutor(1, name)
        self._spare: list[ThreadPoolExecutor] = []
        self._line = asyncio.Lock()
        self._places = asyncio.Semaphore(MOST_AT_ONCE)
        self._latest: asyncio.Future[Any] | None = None
        self._due = 0.0
        self._overtaken = 0

    async def run(self, work: Callable[..., T], *arguments: Any) -> T:
        loop = asyncio.get_running_loop()
        async with self._places:
            async with self._line:
                if self._latest and not self._latest.done():
                    await asyncio.wait([self._latest], timeout=self._due - loop.time())
                    if not self._latest.done():
                        self._overtake(loop)
                self._latest = job = loop.run_in_executor(self._thread, _run, work, arguments)
                # On a starved machine all work is slow, and more threads only make it worse.
                self._due = loop.time() + min(PATIENCE * 2**self._overtaken, MOST_PATIENCE)
            return await asyncio.shield(job)  # its thread is busy even if its socket has gone

    def _overtake(self, loop: asyncio.AbstractEventLoop) -> None:
        slow = self._thread
        self._overtaken += 1
        self._thread = self._spare.pop() if self._spare else ThreadPoolExecutor(1, self._name)
        loop.run_in_executor(slow, let_connection_go).add_done_callback(lambda _: self._rest(slow))

    def _rest(self, thread: ThreadPoolExecutor) -> None:
        self._overtaken -= 1
        if len(self._spare) < MOST_SPARE:
            self._spare.append(thread)
        else:
            thread.submit(connections.close_all)
            thread.shutdown(wait=False)


def _run(work: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    try:
        return work(*arguments)
    except (OperationalError, InterfaceError):
        connections.close_all()  # so that this thread's next piece of work opens a fresh one
        raise
