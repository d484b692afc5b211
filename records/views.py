"""Pages that only show records. Changing one is done by talking."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from accounts.actor import signed_in
from accounts.listing import FilterForm, choice, list_page
from records.broadcasts import broadcasts_for
from records.models import MaintenanceEntry, Receipt, Syslog


class SyslogFilters(FilterForm):
    type = choice("类型", Syslog.Type.choices)


class MaintenanceFilters(FilterForm):
    type = choice("类型", MaintenanceEntry.Type.choices)


def _log_page(request: HttpRequest, logs: QuerySet[Any], filters: type[FilterForm]) -> HttpResponse:
    search = logs.select_related("author").filter
    return list_page(request, "records/logs.html", filters, search, indexed=True)


@login_required
def syslogs(request: HttpRequest) -> HttpResponse:
    return _log_page(request, Syslog.visible_to(signed_in(request)), SyslogFilters)


@login_required
def maintenance(request: HttpRequest) -> HttpResponse:
    return _log_page(request, MaintenanceEntry.visible_to(signed_in(request)), MaintenanceFilters)


@login_required
def receipts(request: HttpRequest) -> HttpResponse:
    return _log_page(request, Receipt.visible_to(signed_in(request)), FilterForm)


@login_required
def broadcasts(request: HttpRequest) -> HttpResponse:
    return _log_page(request, broadcasts_for(signed_in(request)), FilterForm)
