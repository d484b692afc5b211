"""Copying a folder out of its repository and into the file store, to be served."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from approvals.backends.interface import Backend, Edition
from approvals.jobs import heavy, in_batches
from approvals.models import Blob, Release, Site, Target, Version, VersionFile
from approvals.models.releases import PASSED
from approvals.sites.packing import pack
from audit.transactions import exclusive
from mindspace import orphans, storage


def export(backend: Backend, edition: Edition) -> Version:
    """Safe to repeat after a crash at any point."""
    on_sites = VersionFile.objects.filter(version__sites__module=edition.module)
    stored = set(on_sites.values_list("blob", flat=True))
    with TemporaryDirectory() as scratch:
        live = _live_edition(edition.module)
        packed = heavy(pack, backend, edition, live, stored, Path(scratch), what="准备站点文件")
        for path, blobs in packed.packs.items():
            if new := _not_stored(blobs):
                with path.open("rb") as content, storing(content, new):
                    for batch in in_batches(new):
                        with exclusive():
                            Blob.objects.bulk_create(batch, ignore_conflicts=True)
                            orphans.keep([batch[0].pack])

    with exclusive():
        version, _ = Version.objects.get_or_create(**edition._asdict())
    files = [VersionFile(version=version, path=path, blob_id=b) for path, b in packed.files.items()]
    for rows in in_batches(files):
        with exclusive():
            VersionFile.objects.bulk_create(rows, ignore_conflicts=True)
    version.uses_storage, version.is_app = packed.uses_storage, packed.is_app
    version.is_whole = version.is_surveyed = True
    with exclusive():
        same = Release.objects.filter(folder=version.module, commit=version.commit)
        has_passed = same.filter(output=version.output, state__in=PASSED).exists()
        version.withheld = [] if has_passed else packed.withheld
        version.save()
    return version


@contextmanager
def storing(content: IO[bytes], blobs: Sequence[Blob]) -> Iterator[str]:
    """Stores their pack. It is deleted on the way out, unless `orphans.keep` has kept it."""
    key = orphans.new_key("sites")
    for blob in blobs:
        blob.pack = key
    with orphans.provisional([key]):
        storage.put(key, content)
        yield key


def _not_stored(blobs: list[Blob]) -> list[Blob]:
    there: set[str] = set()
    for batch in in_batches(blobs):
        rows = Blob.objects.filter(pk__in=[blob.pk for blob in batch])
        there.update(rows.values_list("pk", flat=True))
    return [blob for blob in blobs if blob.pk not in there]


def _live_edition(module: str) -> Edition:
    site = Site.objects.filter(module=module, target=Target.PRODUCTION).first()
    return Edition(module, site.version.commit, site.version.output) if site else Edition(module)
