"""Turning the pages of long lists, for the API, the list pages and the admin alike."""

from functools import cached_property
from typing import Any, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import Max, Model, QuerySet

from audit.models import Entry
from audit.search import newest_matching

M = TypeVar("M", bound=Model)

LOOK_AHEAD = 200  # rows, counted from the first of the page


def _is_whole_audit(rows: QuerySet[Any]) -> bool:
    """Its entries are numbered from 1 without a gap, so a number is also a position."""
    return rows.model is Entry and not rows.query.has_filters()


def count_of(rows: QuerySet[Any]) -> int:
    if _is_whole_audit(rows):
        return rows.aggregate(last=Max("pk"))["last"] or 0
    return rows.count()


def stretch(rows: QuerySet[M], start: int, size: int) -> QuerySet[M]:
    """The same as slicing, but only the rows that are shown are read whole and joined."""
    if not start and not rows.query.select_related:
        return rows[:size]
    return rows.filter(pk__in=rows.values("pk")[start : start + size])


class Pages(Paginator):  # type: ignore[type-arg]
    """Counts all the rows."""

    object_list: Any
    has_more = False  # than `count` says

    @cached_property
    def count(self) -> int:
        return count_of(self.object_list)

    def page(self, number: int | str) -> Page[Any]:
        number = self.validate_number(number)
        return Page(self.rows_from((number - 1) * self.per_page), number, self)

    def rows_from(self, start: int) -> Any:
        if _is_whole_audit(self.object_list):
            return self.object_list.filter(pk__lte=self.count - start)[: self.per_page]
        return stretch(self.object_list, start, self.per_page)


class ScannedPages(Pages):
    """For rows that no index can count: looks through them once, and stops soon after the page."""

    def __init__(self, rows: QuerySet[Any], per_page: int, wanted: int) -> None:
        super().__init__(rows, per_page)
        self.start = (wanted - 1) * per_page
        keys = list(rows.values_list("pk", flat=True)[self.start : self.start + LOOK_AHEAD + 1])
        self.keys = keys[:per_page]
        self.has_more = len(keys) > LOOK_AHEAD
        if keys or not self.start:  # past the end, only counting tells where the last page is
            self.count = self.start + min(len(keys), LOOK_AHEAD)

    def rows_from(self, start: int) -> Any:
        if start == self.start:
            return self.object_list.filter(pk__in=self.keys)
        return super().rows_from(start)


def _page_number(typed: str | None) -> int:
    return max(int(typed), 1) if typed and typed.isdecimal() and len(typed) < 10 else 1


def rows_needed(per_page: int, typed: str | None) -> int:
    return (_page_number(typed) - 1) * per_page + LOOK_AHEAD + 1


def pages_of(
    rows: QuerySet[Any], per_page: int, typed: str | None, is_search: bool, keyword: str = ""
) -> Pages:
    """`typed` is the number of the page that will be asked for, as the address has it.

    A `keyword` is looked up in the index, only as far back as that page needs.
    """
    if is_search or (rows.model is Entry and not _is_whole_audit(rows)):
        found = newest_matching(rows, keyword, rows_needed(per_page, typed))
        return ScannedPages(found, per_page, _page_number(typed))
    return Pages(rows, per_page)
