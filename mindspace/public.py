"""What opens for people other than the owner: published pages and signed links."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from accounts.errors import NotFound, Refusal
from accounts.tokens import holder_of
from mindspace import assets, links, serving
from mindspace.api.base import error_body, refusal_page, wants_page
from mindspace.models import Asset, Publication

View = Callable[..., HttpResponseBase]


def shown(view: View) -> View:
    """A view that only reads, and whose refusals are a page, or JSON for a script."""

    @wraps(view)
    @require_safe
    def guarded(request: HttpRequest, **named: Any) -> Any:
        try:
            return view(request, **named)
        except Refusal as refusal:
            if wants_page(request):
                return refusal_page(request, refusal)
            status = refusal.http_status
            return JsonResponse(error_body(status, str(refusal)), status=status)

    return guarded


def _is_member(request: HttpRequest) -> bool:
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    return request.user.is_authenticated or bool(token and holder_of(token))


@shown
def published_page(request: HttpRequest, publication_id: str) -> HttpResponseBase:
    publication = links.target_of(request.get_full_path())
    assert isinstance(publication, Publication)
    if publication.members_only and not _is_member(request):
        return redirect_to_login(request.get_full_path())
    name = publication.page.asset.name
    return serving.serve(request, name, publication.version, "preview", publication.key)


@shown
def old_link(request: HttpRequest, user_id: str, name: str) -> HttpResponseBase:
    return redirect(links.canonical_url(links.target_of(request.get_full_path())))


@shown
def shared_file(request: HttpRequest, token: str) -> HttpResponseBase:
    share = links.read_share(token)
    if share.members_only and not _is_member(request):
        return redirect_to_login(request.get_full_path())
    asset = Asset.objects.filter(pk=share.asset_id, owner__is_active=True).first()
    if asset is None:
        raise NotFound("这个文件已经不在了。")
    return serving.serve(request, asset.name, assets.version_of(asset, share.version), "preview")
