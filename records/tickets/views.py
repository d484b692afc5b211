"""The list, the board and a ticket's page. Their controls send orders to the gate."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Case, Q, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from accounts import access
from accounts.actor import signed_in
from accounts.listing import ROWS_PER_PAGE
from accounts.models import Developer, Module
from audit.days import named_period
from audit.paging import pages_of
from records import problems
from records.models import Ticket
from records.tickets import finding, labels, rights
from records.tickets.cards import steps_for, ticket_card
from records.tickets.filters import TicketFilters
from records.tickets.history import timeline_of

ON_BOARD = 20  # in each column
JUST_CLOSED = 500


def _choices(reader: Developer) -> dict[str, Any]:
    """What the controls offer."""
    today, monday = timezone.localdate(), named_period("this_week").first
    days = {
        "今天": today,
        "明天": today + timedelta(days=1),
        "本周五": monday + timedelta(days=4),
        "下周五": monday + timedelta(days=11),
    }
    return {
        "people": sorted(Developer.objects.people(), key=lambda person: person != reader),
        "statuses": Ticket.Status.values,
        "priorities": Ticket.Priority.values,
        "days": {name: day.isoformat() for name, day in days.items() if day >= today},
    }


def _overview(request: HttpRequest) -> tuple[TicketFilters, dict[str, Any]]:
    reader = signed_in(request)
    context = _choices(reader)
    form = TicketFilters(request.GET, reader, context["people"])
    return form, context | {
        "form": form,
        "modules": form.modules,
        "labels": form.labels,
        "may_change": rights.writes_for_real(reader) or rights.practises(reader),
        "waiting_reports": problems.waiting_for(reader).count(),
    }


def _found(request: HttpRequest, form: TicketFilters, **others: Any) -> QuerySet[Ticket]:
    if not form.is_valid():
        return Ticket.objects.none()
    return finding.search(signed_in(request), **form.chosen | others).defer("description")


@login_required
def ticket_list(request: HttpRequest) -> HttpResponse:
    form, context = _overview(request)
    number = request.GET.get("page")
    # As for a search, counting stops soon after the page: all of them would take longer than it.
    pages = pages_of(_found(request, form), ROWS_PER_PAGE, number, is_search=True)
    return render(request, "tickets/list.html", context | {"page": pages.get_page(number)})


def _just_closed(request: HttpRequest, form: TicketFilters) -> list[Ticket]:
    """The latest first, and then those that a sheet brought in closed without saying when.

    Only a search or a period goes back through all that was ever closed.
    """
    found = _found(request, form, status=finding.EVERY_STATUS)
    goes_back = form.is_valid() and {"keyword", "created", "closed"} & form.chosen.keys()

    def latest(kind: Q, *order: str) -> QuerySet[Ticket]:
        recent = Ticket.objects.filter(kind).order_by(*order).values("pk")[:JUST_CLOSED]
        return found.filter(kind if goes_back else Q(pk__in=recent)).order_by(*order)

    shown = list(latest(Q(closed_at__isnull=False), "-closed_at", "-id")[: ON_BOARD + 1])
    undated = latest(Q(status=Ticket.Status.DONE), "-id").filter(closed_at=None)
    return [*shown, *undated[: ON_BOARD + 1 - len(shown)]]


@login_required
def board(request: HttpRequest) -> HttpResponse:
    form, context = _overview(request)
    del form.fields["status"]
    columns = []
    for status in Ticket.Status.values:
        is_done = status == Ticket.Status.DONE
        found = _just_closed(request, form) if is_done else _found(request, form, status=status)
        shown = list(found[: ON_BOARD + 1])
        columns.append(
            {
                "status": status,
                "tickets": shown[:ON_BOARD],
                "more": shown[ON_BOARD:],
                "is_done": is_done,
            }
        )
    return render(request, "tickets/board.html", context | {"columns": columns})


@login_required
def ticket(request: HttpRequest, number: int) -> HttpResponse:
    reader = signed_in(request)
    found = get_object_or_404(finding.search(reader), pk=number)
    within_reach = rights.practises(reader) if found.sandbox else rights.writes_for_real(reader)
    may_edit = within_reach and rights.is_editor(reader, found)
    context = _choices(reader) | {
        "ticket": found,
        "timeline": timeline_of(found),
        "steps": steps_for(ticket_card(found), reader),
        "modules": Module.objects.values_list("name", flat=True),
        "labels": [name for name in labels.in_use(reader) if name not in found.labels],
        "may_edit": may_edit,
        "may_move": may_edit or (within_reach and found.assignee == reader),
        "may_answer": within_reach or (not found.sandbox and rights.is_party(reader, found)),
        "may_attach": access.has(reader, "file:write"),
        "may_mention": rights.writes_for_real(reader),
    }
    return render(request, "tickets/ticket.html", context)


@login_required
def problem_list(request: HttpRequest) -> HttpResponse:
    reader = signed_in(request)
    waiting = set(problems.waiting_for(reader).values_list("pk", flat=True))
    reports = problems.visible_to(reader).prefetch_related("files")
    waiting_first = reports.order_by(
        Case(When(state=problems.State.WAITING, then=0), default=1), "-id"
    )
    context = {
        "page": Paginator(waiting_first, ROWS_PER_PAGE).get_page(request.GET.get("page")),
        "waiting_reports": len(waiting),
        "to_decide": waiting if rights.writes_for_real(reader) else set(),
    }
    return render(request, "tickets/problems.html", context)
