"""Locks on the whole installation, held by a process and gone when it dies."""

import logging
import os
import signal
import threading
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from filelock import FileLock, ReadWriteLock, Timeout

CHECK_SECONDS = 2

logger = logging.getLogger(__name__)


@contextmanager
def alone(name: str, otherwise: str | None = None) -> Iterator[None]:
    """Waits for its turn or, given `otherwise`, refuses with that sentence."""
    if connection.vendor == "postgresql":
        with _AdvisoryLock(name, otherwise):
            yield
    else:
        try:
            held = FileLock(settings.DATA_DIR / f"{name}.lock").acquire(blocking=not otherwise)
        except Timeout:
            raise CommandError(otherwise) from None
        with held:
            yield


def running() -> AbstractContextManager[None]:
    """Every command holds this, so that a restore cannot swap the embedded database under one."""
    return _in_use().read_lock() if connection.vendor == "sqlite" else nullcontext()


@contextmanager
def nobody_running(otherwise: str) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(_in_use().write_lock(blocking=False))
        except Timeout:
            raise CommandError(otherwise) from None
        yield


def _in_use() -> ReadWriteLock:
    return ReadWriteLock(settings.DATA_DIR / "running.lock")


class _AdvisoryLock:
    """It lasts as long as its connection, so it has one outside the pool and watches it."""

    def __init__(self, name: str, otherwise: str | None) -> None:
        database: Any = connection
        self.driver, self.address = database.Database, database.get_connection_params()
        self.number, self.otherwise = zlib.crc32(name.encode()), otherwise
        self.released = threading.Event()
        self.keeper = threading.Thread(target=self._keep, name=f"lock-{name}", daemon=True)

    def __enter__(self) -> None:
        if not self._take():
            raise CommandError(self.otherwise)
        self.keeper.start()

    def __exit__(self, *error: object) -> None:
        self.released.set()
        self.keeper.join()
        self.own.close()

    def _take(self) -> bool:
        self.own = self.driver.connect(**self.address, autocommit=True)
        take = "pg_try_advisory_lock" if self.otherwise else "pg_advisory_lock"
        if self.own.execute(f"SELECT {take}(%s)", [self.number]).fetchone() == (False,):
            self.own.close()
        return not self.own.closed

    def _keep(self) -> None:
        """A restart of PostgreSQL frees the lock. Whoever then comes second has to stop."""
        while not self.released.wait(CHECK_SECONDS):
            with suppress(self.driver.OperationalError):
                if not self.own.closed:
                    self.own.execute("SELECT 1")
                elif not self._take():
                    logger.error("%s", self.otherwise)
                    os.kill(os.getpid(), signal.SIGTERM)
                    return
