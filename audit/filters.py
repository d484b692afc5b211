"""Narrowing the audit without reading all of it."""

from datetime import date, timedelta
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.cache import cache
from django.db.models import Max, Min, QuerySet
from django.http import HttpRequest
from django.utils.timezone import localdate

from audit import chain
from audit.days import Period
from audit.models import Entry

DAY = timedelta(days=1)


def during(entries: QuerySet[Entry], first: date, last: date) -> QuerySet[Entry]:
    """From the first day to the last, both whole, in the team's zone."""
    period = Period(first, last).covers("at")
    # Every index ends in the number, so a range of numbers narrows the other filters too.
    ends = Entry.objects.filter(period).aggregate(low=Min("id"), high=Max("id"))
    return entries.filter(period, id__range=(ends["low"] or 0, ends["high"] or 0))


def seen_so_far() -> set[tuple[str, str, str]]:
    """Each actor, name and operation. Entries never change, so a process reads each just once."""
    read, seen = cache.get("audit.seen", (0, set()))
    length = chain.length()
    new = Entry.objects.filter(id__gt=read, id__lte=length).order_by()
    seen.update(new.values_list("actor", "actor_name", "operation").distinct())
    cache.set("audit.seen", (length, seen), timeout=None)
    return set(seen)


class PeriodFilter(admin.SimpleListFilter):
    """In place of `date_hierarchy`, which converts every entry's time for each page."""

    title = "时间"
    parameter_name = "period"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        oldest, today = Entry.objects.last(), localdate()
        self.periods = {
            "today": ("今天", today, today),
            "week": ("过去 7 天", today - 6 * DAY, today),
        }
        last = today
        while oldest and last >= localdate(oldest.at):
            first, year, month = last.replace(day=1), last.year, last.month
            self.periods.setdefault(f"{year}", (f"{year}年", first.replace(month=1), last))
            self.periods[f"{year}-{month}"] = (f"{year}年{month}月", first, last)
            last = first - DAY
        return [(key, label) for key, (label, _, _) in self.periods.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Entry]) -> QuerySet[Entry]:
        chosen = self.value()
        if chosen is None:
            return queryset
        if chosen not in self.periods:
            raise IncorrectLookupParameters
        _, first, last = self.periods[chosen]
        return during(queryset, first, last)


class SeenFilter(admin.SimpleListFilter):
    """In place of Django's filter for a plain column, which reads every row for its choices."""

    parameter_name: str

    def queryset(self, request: HttpRequest, queryset: QuerySet[Entry]) -> QuerySet[Entry]:
        return queryset.filter(**self.used_parameters)


class ActorFilter(SeenFilter):
    title = "操作者"
    parameter_name = "actor"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        names: dict[str, set[str]] = {}
        for number, name, _ in seen_so_far():
            names.setdefault(number, set()).add(name)
        return [(number, "、".join(sorted(names[number]))) for number in sorted(names)]


class OperationFilter(SeenFilter):
    title = "操作"
    parameter_name = "operation"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return sorted({(operation, operation) for _, _, operation in seen_so_far()})
