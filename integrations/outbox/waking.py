"""Waking a worker. A wake-up is only a hint: the sweep finds whatever a lost one was for."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from celery import current_app
from django.db import transaction
from kombu.exceptions import OperationalError

from integrations.outbox.registry import SERVICES

logger = logging.getLogger(__name__)

WORK_TASK = "integrations.work"
HEAD_START = 0.005  # seconds for the reply to leave before a worker competes with it
SHORTEST_GAP = 0.1  # seconds between wake-ups for one service, so that a burst shares them
LONGEST_COUNTDOWN = 60  # seconds; a broker is not trusted with more

# The broker is a network away too, so the caller's thread never speaks to it.
_senders = ThreadPoolExecutor(8, thread_name_prefix="outbox-waking")
_pending: set[str] = set()
_last_sent: dict[str, float] = {}
_at_work: defaultdict[str, set[int]] = defaultdict(set)


def wake(service: str, after: float = 0) -> None:
    """Has a worker look at the service's jobs, so many seconds after the commit."""

    def committed() -> None:
        if after > 0:
            _senders.submit(_send, service, after)
        elif service not in _pending and not _slots_taken(service):
            _pending.add(service)
            _senders.submit(_send_soon, service)

    if after <= LONGEST_COUNTDOWN:
        transaction.on_commit(committed, robust=True)


@contextmanager
def at_work(service: str) -> Iterator[None]:
    """For a worker that will look for the next job when this one ends, and so needs no waking."""
    _at_work[service].add(threading.get_ident())
    try:
        yield
    finally:
        _at_work[service].discard(threading.get_ident())


def _slots_taken(service: str) -> bool:
    return service in SERVICES and len(_at_work[service]) >= SERVICES[service].slots


def _send_soon(service: str) -> None:
    time.sleep(max(HEAD_START, _last_sent.get(service, 0) + SHORTEST_GAP - time.monotonic()))
    _last_sent[service] = time.monotonic()
    _pending.discard(service)
    _send(service)


def _send(service: str, countdown: float = 0) -> None:
    try:
        current_app.tasks[WORK_TASK].apply_async((service,), countdown=countdown, retry=False)
    except OperationalError as error:
        logger.warning("No worker could be woken for %s: %s", service, error)
