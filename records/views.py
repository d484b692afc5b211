"""Pages that only show records. Changing one is done by talking."""

from functools import partial
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.actor import signed_in
from accounts.listing import FilterForm, choice, containing, list_page
from accounts.models import Module
from records import problems, tickets
from records.broadcasts import broadcasts_for
from records.models import MaintenanceEntry, ProblemReport, Receipt, Syslog, Ticket


class TicketFilters(FilterForm):
    status = choice("状态", [(each, each) for each in (tickets.UNFINISHED, *Ticket.Status.values)])
    priority = choice("优先级", Ticket.Priority.choices)
    module = forms.ModelChoiceField(
        Module.objects.all(),
        label="模块",
        required=False,
        to_field_name="name",
        empty_label="全部模块",
    )
    mine = forms.BooleanField(label="只看我的", required=False)


class ProblemFilters(FilterForm):
    state = choice("状态", ProblemReport.State.choices)


class SyslogFilters(FilterForm):
    type = choice("类型", Syslog.Type.choices)


class MaintenanceFilters(FilterForm):
    type = choice("类型", MaintenanceEntry.Type.choices)


@login_required
def ticket_list(request: HttpRequest) -> HttpResponse:
    search = partial(tickets.search, signed_in(request))
    return list_page(request, "records/tickets.html", TicketFilters, search)


@login_required
def ticket(request: HttpRequest, number: int) -> HttpResponse:
    found = get_object_or_404(tickets.search(signed_in(request)), pk=number)
    return render(request, "records/ticket.html", {"ticket": found})


@login_required
def problem_list(request: HttpRequest) -> HttpResponse:
    def search(keyword: str = "", **exact: str) -> QuerySet[ProblemReport]:
        text = containing(keyword, "title", "description")
        return (
            problems.visible_to(signed_in(request)).filter(text, **exact).prefetch_related("files")
        )

    return list_page(request, "records/problems.html", ProblemFilters, search)


def _log_page(
    request: HttpRequest, logs: QuerySet[Any], filters: type[FilterForm], *also_searched: str
) -> HttpResponse:
    def search(keyword: str = "", **exact: str) -> QuerySet[Any]:
        text = containing(keyword, "content", *also_searched) if keyword else Q()
        return logs.filter(text, **exact).select_related("author")

    return list_page(request, "records/logs.html", filters, search)


@login_required
def syslogs(request: HttpRequest) -> HttpResponse:
    return _log_page(request, Syslog.visible_to(signed_in(request)), SyslogFilters)


@login_required
def maintenance(request: HttpRequest) -> HttpResponse:
    return _log_page(request, MaintenanceEntry.visible_to(signed_in(request)), MaintenanceFilters)


@login_required
def receipts(request: HttpRequest) -> HttpResponse:
    return _log_page(request, Receipt.visible_to(signed_in(request)), FilterForm, "instruction_id")


@login_required
def broadcasts(request: HttpRequest) -> HttpResponse:
    return _log_page(request, broadcasts_for(signed_in(request)), FilterForm, "title")
