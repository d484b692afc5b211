"""Publishing, in the two steps of any write: `frozen` copies the bytes, `publish` commits."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from accounts.names import quoted
from audit.origin import Origin
from audit.trail import Image, record
from mindspace import access, orphans, packages, storage
from mindspace.assets import require_size
from mindspace.limits import LARGEST_TEXT
from mindspace.models import Page, Publication, Tool, Version


@contextmanager
def frozen(page: Page, version: Version) -> Iterator[str]:
    require_size(page.asset.name, version.size, LARGEST_TEXT)
    key = orphans.new_key(f"users/{page.asset.owner.number}/public")
    with orphans.provisional([key]):
        storage.copy(version.key, key)
        yield key


def publish(by: Origin, page: Page, version: Version, key: str) -> Publication:
    """Publishing again keeps the URL. From the sandbox, it opens only for signed-in members."""
    with access.writing(by, Tool.PUBLISH):
        access.one(Page.objects.all(), "页面", pk=page.pk)
        packages.require_changeable(page.asset)
        publication, before = Publication.objects.filter(page=page).first(), None
        if publication:
            _require_reach(by, publication)
            orphans.let_go([publication.key])
            before = _image(publication)
        publication = publication or Publication()
        publication.page, publication.version, publication.key = page, version, key
        publication.members_only, publication.published_at = by.in_sandbox, timezone.now()
        publication.save()
        orphans.keep([key])
        packages.refresh_listings(page.asset)
        after = _image(publication) | {"run_id": access.run_of(by)}
        summary = f"发布了{quoted(page.asset)}的{version}"
        record(by, "publish_page", summary, row=publication, before=before, after=after)
        return publication


def withdraw(by: Origin, publication_id: str) -> None:
    with access.writing(by):
        publication = access.one(Publication.objects.all(), "发布", pk=publication_id)
        _require_reach(by, publication)
        asset = publication.page.asset
        summary = f"撤下了{quoted(asset)}"
        record(by, "withdraw_page", summary, row=publication, before=_image(publication))
        publication.delete()
        orphans.let_go([publication.key])
        packages.refresh_listings(asset)


def _require_reach(by: Origin, publication: Publication) -> None:
    name = quoted(publication.page.asset)
    access.require_reach(by, not publication.members_only, f"{name}的公开页面")


def _image(publication: Publication) -> Image:
    return {
        "page": publication.page_id,
        "version": publication.version.number,
        "members_only": publication.members_only,
    }
