"""Turning a keyword into a filter."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from django.db.models import Model, Q, QuerySet
from django.db.models.expressions import RawSQL

from audit.folding import fold
from audit.search import indexing, tables
from audit.search.sources import sources

M = TypeVar("M", bound=Model)

EXCERPT = 120  # characters
WIDER = 16  # how much further back each try looks


def words_in(keyword: str) -> list[str]:
    visible = "".join(each for each in fold(keyword) if each.isprintable() or each.isspace())
    return list(dict.fromkeys(visible.split()))


def has_all(words: Sequence[str], text: str, tags: Iterable[str] = ()) -> bool:
    folded = fold(text)
    return all(word in folded or word in map(fold, tags) for word in words)


class _Search:
    def __init__(self, model: type[Model], keyword: str) -> None:
        self.source = source = sources()[model]
        self.words = words_in(keyword)
        mark = indexing.mark_of(source)
        self.stale = {key for _, key in indexing.edits(source, mark)}
        unseen = Q(pk__gt=mark.row) | Q(pk__in=RawSQL(*tables.listed(self.stale)))
        rows = source.rows.filter(unseen if self.stale else Q(pk__gt=mark.row)).order_by()
        self.fresh = [d.key for d in source.documents(rows) if has_all(self.words, d.text, d.tags)]

    def indexed(self, newest: int | None = None) -> tables.Sql:
        return tables.hits(self.source.table, self.words, self.stale, newest)

    def filter(self, newest: int | None = None) -> Q:
        (indexed, values), (fresh, keys) = self.indexed(newest), tables.listed(self.fresh)
        both = f"SELECT * FROM ({indexed}) AS indexed UNION ALL {fresh}"
        return Q(pk__in=RawSQL(both, values + keys))


def matching(model: type[Model], keyword: str) -> Q:
    """Every row that has all the keyword's words, whoever may read it."""
    return _Search(model, keyword).filter() if words_in(keyword) else Q()


def newest_matching(rows: QuerySet[M], keyword: str, enough: int) -> QuerySet[M]:
    """At least the newest `enough` of the rows that match, so a common word costs no more.

    Only for a source whose rows are never edited.
    """
    if not words_in(keyword):
        return rows
    search, reach = _Search(rows.model, keyword), 2 * enough
    while True:
        found = rows.filter(search.filter(reach))
        if tables.count(search.indexed(reach)) < reach or found.count() >= enough:
            return found
        reach *= WIDER


def excerpt(text: str, keyword: str) -> str:
    """A line's worth of the text, from just before the first word that it has."""
    folded = fold(text)
    at = min((folded.find(word) for word in words_in(keyword) if word in folded), default=0)
    start, at = 0, at if len(text) > EXCERPT else 0
    while (ahead := at - len(fold(text[:start])) - EXCERPT // 4) > 0:  # … folds to three dots
        start += max(1, ahead // 3)
    line = " ".join(text[start : start + EXCERPT].split())
    return f"{'…' * bool(start)}{line}{'…' * (start + EXCERPT < len(text))}"
