"""Waiting for one's turn inside a process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection


@contextmanager
def in_turn(lock: "threading.Lock", seconds: float, otherwise: Exception) -> Iterator[None]:
    if not lock.acquire(blocking=False):
        let_connection_go()
        if not lock.acquire(timeout=seconds):
            raise otherwise
    try:
        yield
    finally:
        lock.release()


def let_connection_go() -> None:
    """Back to the pool, which those who wait for something else would otherwise drain."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()
