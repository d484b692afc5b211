"""The releases' pages. They only show, but for an approver's two buttons."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh, trigger_client_event

from accounts.actor import acting, signed_in
from accounts.errors import Refusal
from accounts.listing import FilterForm, choice, containing, list_page
from approvals import decisions
from approvals.backends import backend_named
from approvals.cards import approval_card, change_data, release_card, shared_url
from approvals.comparison import compare, frame_sources
from approvals.models import Approval, Release, State
from approvals.sites import origins
from audit.models import Door

FILES_PER_PAGE = 20


class ReleaseFilters(FilterForm):
    kind = choice("类型", Release.Kind.choices)
    state = choice("状态", State.choices)
    waiting = forms.BooleanField(label="等我授权", required=False)


@login_required
def release_list(request: HttpRequest) -> HttpResponse:
    me = signed_in(request)

    def search(keyword: str = "", waiting: bool = False, **exact: Any) -> QuerySet[Release]:
        found = Release.objects.seen_by(me).filter(**exact)
        if keyword:
            words = containing(keyword, "folder", "subject")
            found = found.filter(words | Q(commit__istartswith=keyword))
        return found.waiting_for(me) if waiting else found

    return list_page(request, "approvals/releases.html", ReleaseFilters, search)


def release(request: HttpRequest, release_id: int) -> HttpResponse:
    """An open page asks again every few seconds, saying how many steps it has seen."""
    if "seen" in request.GET and not request.user.is_authenticated:
        return HttpResponseClientRefresh()
    return _release(request, release_id)


@login_required
def _release(request: HttpRequest, release_id: int) -> HttpResponse:
    me = signed_in(request)
    found = get_object_or_404(Release.objects.seen_by(me), pk=release_id)
    if request.GET.get("seen") == str(found.events.count()):
        return HttpResponse(status=204)
    card = release_card(found)
    if mine := found.approvals.filter(approver=me).first():
        card = approval_card(card, mine)
    changes = found.changes.all() if found.reviewed else found.changes.none()
    page = Paginator(changes, FILES_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "release": found,
        "card": card | {"may_waive": me.is_manager},
        "page": page,
        "changes": [change_data(change) for change in page],
        "comparison": compare(found, request.GET.get("compare", "")),
        "shared_url": backend_named(found.backend).keeps_previews and shared_url(found),
        "link_expiry": origins.expiry_of(found),
    }
    response = render(request, "approvals/release.html", context)
    response.frame_sources = frame_sources()  # type: ignore[attr-defined]
    return response


@require_POST
def decide(request: HttpRequest, release_id: int) -> HttpResponse:
    if not request.user.is_authenticated:
        return HttpResponseClientRefresh()
    if request.POST.get("decision") not in Approval.Decision.values:
        return HttpResponseBadRequest()
    decision = Approval.Decision(request.POST["decision"])
    by = acting(signed_in(request), Door.PAGE)
    try:
        decisions.decide(by, release_id, decision, request.POST.get("reason", ""))
        outcome = {"tone": "success", "text": f"已记下：{decision.label}。"}
    except Refusal as refusal:
        outcome = {"tone": "error", "text": str(refusal)}
    return trigger_client_event(render(request, "approvals/outcome.html", outcome), "decided")
