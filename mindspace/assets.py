"""Storing, finding and deleting files.

A write has two steps. `drafted` puts the bytes in the store with no transaction open, so that no
other writer waits for them; inside it, `add_asset` or `add_version` commits the rows.
"""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, Any

from django.conf import settings
from django.db.models import QuerySet, Sum
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from accounts.errors import Conflict, Invalid, TooLarge
from accounts.models import Developer
from accounts.names import quoted
from audit.decoding import Decoded, decode
from audit.origin import Origin
from audit.trail import image, record
from mindspace import access, filetypes, orphans, packages, storage, thumbnails
from mindspace.limits import LARGEST_UPLOAD, MIB
from mindspace.models import Artifact, Asset, Kind, Package, Page, Tool, Version

AUDITED = ("number", "size", "sha256", "run_id")


def used_by(owner: Developer) -> int:
    return Asset.objects.filter(owner=owner).aggregate(sum=Sum("used_bytes"))["sum"] or 0


def _require_room(owner: Developer, size: int) -> None:
    free = settings.SPACE_QUOTA - used_by(owner)
    if size > free:
        raise TooLarge(
            f"空间不够了：上限是 {filesizeformat(settings.SPACE_QUOTA)}，"
            f"还剩 {filesizeformat(max(free, 0))}。可以到「我的空间」删掉一些文件。"
        )


def require_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge(f"{quoted(name)}太大了，最多 {limit / MIB:g} MiB。")


@contextmanager
def drafted(
    owner: Developer, package: Package | None, name: str, content: IO[bytes]
) -> Iterator[Version]:
    """An unsaved version whose objects are in the store. They go again unless it is committed."""
    mime_type = filetypes.type_of(filetypes.checked_name(name))
    size = content.seek(0, io.SEEK_END)
    if not size:
        raise Invalid(f"{quoted(name)}是空文件，没有保存。")
    require_size(name, size, LARGEST_UPLOAD)
    _require_room(owner, size)
    prefix = package.storage_prefix if package else f"users/{owner.number}/assets"
    draft = Version(mime_type=mime_type, key=orphans.new_key(prefix), size=size)
    content.seek(0)
    draft.sha256 = hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
    objects = {draft.key: content}
    if thumbnail := thumbnails.has_thumbnail(mime_type) and thumbnails.thumbnail_of(name, content):
        draft.thumbnail_key, draft.thumbnail_size = f"{draft.key}-thumbnail", len(thumbnail)
        objects[draft.thumbnail_key] = io.BytesIO(thumbnail)
    with orphans.provisional(draft.keys):
        for key, source in objects.items():
            storage.put(key, source)
        yield draft


def add_asset(
    by: Origin,
    owner: Developer,
    package: Package | None,
    name: str,
    draft: Version,
    kind: Kind,
    *,
    title: str = "",
    **about: Any,
) -> Asset:
    """A name may be used twice: the second file is another asset, and the first stays."""
    with access.writing(by, Tool.WRITE):
        category = filetypes.category_of(draft.mime_type)
        asset = Asset(owner=owner, name=name, category=category)
        _commit(by, asset, draft, before=None)
        if draft.mime_type == filetypes.HTML:
            Page.objects.create(asset=asset, title=title or PurePosixPath(name).stem)
        if package:
            access.require_active(package)
            Artifact.objects.create(package=package, asset=asset, kind=kind, **about)
            packages.refresh_listings(asset)
        return asset


def published_as(by: Origin, among: QuerySet[Asset], name: str) -> Asset | None:
    """The page that a new file of this name corrects. As its next version, it keeps the URL."""
    pages = among.filter(name=name, page__publication__isnull=False)
    pages = pages.exclude(artifacts__package__status=Package.Status.ARCHIVED)
    return (pages.filter(sandbox=True) if by.in_sandbox else pages).first()


def add_version(by: Origin, asset: Asset, draft: Version, tool: Tool = Tool.WRITE) -> Asset:
    """An edit was worked out from `asset.current`, so it holds only while that is the newest."""
    with access.writing(by, tool):
        fresh = access.one(access.in_full(Asset.objects.all()), "文件", pk=asset.pk)
        if tool == Tool.EDIT and fresh.current_id != asset.current_id:
            raise Conflict(f"{quoted(asset)}刚刚有了新版本，这次没有改动。请重新读取再改。")
        access.require_reach(by, not fresh.sandbox, quoted(asset))
        packages.require_changeable(asset)
        _commit(by, fresh, draft, before=fresh.current)
        packages.refresh_listings(fresh)
        return fresh


def _commit(by: Origin, asset: Asset, draft: Version, before: Version | None) -> None:
    _require_room(asset.owner, draft.size)
    draft.asset, draft.number = asset, before.number + 1 if before else 1
    draft.created_at = timezone.now()  # it may have been a while on its way to the store
    draft.run_id = draft.run_id or access.run_of(by)
    asset.current, asset.sandbox = draft, by.in_sandbox
    asset.used_bytes += draft.size
    asset.save()
    draft.save()
    orphans.keep(draft.keys)
    record(
        by,
        "save_file",
        f"保存了{quoted(asset)}的{draft}" if before else f"保存了{quoted(asset)}",
        row=asset,
        before=image(before, AUDITED) if before else None,
        after={"name": asset.name, **image(draft, AUDITED)},
    )


def delete_asset(by: Origin, asset: Asset) -> None:
    """With every version, and its publication."""
    with access.writing(by):
        asset = access.one(access.in_full(Asset.objects.all()), "文件", pk=asset.pk)
        is_public = asset.publication is not None and not asset.publication.members_only
        access.require_reach(by, is_public or not asset.sandbox, quoted(asset))
        packages.require_changeable(asset)
        before = {"name": asset.name, **image(asset.current, AUDITED)}
        record(by, "delete_file", f"删除了{quoted(asset)}", row=asset, before=before)
        packages.touch(Package.objects.filter(artifacts__asset=asset))
        packages.destroy(Asset.objects.filter(pk=asset.pk))


def version_of(asset: Asset, number: int | None) -> Version:
    return access.one(asset.versions.all(), "版本", number=number) if number else asset.current


def read_bytes(asset: Asset, limit: int) -> bytes:
    require_size(asset.name, asset.current.size, limit)
    return storage.get(asset.current.key)


def read_text(asset: Asset, limit: int) -> str:
    return decoded(asset, limit).text


def decoded(asset: Asset, limit: int) -> Decoded:
    found = decode(read_bytes(asset, limit))
    if "\0" in found.text:
        raise Invalid(f"{quoted(asset)}不是文本文件。")
    return found
