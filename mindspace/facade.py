"""MindSpace for the rest of the app: the same calls whether or not it is a process of its own.

Callers have asked about access already. A session of None means the owner's whole space. Writes
must not be called inside a transaction: the other process would wait for its lock.
"""

import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from itertools import chain
from typing import Self

from django.db.models import Q, QuerySet
from pydantic import BaseModel

from accounts.errors import NotFound, Unavailable
from accounts.models import Developer
from mindspace import (
    access,
    assets,
    filetypes,
    links,
    orphans,
    packages,
    publications,
    storage,
    texts,
)
from mindspace.handouts import UPLOADED
from mindspace.models import Artifact, Asset, Handout, Kind, Page, Passage, Publication, Version
from mindspace.service.calls import By, Person, served

READ_SECONDS = 3  # a turn of the chat may be waiting

_read = served(timeout=READ_SECONDS)
_write = served(timeout=120)
_readers = ThreadPoolExecutor(2, thread_name_prefix="store")


class File(BaseModel):
    asset_id: str
    owner: str
    name: str
    category: str
    mime_type: str
    size_bytes: int
    version: int
    saved_at: datetime
    url: str  # for its owner only
    has_thumbnail: bool
    page_id: str | None
    publication_id: str | None
    public_url: str | None
    members_only: bool

    @classmethod
    def of(cls, asset: Asset) -> Self:
        current, publication = asset.current, asset.publication
        return cls(
            asset_id=asset.pk,
            owner=asset.owner.number,
            name=asset.name,
            category=asset.category,
            mime_type=current.mime_type,
            size_bytes=current.size,
            version=current.number,
            saved_at=current.created_at,
            url=links.asset_url(asset.pk),
            has_thumbnail=bool(current.thumbnail_key),
            page_id=asset.as_page.pk if asset.as_page else None,
            publication_id=publication.pk if publication else None,
            public_url=links.publication_url(publication.pk) if publication else None,
            members_only=bool(publication and publication.members_only),
        )


class Listing(BaseModel):
    count: int
    files: list[File]


def _assets(owner: Developer, session: str | None = None) -> QuerySet[Asset]:
    owned = access.in_full(Asset.objects.filter(owner=owner))
    if session is None:
        return owned
    package = packages.package_for(owner, session)
    return access.within(package, owned) if package else owned.none()


@_read
def listing(
    owner: Person, session: str | None, limit: int = 50, skip: int = 0, pages_only: bool = False
) -> Listing:
    """Newest first."""
    rows = _assets(owner, session)
    rows = rows.filter(page__isnull=False) if pages_only else rows
    return Listing(count=rows.count(), files=[File.of(row) for row in rows[skip : skip + limit]])


@_read
def published(owner: Person, session: str | None) -> list[File]:
    return [File.of(row) for row in _assets(owner, session).filter(page__publication__isnull=False)]


@_read
def find(owner: Person, session: str | None, name: str, prefer_pages: bool = False) -> File:
    """By id, or by name as people type it. Of several with one name, the newest."""
    rows = _assets(owner, session)
    if exact := rows.filter(Q(pk=name) | Q(name=name)).first():
        return File.of(exact)
    newest = dict(rows.reverse().values_list("name", "pk"))
    if prefer_pages:  # 周报 then means 周报.html, though there be a 周报.pdf too
        with suppress(NotFound):
            pages = [each for each in newest if filetypes.type_of(each) == filetypes.HTML]
            name = filetypes.name_meant(name, pages)
    return File.of(rows.get(pk=newest[filetypes.name_meant(name, newest)]))


@_read
def require_open(owner: Person, session: str) -> None:
    """Refuses if a file could not be added to this session now."""
    if package := packages.package_for(owner, session):
        access.require_active(package)


@_read
def read_text(owner: Person, asset_id: str, limit: int) -> str:
    asset = access.one(_assets(owner), "文件", pk=asset_id)
    reading = _readers.submit(assets.read_text, asset, limit)  # a bucket can hang for a minute
    try:
        return reading.result(READ_SECONDS)
    except TimeoutError:
        reading.cancel()
        raise Unavailable(storage.UNAVAILABLE) from None


class Mention(BaseModel):
    file: File
    part: int | None  # None if only its name has the words
    excerpt: str


class Mentions(BaseModel):
    count: int
    found: list[Mention]
    not_searched: int


class Part(BaseModel):
    text: str
    parts: int
    is_whole: bool


@served(timeout=30)
def search(owner: Person, session: str | None, keyword: str, limit: int, skip: int) -> Mentions:
    """In names and text. Not for inside a transaction: it first reads what has just come."""
    rows = _assets(owner, session)
    texts.read_unread(rows, seconds=2)
    found = texts.mentioning(rows, keyword)
    shown = list(found[skip : skip + limit])
    lines = texts.excerpts([row.pk for row in shown], keyword)
    places = [(row, *lines.get(row.pk, (None, ""))) for row in shown]
    return Mentions(
        count=found.count(),
        found=[Mention(file=File.of(row), part=n, excerpt=line) for row, n, line in places],
        not_searched=texts.not_searched(rows),
    )


@served(timeout=30)
def read_part(owner: Person, asset_id: str, number: int) -> Part:
    """Not for inside a transaction."""
    rows = _assets(owner).filter(pk=asset_id)
    texts.read_unread(rows, seconds=2)
    passages = Passage.objects.filter(file__asset__in=rows.values("pk"))
    return Part(
        text=passages.filter(number=number).values_list("text", flat=True).first() or "",
        parts=passages.count(),
        is_whole=not texts.not_searched(rows),
    )


@_write
def read_new_files() -> None:
    texts.read_unread(Asset.objects.all(), seconds=10)


@served(timeout=30)
def read_bytes(owner: Person, asset_id: str, limit: int) -> bytes:
    """Not for inside a transaction."""
    return assets.read_bytes(access.one(_assets(owner), "文件", pk=asset_id), limit)


@_write
def save(
    by: By,
    owner: Person,
    session: str,
    name: str,
    content: bytes,
    run_id: str = "",
    title: str = "",
    kind: Kind | None = None,
    message_id: str = "",
) -> File:
    """Generated, unless `kind` is an upload's. A repeated `run_id` gives the first one back.

    A published page of this name gets its next version: one that was generated anywhere, or for
    an upload, one in its own package.
    """
    if run_id and (saved := _assets(owner).filter(versions__run_id=run_id).first()):
        return File.of(saved)
    package = packages.ensure_package(by, owner, session, title)
    with assets.drafted(owner, package, name, io.BytesIO(content)) as draft:
        draft.run_id = run_id
        kind = kind or filetypes.kind_of(draft.mime_type, generated=True)
        near = Q(package=package) if kind in UPLOADED else Q(kind=Kind.PUBLIC_HTML)
        listed = Artifact.objects.filter(packages.ORIGINAL, near, package__owner=owner)
        with access.writing(by):
            earlier = _assets(owner).filter(pk__in=listed.values("asset"))
            if old := assets.published_as(by, earlier, name):
                asset = assets.add_version(by, old, draft)
                if not package.artifacts.filter(asset=asset).exists():
                    packages.add_artifact(by, package, asset, kind, message_id=message_id)
            else:
                asset = assets.add_asset(
                    by, owner, package, name, draft, kind, message_id=message_id
                )
        return File.of(asset)


@_write
def publish(by: By, owner: Person, page_id: str, version: int) -> File:
    page = access.one(Page.objects.filter(asset__owner=owner), "页面", pk=page_id)
    chosen = assets.version_of(page.asset, version)
    with publications.frozen(page, chosen) as key:
        publications.publish(by, page, chosen, key)
    return File.of(_assets(owner).get(page=page))


@_write
def withdraw(by: By, publication_id: str) -> None:
    publications.withdraw(by, publication_id)


@_write
def sweep() -> int:
    """Deletes the objects that a crash or a failed delete left behind, and counts them."""
    return orphans.sweep()


@_write
def lost() -> list[str]:
    """Whose files, and which, are listed though the store lacks their bytes."""
    listed = [
        Version.objects.values_list("key", "asset__owner__name", "asset"),
        Version.objects.values_list("thumbnail_key", "asset__owner__name", "asset"),
        Publication.objects.values_list("key", "page__asset__owner__name", "page__asset"),
        Handout.objects.values_list("key", "owner__name", "pk"),
    ]
    files = [(key, f"{owner}的 {pk}") for key, owner, pk in chain.from_iterable(listed) if key]
    absent = storage.absent((key for key, _ in files), under="users")
    return list(dict.fromkeys(file for key, file in files if key in absent))


@served(timeout=20)
def check() -> None:
    """Raises `Unavailable` unless the store takes, lists and returns a probe."""
    key = orphans.new_key("probes")
    with orphans.provisional([key]):
        storage.put(key, io.BytesIO(key.encode()))
        if storage.get(key) != key.encode() or key not in storage.keys_under("probes"):
            raise Unavailable(storage.MISSING)
