"""How far each index has got, and bringing it up to date."""

import time
from dataclasses import dataclass

from django.db import connection
from django.db.models import Max
from tqdm import tqdm

from audit import chain
from audit.models import Entry, IndexMark
from audit.search import tables
from audit.search.sources import Source, sources
from audit.transactions import exclusive

FAR_BEHIND = 5000  # rows; more than a search should have to read for itself
BULK = 50  # batches at once, when nobody else is writing yet
ENTRIES_AT_ONCE = 20  # batches' worth, of which only some are about the source


def mark_of(source: Source) -> IndexMark:
    return IndexMark.objects.filter(pk=source.label).first() or IndexMark(source.label)


def edits(source: Source, mark: IndexMark, until: int | None = None) -> list[tuple[int, int]]:
    """The entries that have changed indexed rows since the mark, each with its row's key."""
    if not (source.is_edited and mark.row):
        return []
    entries = Entry.objects.filter(id__range=(mark.entry + 1, until or 2**62)).order_by("id")
    about = (
        (number, target.partition(":")) for number, target in entries.values_list("id", "target")
    )
    keys = [(number, int(key)) for number, (label, _, key) in about if label == source.label]
    return [(number, key) for number, key in keys if key <= mark.row]


@dataclass(frozen=True)
class _Step:
    rows: int
    is_last: bool


def _step(source: Source, size: int) -> _Step:
    """Reads and folds with no lock. What changes meanwhile is past the mark that it stores."""
    mark = mark_of(source)
    length = chain.length() if source.is_edited else 0
    until = min(length, mark.entry + size * ENTRIES_AT_ONCE) if mark.row else length
    edited = edits(source, mark, until)
    if len(edited) > size:
        edited, until = edited[:size], edited[size - 1][0]
    stale = {key for _, key in edited}
    new = list(source.documents(source.rows.filter(pk__gt=mark.row)[:size]))
    if not (new or stale or (mark.row and until > mark.entry)):
        return _Step(0, is_last=True)
    again = source.documents(source.rows.filter(pk__in=stale)) if stale else ()
    rows = [tables.row_of(document) for document in (*again, *new)]
    with exclusive():
        now = mark_of(source)
        if (now.row, now.entry) == (mark.row, mark.entry):  # or another worker has done it
            tables.delete(source.table, stale)
            tables.insert(source.table, rows)
            IndexMark(source.label, new[-1].key if new else mark.row, until).save()
    return _Step(len(new), is_last=len(new) < size and until == length)


def catch_up(seconds: float = 60) -> None:
    for source in sources().values():
        deadline = time.monotonic() + seconds / len(sources())
        while not _step(source, source.batch).is_last and time.monotonic() < deadline:
            time.sleep(0.001)  # a writer who is waiting goes first


def build_if_far_behind() -> None:
    """Before serving data that was never indexed: after an upgrade or a restore."""
    marks = dict(IndexMark.objects.values_list("pk", "row"))
    for source in sources().values():
        behind = (source.rows.aggregate(last=Max("pk"))["last"] or 0) - marks.get(source.label, 0)
        if behind > FAR_BEHIND:
            with tqdm(desc="建立搜索索引", total=behind, disable=None, leave=False) as bar:
                while not (step := _step(source, source.batch * BULK)).is_last:
                    bar.update(step.rows)
            tables.tidy(source.table)


def forget_deleted(source: Source) -> None:
    for key in tables.keys_without_rows(source.table, source.model._meta.db_table):
        with exclusive():
            tables.delete(source.table, [key])


@exclusive()
def start_afresh() -> None:
    """For PostgreSQL, when its rows have been replaced by a backup's."""
    IndexMark.objects.all().delete()
    with connection.cursor() as cursor:
        cursor.execute(f"TRUNCATE {', '.join(source.table for source in sources().values())}")
