"""The part of the account page where people link a messenger, and managers see the groups."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from accounts.actor import acting, signed_in
from accounts.errors import Refusal
from accounts.models import Developer
from audit.models import Door
from conversations.messengers import bindings, groups
from conversations.messengers.models import Binding, TeamGroup
from integrations.messengers import set_up

TEMPLATE = "conversations/messengers.html"


def section_for(developer: Developer) -> dict[str, Any]:
    return {
        "user": developer,
        "names": "或".join(each.label for each in set_up()),
        "bindings": Binding.in_use().filter(developer=developer),
        "groups": TeamGroup.in_use() if developer.is_manager else [],
    }


@never_cache
@require_POST
@login_required
def issue_code(request: HttpRequest) -> HttpResponse:
    try:
        return _section(request, code=bindings.issue_code(acting(signed_in(request), Door.PAGE)))
    except Refusal as refusal:
        return _section(request, problem=refusal)


@never_cache
@require_GET
@login_required
def await_binding(request: HttpRequest) -> HttpResponse:
    """The code stays on the page until it has been used or has lapsed."""
    return HttpResponse(status=204) if bindings.has_code(signed_in(request)) else _section(request)


@require_POST
@login_required
def unbind(request: HttpRequest, binding_id: int) -> HttpResponse:
    developer = signed_in(request)
    binding = get_object_or_404(developer.bindings, pk=binding_id)
    bindings.unbind(acting(developer, Door.PAGE), binding)
    return _section(request)


@require_POST
@login_required
def disconnect_group(request: HttpRequest, group_id: int) -> HttpResponse:
    group = get_object_or_404(TeamGroup.in_use(), pk=group_id)
    try:
        groups.disconnect(acting(signed_in(request), Door.PAGE), group.messenger, group.their_id)
    except Refusal as refusal:
        return _section(request, problem=refusal)
    return _section(request)


def _section(request: HttpRequest, **shown: object) -> HttpResponse:
    return render(request, TEMPLATE, section_for(signed_in(request)) | shown)
