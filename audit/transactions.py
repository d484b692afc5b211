"""One writer at a time, for as short a time as can be."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import OperationalError, connection, transaction

P = ParamSpec("P")
T = TypeVar("T")

WRITER_LOCK = 1  # the number of PostgreSQL's advisory lock
LONGEST_WAIT = 15  # seconds
LONGEST_SILENCE = 8  # seconds after which PostgreSQL takes the lock from a frozen process
MOST_ATTEMPTS = 120  # a directive may need a slow preparation for each of its hundred steps


class Busy(OperationalError):
    """A wait has run out. Like a database that is away, it is worth another try."""

    def __init__(self, sentence: str = "别的写入一直没有结束，这次没有执行。请稍后再试。") -> None:
        super().__init__(sentence)


class StartOver(BaseException):
    """Takes back the attempt of a `one_commit` function, which is then called again."""

    def __init__(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        self.meanwhile = meanwhile


@dataclass
class _Attempt:
    results: dict[Hashable, tuple[Any, Exception | None]]  # these outlive it
    checks: list[Callable[[], None]] = field(default_factory=list)
    until_the_end: ExitStack = field(default_factory=ExitStack)


class _Thread(threading.local):
    is_writer = False
    attempt: _Attempt | None = None


_thread = _Thread()
# SQLite makes waiting writers poll, which starves some; this lock lines them up instead.
_writer = threading.Lock()


def is_writing() -> bool:
    return _thread.is_writer


@contextmanager
def exclusive() -> Iterator[None]:
    """A transaction that no other writer overlaps, in any process. Joins one that is open.

    What is read inside it stays true until the commit, which is what makes rate limits,
    confirmations, idempotency keys and the audit chain hold in a race.
    """
    if _thread.is_writer:
        yield
    elif attempt := _thread.attempt:
        attempt.until_the_end.enter_context(_locked())
        for check in attempt.checks:
            check()
        yield
    else:
        with _locked():
            yield


def one_commit(work: Callable[P, T]) -> Callable[P, T]:
    """The function holds no lock until its first `exclusive()`, and that one until it returns.

    It may be started over, so it must change nothing but the database and what it has made itself.
    """

    @wraps(work)
    def attempting(*arguments: P.args, **options: P.kwargs) -> T:
        if _thread.attempt or _thread.is_writer:
            return work(*arguments, **options)
        results: dict[Hashable, Any] = {}
        for _ in range(MOST_ATTEMPTS):
            attempt = _Attempt(results)
            try:
                with attempt.until_the_end, _making(attempt):
                    return work(*arguments, **options)
            except StartOver as again:
                meanwhile = again.meanwhile
            meanwhile()
        raise Busy("情况一直在变，这次没有执行。请稍后再试。")

    return attempting


def before_writing(check: Callable[[], None]) -> None:
    """In `one_commit`: runs as the lock is taken, to see that what was read still holds."""
    if _thread.is_writer:
        check()
    else:
        assert _thread.attempt, "only a one_commit function reads before it takes the lock"
        _thread.attempt.checks.append(check)


def unlocked(key: Hashable, slow: Callable[[], T]) -> T:
    """In `one_commit`: what `slow` gives or raises, found once for each key, with no lock held.

    If the lock is held already, the attempt is taken back and finds the result on its next run.
    """
    attempt = _thread.attempt
    if attempt is None:
        return slow()
    if key not in attempt.results:
        find = partial(_find, attempt.results, key, slow)
        if _thread.is_writer:
            raise StartOver(find)
        find()
    result, error = attempt.results[key]
    if error:
        raise error
    return result  # type: ignore[no-any-return]


def _find(results: dict[Hashable, Any], key: Hashable, slow: Callable[[], Any]) -> None:
    with _making(None):
        try:
            results[key] = slow(), None
        except Exception as error:
            results[key] = None, error


@contextmanager
def _making(attempt: _Attempt | None) -> Iterator[None]:
    outer, _thread.attempt = _thread.attempt, attempt
    try:
        yield
    finally:
        _thread.attempt = outer


@contextmanager
def _locked() -> Iterator[None]:
    connection.ensure_connection()  # first: whoever holds the lock must not wait for the pool
    with ExitStack() as held:
        if not _writer.acquire(timeout=LONGEST_WAIT):
            raise Busy
        held.callback(_writer.release)
        with transaction.atomic(durable=True):  # which refuses to be part of another
            transaction.on_commit(held.close)  # later callbacks must not keep writers waiting
            if connection.vendor == "postgresql":  # SQLite's BEGIN IMMEDIATE has done the same
                _lock_postgresql()
            _thread.is_writer = True
            try:
                yield
            finally:
                _thread.is_writer = False


def _lock_postgresql() -> None:
    with connection.cursor() as cursor:
        try:
            cursor.execute(
                "SELECT set_config('lock_timeout', %s, true),"
                " set_config('idle_in_transaction_session_timeout', %s, true),"
                " pg_advisory_xact_lock(%s)",
                [f"{LONGEST_WAIT}s", f"{LONGEST_SILENCE}s", WRITER_LOCK],
            )
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", None) == "55P03":  # lock_not_available
                raise Busy from None
            raise
