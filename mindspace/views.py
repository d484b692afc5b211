"""The owner's pages: 我的空间, the panel beside a conversation, and one file in full.

They only show. Their buttons call the API, so that every change follows one set of rules.
"""

from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.actor import Actor, acting, signed_in
from accounts.listing import FilterForm, choice, containing, list_page
from audit.models import Door
from mindspace import access, packages, serving, sharing, spaces, texts, word
from mindspace.models import Asset, Category, Package
from mindspace.public import shown

FILES_IN_PANEL = 60
VERSIONS_SHOWN = 50


class PackageFilter(FilterForm):
    status = choice("状态", Package.Status.choices[:2])


class FileFilter(FilterForm):
    category = choice("分类", Category.choices)


def _by(request: HttpRequest) -> Actor:
    return acting(signed_in(request), Door.PAGE)


@login_required
@shown
def my_packages(request: HttpRequest) -> HttpResponse:
    def search(keyword: str = "", **filters: str) -> QuerySet[Package]:
        rows = access.packages_of(_by(request)).exclude(status=Package.Status.DELETED)
        titled = Q(
            containing(keyword, "conversation__title"), conversation__owner=signed_in(request)
        )
        rows = rows.filter(**filters)
        if keyword:
            rows = rows.filter(containing(keyword, "given_title") | titled)
        counted = rows.annotate(file_count=Count("artifacts__asset", distinct=True))
        return counted.order_by("-updated_at", "id")

    space = spaces.space_of(signed_in(request))
    return list_page(request, "mindspace/packages.html", PackageFilter, search, space=space)


def _files_page(request: HttpRequest, rows: QuerySet[Asset], **context: Any) -> HttpResponse:
    def search(keyword: str = "", **filters: str) -> QuerySet[Asset]:
        if keyword:
            texts.read_unread(rows, seconds=1)
        return texts.mentioning(rows, keyword).filter(**filters)

    space = spaces.space_of(signed_in(request))
    return list_page(request, "mindspace/files.html", FileFilter, search, space=space, **context)


@login_required
@shown
def my_files(request: HttpRequest) -> HttpResponse:
    return _files_page(request, access.assets_of(_by(request)))


@login_required
@shown
def my_publications(request: HttpRequest) -> HttpResponse:
    published = access.assets_of(_by(request)).filter(page__publication__isnull=False)
    return _files_page(request, published, nothing="还没有发布过页面。")


@login_required
@shown
def one_package(request: HttpRequest, package_id: str) -> HttpResponse:
    by = _by(request)
    package = access.package_of(by, package_id)
    return _files_page(request, access.within(package, access.assets_of(by)), package=package)


@login_required
@shown
def one_file(request: HttpRequest, asset_id: str) -> HttpResponse:
    asset = access.asset_of(_by(request), asset_id)
    context = {
        "asset": asset,
        "versions": asset.versions.all()[:VERSIONS_SHOWN],
        "blocks": word.blocks_of(asset.current),
        "can_preview": serving.can_preview(asset.current.mime_type),
    }
    return render(request, "mindspace/file.html", context)


@login_required
@shown
def panel(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    """An open panel asks every few seconds, and gets nothing while nothing has changed."""
    package = packages.package_for(signed_in(request), str(conversation_id))
    context: dict[str, Any] = {"stamp": "none", "count": 0}
    if package:
        grants = list(sharing.unexpired(package=package))
        context["stamp"] = f"{package.updated_at.timestamp()}-{len(grants)}"
    if request.GET.get("seen") == context["stamp"]:
        return HttpResponse(status=204)
    if package:
        rows = access.within(package, access.assets_of(_by(request)))
        files, count = rows[:FILES_IN_PANEL], rows.count()
        context |= {"package": package, "files": files, "count": count, "grants": grants}
    return render(request, "mindspace/panel_content.html", context)
