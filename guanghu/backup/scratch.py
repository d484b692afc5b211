"""A private folder for a backup or restore under way. It holds the keys, so it must not stay."""

import secrets
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Around all work in scratch folders. Being told to stop unwinds it, as Ctrl-C does."""
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], lambda number, _: sys.exit(128 + number))
    with _lock():
        try:
            _clear()
            yield
        finally:
            _clear()


def folder_in(parent: Path) -> Path:
    folder = parent / f".guanghu-{secrets.token_hex(6)}"
    # Noted first, so that a later command finds what a kill leaves.
    (settings.DATA_DIR / f"scratch{folder.name}").symlink_to(folder)
    folder.mkdir(mode=0o700)
    return folder


def clear_leftovers() -> None:
    if _notes():
        with suppress(Timeout), _lock().acquire(blocking=False):
            _clear()


def _clear() -> None:
    for note in _notes():
        shutil.rmtree(note.readlink(), ignore_errors=True)
        note.unlink()


def _lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "scratch.lock")


def _notes() -> list[Path]:
    return list(settings.DATA_DIR.glob("scratch.guanghu-*"))
