"""Limits on how often, counted from stored rows so that they hold over all doors and processes."""

import math
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from accounts.errors import Limited
from accounts.models import Developer
from audit.compiled import compiled
from audit.models import Entry, Outcome

RowsOf = Callable[[Any], QuerySet[Any]]

MINUTE = timedelta(seconds=60)
TALK_PER_WRITE = 12


def require_fewer(
    rows: QuerySet[Any], limit: int, sentence: str, window: timedelta = MINUTE
) -> None:
    """Refuses if `limit` of the rows have their `at` within the window."""
    start = timezone.now() - window
    _refuse_if_found(_nth_latest(rows, start, limit), start, sentence)


def _require_fewer_by(who: object, rows_of: RowsOf, limit: int, sentence: str) -> None:
    """The same with a compiled query, for the limits that every turn meets."""
    start = timezone.now() - MINUTE
    _refuse_if_found(_nth_latest_by(who, start, rows_of=rows_of, n=limit), start, sentence)


def _nth_latest(rows: QuerySet[Any], start: datetime, n: int) -> QuerySet[Any, tuple[datetime]]:
    return rows.filter(at__gt=start).order_by("-at").values_list("at")[n - 1 : n]


_nth_latest_by = compiled(lambda who, start, rows_of, n: _nth_latest(rows_of(who), start, n))


def _refuse_if_found(found: Iterable[tuple[datetime]], start: datetime, sentence: str) -> None:
    for (oldest,) in found:
        seconds = math.ceil((oldest - start).total_seconds())
        raise Limited(f"{sentence}请过 {seconds} 秒再试。", retry_after=seconds)


def require_write_allowance(developer: Developer) -> None:
    limit = settings.WRITES_PER_MINUTE
    sentence = f"操作太快啦，每分钟最多写入 {limit} 次。"
    _require_fewer_by(developer.number, _counted_writes, limit, sentence)


def _counted_writes(number: str) -> QuerySet[Entry]:
    # `in` rather than `=`: Django writes a bare boolean column, for which SQLite uses no index.
    return Entry.objects.filter(actor=number, counted__in=[True], outcome=Outcome.DONE)


def uncounted_writes(number: str, operations: Iterable[str]) -> QuerySet[Entry]:
    """Someone's entries for these operations, which stand outside the limit on writes."""
    return Entry.objects.filter(
        actor=number, counted__in=[False], outcome=Outcome.DONE, operation__in=operations
    )


def require_talk_allowance(rows: QuerySet[Any]) -> None:
    require_fewer(rows, *_talk_limit())


def require_talk_allowance_by(who: object, rows_of: RowsOf) -> None:
    _require_fewer_by(who, rows_of, *_talk_limit())


def _talk_limit() -> tuple[int, str]:
    limit = settings.WRITES_PER_MINUTE * TALK_PER_WRITE
    return limit, f"请求太多啦，每分钟最多 {limit} 次。"


def require_refusal_allowance(developer: Developer) -> None:
    """Asked before a refusal is audited, so that nobody can flood the audit with them."""
    refused = [outcome for outcome in Outcome if outcome != Outcome.DONE]
    require_talk_allowance(
        Entry.objects.filter(actor=developer.number, counted__in=[False], outcome__in=refused)
    )
