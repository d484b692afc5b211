"""The audit as a CSV file that Excel opens rightly."""

import codecs
import csv
import io
import json
import re
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from datetime import tzinfo
from itertools import islice
from tempfile import TemporaryFile
from typing import Any

from asgiref.sync import sync_to_async
from django.db.models import QuerySet
from django.utils.timezone import get_current_timezone

from audit.folding import narrow
from audit.models import Door, Entry, Environment, Outcome

COLUMNS = [
    *("id", "at", "actor", "actor_name", "door", "environment", "operation", "outcome"),
    *("summary", "sentence", "arguments", "target", "before", "after"),
]
ROWS_AT_ONCE = 500
LONGEST_CELL = 32_767  # UTF-16 units; Excel spills a longer one into the following rows
CUT = "…（太长，完整内容请在审计页面查看）"

# What Excel would run as a formula, or rewrite as a number or a date.
_NOT_TAKEN_AS_TEXT = re.compile(r"\s*([=+@-]|[\d.][\d\s.,:/%eE+年月日-]*$)")
_LABELS = {
    "door": dict(Door.choices),
    "environment": dict(Environment.choices),
    "outcome": dict(Outcome.choices),
}


def csv_pieces(
    entries: QuerySet[Entry], on_rows: Callable[[int], object] = lambda count: None
) -> Iterator[bytes]:
    """Newest first. No query stays open between pieces, however slowly they are taken."""
    headings = [Entry._meta.get_field(name).verbose_name for name in COLUMNS]  # type: ignore[union-attr]
    yield codecs.BOM_UTF8 + _lines([headings])  # without the mark, Excel reads GBK
    zone = get_current_timezone()
    with TemporaryFile("w+") as numbers:  # the filters run once, whatever they cost
        found = entries.order_by("-id").values_list("id", flat=True)
        numbers.writelines(f"{number}\n" for number in found.iterator())
        numbers.seek(0)
        while batch := [int(line) for line in islice(numbers, ROWS_AT_ONCE)]:
            rows = Entry.objects.filter(id__in=batch).values(*COLUMNS)
            yield _lines(_row(entry, zone) for entry in rows)
            on_rows(len(batch))


async def csv_of(entries: QuerySet[Entry]) -> AsyncIterator[bytes]:
    """For a response: under ASGI, Django would gather a plain iterator whole."""
    pieces = csv_pieces(entries)
    while piece := await sync_to_async(lambda: next(pieces, b""))():
        yield piece


def _row(entry: Mapping[str, Any], zone: tzinfo) -> list[object]:
    shown = {name: labels.get(entry[name]) for name, labels in _LABELS.items()}
    shown |= {"id": entry["id"], "at": f"{entry['at'].astimezone(zone):%Y-%m-%d %H:%M:%S}"}
    return [shown.get(name) or _cell(entry[name]) for name in COLUMNS]


def _cell(value: object) -> str:
    if not value:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if _NOT_TAKEN_AS_TEXT.match(narrow(text)):
        text = f"'{text}"
    units = text.encode("utf-16-le")
    if len(units) > 2 * LONGEST_CELL:
        return units[: 2 * (LONGEST_CELL - len(CUT))].decode("utf-16-le", "ignore") + CUT
    return text


def _lines(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()
