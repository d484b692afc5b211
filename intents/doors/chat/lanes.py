"""Where the sockets' database work runs."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import InterfaceError, OperationalError, connections

T = TypeVar("T")

PATIENCE = 0.008  # seconds that work may take before the next goes past it
MOST_AT_ONCE = 64


class Lane:
    """One thread, which keeps its connection. Slow work is left with it, and another takes over.

    Turns that overlap only fight over the interpreter, so quick ones go one after the other.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._thread = ThreadPoolExecutor(1, name)
        self._line = asyncio.Lock()
        self._places = asyncio.Semaphore(MOST_AT_ONCE)
        self._latest: asyncio.Future[Any] | None = None
        self._due = 0.0

    async def run(self, work: Callable[..., T], *arguments: Any) -> T:
        loop = asyncio.get_running_loop()
        async with self._places:
            async with self._line:
                if self._latest and not self._latest.done():
                    await asyncio.wait([self._latest], timeout=self._due - loop.time())
                    if not self._latest.done():
                        self._overtake()
                self._latest = job = loop.run_in_executor(self._thread, _run, work, arguments)
                self._due = loop.time() + PATIENCE
            return await job

    def _overtake(self) -> None:
        self._thread.submit(connections.close_all)
        self._thread.shutdown(wait=False)
        self._thread = ThreadPoolExecutor(1, self._name)


def _run(work: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    try:
        return work(*arguments)
    except (OperationalError, InterfaceError):
        connections.close_all()  # so that this thread's next piece of work opens a fresh one
        raise
