"""Hints to a person's open pages. One may be lost, so a page always reads the facts afresh."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from channels.layers import get_channel_layer
from django.db import transaction

from accounts.models import Developer

_cause: ContextVar[tuple[str, str] | None] = ContextVar("cause", default=None)


@contextmanager
def caused_by(channel: str, conversation: str) -> Iterator[None]:
    """A socket that reads its own conversation afterwards anyway gets no hints about it."""
    token = _cause.set((channel, conversation))
    try:
        yield
    finally:
        _cause.reset(token)


def group_of(developer_id: int) -> str:
    return f"developer.{developer_id}"


def hint(developer_id: int, kind: str, **details: Any) -> None:
    """Sent once the transaction commits. `kind` names the chat socket's handler."""
    layer: Any = get_channel_layer()  # one of ours, which have `offer`
    message, cause = {"type": kind, **details}, _cause.get()
    but = cause[0] if cause and cause[1] == details.get("conversation") else None
    transaction.on_commit(lambda: layer.offer(group_of(developer_id), message, but), robust=True)


def account_changed(developer: Developer) -> None:
    """Open pages show the new level or environment, or close if the session is over."""
    hint(developer.pk, "account.changed")
