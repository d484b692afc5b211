"""The ways to a built-in site, and which of its files answers an address."""

from posixpath import basename

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse
from django.utils.cache import patch_cache_control, patch_vary_headers
from django.utils.encoding import escape_uri_path
from django.views.decorators.http import require_safe

from approvals.models import Deploy, Release, Site, Target, Version
from approvals.sites import origins
from approvals.sites.layout import (
    ENTRY_PAGE,
    NOT_FOUND_PAGE,
    answering_in,
    is_public,
    is_route,
    neighbour_in,
)
from approvals.sites.sending import is_browsing, refuse, send

# For a site on the app's own host. Without allow-same-origin a page is a stranger there: it can
# read none of the app's cookies, pages or API, and the app refuses its forms and sockets.
CONFINED = {
    "Content-Security-Policy": "sandbox allow-scripts allow-forms allow-modals allow-downloads "
    "allow-popups allow-popups-to-escape-sandbox allow-pointer-lock",
    # That makes its own modules, fonts and data foreign to it, so they must be readable by all.
    "Access-Control-Allow-Origin": "*",
    # Under `same-origin`, browsers refuse to open a sandboxed page from a link in another one.
    "Cross-Origin-Opener-Policy": "unsafe-none",
}
NO_PAGE = "地址可能写错了，或者这个模块还没有部署到这里。"
EXPIRED = "这个预览链接不对，或者已经过期了。团队成员可以从光湖的发布页重新打开。"
PRUNED = "这一版没有部署成功，或者已经清理掉了。想再看的话，请重新部署预览。"


@require_safe
def at_own_origin(request: HttpRequest) -> HttpResponseBase:
    label, address = origins.label_in(request.headers["Host"]), request.path.removeprefix("/")
    sites = (site for site in _live_sites() if origins.label_of(site.module) == label)
    if site := next(sites, None):
        response = _answer(request, site.version, address)
        response["Access-Control-Allow-Origin"] = "*"  # other modules load its scripts and fonts
    elif release := origins.release_behind(label):
        response = _preview(request, release, address)
    else:
        response = refuse(EXPIRED if label.startswith("preview-") else NO_PAGE)
    response["Origin-Agent-Cluster"] = "?1"  # so that `document.domain` joins no two sites
    return response


@require_safe
def live(request: HttpRequest, module: str, address: str = "") -> HttpResponseBase:
    site = _live_sites().filter(module=module).first()
    if site is None:
        return _confined(refuse(NO_PAGE))
    moved = _at_its_origin(request, origins.label_of(module), address)
    return _confined(moved or _answer(request, site.version, address, confined=True))


@require_safe
def shared(request: HttpRequest, key: str, module: str, address: str = "") -> HttpResponseBase:
    release = origins.release_behind(key)
    if release is None:
        return _confined(refuse(EXPIRED))
    if module != release.folder:  # by a link such as ../other/
        return _confined(_lead(request, reverse("site", args=[module, ""]), address))
    moved = _at_its_origin(request, key, address)
    return _confined(moved or _preview(request, release, address, confined=True))


@login_required
def latest(request: HttpRequest, module: str, address: str = "") -> HttpResponseBase:
    shown = Deploy.objects.filter(target=Target.PREVIEW, status=Deploy.Status.SUCCEEDED)
    deploy = shown.filter(module__name=module, release__folder=module).last()
    return _let_in(request, deploy.release if deploy else None, address)


@login_required
def pinned(request: HttpRequest, commit: str, module: str, address: str = "") -> HttpResponseBase:
    releases = Release.objects.filter(module__name=module, folder=module, commit=commit)
    return _let_in(request, releases.first(), address)


@login_required
def of_release(request: HttpRequest, release_id: int, address: str = "") -> HttpResponseBase:
    return _let_in(request, Release.objects.filter(pk=release_id).first(), address)


def _let_in(request: HttpRequest, release: Release | None, address: str) -> HttpResponseBase:
    if release is None:
        return refuse(NO_PAGE)
    root = reverse("shared-site", args=[origins.key_for(release), release.folder, ""])
    return _lead(request, root, address)


def _at_its_origin(request: HttpRequest, label: str, address: str) -> HttpResponseBase | None:
    """Names under .localhost are of use only on this machine, and there only to browsers."""
    is_local = origins.is_this_machine(f"//{request.get_host()}") and is_browsing(request)
    if settings.SITES_DOMAIN or (origins.domain() and is_local):
        return _lead(request, f"{origins.origin(label)}/", address)
    return None


def _preview(
    request: HttpRequest, release: Release, address: str, confined: bool = False
) -> HttpResponseBase:
    version = Version.objects.filter(is_whole=True, **release.edition._asdict()).first()
    response = _answer(request, version, address, confined) if version else refuse(PRUNED)
    response["Referrer-Policy"] = "same-origin"  # its address is all that guards it
    response["X-Robots-Tag"] = "noindex"
    patch_cache_control(response, private=True)
    return response


def _answer(
    request: HttpRequest, version: Version, address: str, confined: bool = False
) -> HttpResponseBase:
    address = address.replace("\0", "")
    choices = list(filter(is_public, answering_in(version.module, address)))
    wanted = [*choices, NOT_FOUND_PAGE, ENTRY_PAGE]
    rows = version.files.filter(path__in=wanted).select_related("blob").defer("blob__content")
    files = {file.path: file for file in rows}
    if path := next((path for path in choices if path in files), None):
        is_folder = basename(path) == ENTRY_PAGE and basename(address) not in (ENTRY_PAGE, "index")
        if is_folder and not request.path.endswith("/"):  # or its relative links would miss
            return HttpResponseRedirect(request.get_full_path(force_append_slash=True))
        return send(request, version, files[path], confined)
    other, rest = neighbour_in(version.module, address, version.is_app)
    if other and _live_sites().filter(module=other).exists():
        there = f"{origins.origin(origins.label_of(other))}/"
        return _lead(request, reverse("site", args=[other, ""]) if confined else there, rest)
    if NOT_FOUND_PAGE in files:
        return send(request, version, files[NOT_FOUND_PAGE], confined, status=404)
    if version.is_app and is_route(address):
        return send(request, version, files[ENTRY_PAGE], confined)
    return refuse(NO_PAGE)


def _live_sites() -> QuerySet[Site]:
    return Site.objects.filter(target=Target.PRODUCTION).select_related("version")


def _lead(request: HttpRequest, root: str, address: str) -> HttpResponseRedirect:
    query = request.META.get("QUERY_STRING")
    return HttpResponseRedirect(root + escape_uri_path(address) + (f"?{query}" if query else ""))


def _confined(response: HttpResponseBase) -> HttpResponseBase:
    for header, value in CONFINED.items():
        response[header] = value
    patch_vary_headers(response, ["Accept"])
    return response
