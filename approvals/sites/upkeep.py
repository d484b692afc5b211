"""Tending the stored sites: pruning, finding losses, and an upgrade's move to the file store."""

from collections.abc import Iterator
from io import BytesIO

from django.db.models import Q
from django.utils import timezone

from accounts.errors import NotFound, TooLarge
from accounts.models import Module
from approvals.backends.builtin import Builtin
from approvals.backends.interface import Edition
from approvals.deployed import UNFINISHED
from approvals.jobs import in_batches
from approvals.models import Blob, Deploy, Release, Site, State, Target, Version, VersionFile
from approvals.models.releases import OPEN
from approvals.sites.export import export, storing
from approvals.sites.origins import LINK_LIFE
from approvals.sites.packing import in_packs, is_utf8
from audit.transactions import exclusive
from mindspace import orphans, storage


def prune() -> None:
    """It gives way to any deploy, whose export may count on what is stored."""
    needed = _needed()
    for version in Version.objects.all():
        if Edition(version.module, version.commit, version.output) not in needed:
            with exclusive():
                if _is_deploying() or _newer_releases(version):
                    return
                version.sites.filter(target=Target.PREVIEW).delete()  # of a module that is gone
                version.delete()
    packs = Blob.objects.exclude(pack="").values("pack").distinct()
    for key in [row["pack"] for row in packs if not _is_used(row["pack"])]:
        with exclusive():
            if _is_deploying() or _is_used(key):
                return
            Blob.objects.filter(pack=key).only("pk").delete()
            orphans.let_go([key])


def _needed() -> set[Edition]:
    """What a site shows, a request or a fresh link rests on, or rollbacks can reach."""
    modules = Module.objects.values("name")
    shown = Site.objects.filter(Q(module__in=modules) | Q(target=Target.PRODUCTION))
    needed = set(shown.values_list("version__module", "version__commit", "version__output"))
    recent = Q(state__in=OPEN) | Q(created_at__gt=timezone.now() - LINK_LIFE)
    needed |= set(Release.objects.filter(recent).values_list("folder", "commit", "output"))
    published = Release.objects.filter(state=State.PUBLISHED).defer("commits", "pages").in_bulk()
    for live in (release for release in published.values() if release.replaced_by_id is None):
        step = published.get(live.restores_id or live.pk)
        while step:
            needed.add(step.edition)
            step = published.get(step.previous_id)
    return {Edition(*each) for each in needed}


def _newer_releases(version: Version) -> bool:
    """Whether someone has asked for it since `_needed` looked."""
    same = Release.objects.filter(folder=version.module, commit=version.commit)
    return same.filter(output=version.output, created_at__gt=timezone.now() - LINK_LIFE).exists()


def _is_deploying() -> bool:
    return Deploy.objects.filter(status__in=UNFINISHED).exists()


def _is_used(pack: str) -> bool:
    return VersionFile.objects.filter(blob__pack=pack).exists()


def lost() -> list[str]:
    """The modules that have a stored version whose bytes the file store lacks."""
    packs = Blob.objects.exclude(pack="").values_list("pack", flat=True).distinct()
    absent = storage.absent(packs, under="sites")
    files = VersionFile.objects.filter(blob__pack__in=absent)
    return sorted(files.values_list("version__module", flat=True).distinct())


def carry_over() -> None:
    """A migration cannot do this: the store may be away then, or not yet restored."""
    for blobs, content in in_packs(_in_the_database()):
        with storing(BytesIO(content), blobs) as key:
            for batch in in_batches(blobs):
                with exclusive():
                    Blob.objects.bulk_update(batch, ["pack", "offset", "is_utf8", "content"])
                    orphans.keep([key])
    for version in Version.objects.filter(is_whole=True, is_surveyed=False):
        _survey(version)


def _in_the_database() -> Iterator[tuple[Blob, bytes]]:
    for name in list(Blob.objects.filter(pack="").values_list("pk", flat=True)):
        blob = Blob.objects.get(pk=name)
        content, blob.content = bytes(blob.content), b""
        blob.is_utf8 = is_utf8(blob.uses.values_list("path", flat=True).first() or "", content)
        yield blob, content


def _survey(version: Version) -> None:
    """Finds out what an export does today, if the repository still has the commit."""
    try:
        export(Builtin(), Edition(version.module, version.commit))
    except (NotFound, TooLarge):
        with exclusive():
            Version.objects.filter(pk=version.pk).update(is_surveyed=True)
