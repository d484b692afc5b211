"""A conversation's package, and the artifacts that it lists."""

import re
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.errors import Conflict, Invalid
from accounts.models import Developer
from accounts.names import quoted
from audit.origin import Origin
from audit.trail import record
from conversations.models import Conversation
from mindspace import cards, orphans
from mindspace.access import require_active, require_reach, writing
from mindspace.models import Artifact, Asset, Handout, Kind, Package, Publication, Tool, Version

_SESSION = re.compile(r"(?!.*\.\.)[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}")
_CONVERSATION = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)

# An asset's own entry, as against those of its thumbnail and its publication.
ORIGINAL = Q(publication=None) & ~Q(kind=Kind.THUMBNAIL)


def _checked(session: str) -> str:
    if not _SESSION.fullmatch(session):
        raise Invalid("sessionId 只能用字母、数字和 - _ .，不能含有 ..，最多 128 个字符。")
    return session.lower() if _CONVERSATION.fullmatch(session) else session


def package_for(owner: Developer, session: str) -> Package | None:
    packages = Package.objects.select_related("owner", "conversation")
    live = packages.exclude(status=Package.Status.DELETED)
    return live.filter(owner=owner, session=_checked(session)).first()


def ensure_package(by: Origin, owner: Developer, session: str, title: str = "") -> Package:
    """A deleted package starts again, empty, since its conversation may go on."""
    session = _checked(session)
    if package := package_for(owner, session):
        return package
    with writing(by):
        if package := package_for(owner, session):
            return package
        values = {
            "status": Package.Status.ACTIVE,
            "given_title": title,
            "conversation_id": UUID(session) if _CONVERSATION.fullmatch(session) else None,
        }
        package, _ = Package.objects.update_or_create(values, owner=owner, session=session)
        record(by, "ensure_package", f"建立了文件包{quoted(package)}", row=package)
        return package


def unused_conversation(owner: Developer) -> Conversation | None:
    """One in which nothing was said, and which has no files or grants either."""
    packaged = Package.objects.filter(owner=owner, conversation=OuterRef("pk"))
    return owner.conversations.filter(~Exists(packaged), clock=0, is_inbox=False, title="").first()


def require_changeable(asset: Asset) -> None:
    for package in Package.objects.filter(artifacts__asset=asset).distinct():
        require_active(package)


def set_archived(by: Origin, package: Package, archived: bool) -> None:
    status = Package.Status.ARCHIVED if archived else Package.Status.ACTIVE
    summary = f"{'归档' if archived else '恢复'}了文件包{quoted(package)}"
    with writing(by):
        _set_status(by, package, status, "archive_package", summary)


def delete_package(by: Origin, package: Package) -> None:
    """Its files go too, except those that another package also lists."""
    with writing(by):
        summary = f"删除了文件包{quoted(package)}和其中的文件"
        _set_status(by, package, Package.Status.DELETED, "delete_package", summary)
        elsewhere = Artifact.objects.filter(package__owner=package.owner).exclude(package=package)
        own = package.artifacts.exclude(asset__in=elsewhere.values("asset"))
        destroy(Asset.objects.filter(pk__in=own.values("asset")))
        package.artifacts.all().delete()
        package.capabilities.all().delete()


def _set_status(by: Origin, package: Package, status: str, operation: str, summary: str) -> None:
    package.refresh_from_db()
    if package.status == Package.Status.DELETED:
        raise Conflict("这个文件包已经删除了。")
    real = Q(asset__sandbox=False) | Q(publication__members_only=False)
    require_reach(by, package.artifacts.filter(real).exists(), "这个文件包里有文件")
    before, package.status, package.updated_at = package.status, status, timezone.now()
    package.save(update_fields=["status", "updated_at"])
    record(by, operation, summary, row=package, before={"status": before}, after={"status": status})


def destroy(assets: QuerySet[Asset]) -> None:
    versions = Version.objects.filter(asset__in=assets)
    versions = versions.exclude(key__in=Handout.objects.values("key"))
    keys = [key for each in versions for key in each.keys]
    keys += Publication.objects.filter(page__asset__in=assets).values_list("key", flat=True)
    gone = dict(assets.values_list("pk", "owner__number"))
    assets.delete()
    for owner in set(gone.values()):
        cards.redraw(owner, gone)
    orphans.let_go(keys)


def add_artifact(by: Origin, package: Package, asset: Asset, kind: Kind, **about: Any) -> Artifact:
    """Lists an asset in a package, or changes what the package says `about` it."""
    with writing(by, Tool.WRITE):
        require_active(package)
        if not Asset.objects.filter(pk=asset.pk).exists():
            raise Conflict(f"{quoted(asset)}刚刚被删除了。")
        listed = package.artifacts.filter(ORIGINAL, asset=asset)
        require_reach(by, not asset.sandbox and listed.exists(), quoted(asset))
        artifact, _ = listed.update_or_create(about | {"kind": kind}, package=package, asset=asset)
        refresh_listings(asset)
        summary = f"把{quoted(asset)}加入了文件包{quoted(package)}"
        record(by, "add_artifact", summary, row=artifact, after={"asset": asset.pk, **about})
        return artifact


def refresh_listings(asset: Asset) -> None:
    """Lists the thumbnail and publication beside the asset, and lets open pages see the change."""
    publication = Publication.objects.filter(page__asset=asset).first()
    for original in asset.artifacts.filter(ORIGINAL):
        place: dict[str, Any] = {"package_id": original.package_id, "asset": asset}
        order = {"sort_order": original.sort_order}
        if asset.current.thumbnail_key:
            Artifact.objects.update_or_create(order, kind=Kind.THUMBNAIL, role="thumbnail", **place)
        if publication:
            Artifact.objects.update_or_create(
                order, kind=Kind.PUBLIC_HTML, role="publication", publication=publication, **place
            )
    touch(Package.objects.filter(artifacts__asset=asset))
    cards.redraw(asset.owner.number, [asset.pk])


def touch(packages: QuerySet[Package]) -> None:
    packages.update(updated_at=timezone.now())
