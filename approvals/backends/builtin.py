"""Deploys from a git repository, or its mirror, to the sites that the app itself serves."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from django.conf import settings
from django.urls import reverse

from accounts.errors import Invalid
from approvals.backends.interface import DeployOrder, Edition, Progress, Run, Target
from approvals.models import Site, Version
from approvals.sites import origins
from approvals.sites.export import export
from audit.transactions import exclusive
from integrations import git, mirror
from integrations.git import Commit, File

FORGETFUL = "它用到了浏览器存储；站点还没有自己的域名，存进去的东西刷新后不会保留。"
NAMED = 5  # files


class Builtin:
    listing_delay = timedelta(0)
    keeps_previews = True

    @property
    def is_local(self) -> bool:
        return not settings.SITE_REMOTE

    def known_tip(self, module: str) -> Commit:
        return git.last_commit(settings.SITE_REPOSITORY, module)

    def is_same(self, module: str, one: str, other: str) -> bool:
        return git.is_same(settings.SITE_REPOSITORY, module, one, other)

    def site_url(self, module: str, target: Target) -> str:
        return reverse("site" if target == "production" else "latest-preview", args=[module, ""])

    def tip(self, module: str) -> Commit:
        if settings.SITE_REMOTE:
            try:
                mirror.fetch(settings.SITE_REMOTE, settings.SITE_REPOSITORY)
            except mirror.Unreachable as trouble:  # someone is waiting, and can say it again
                raise Invalid(str(trouble)) from None
        return self.known_tip(module)

    def commits(self, module: str, commit: str, since: str, limit: int) -> list[Commit]:
        return git.commits_in(settings.SITE_REPOSITORY, module, commit, since, limit)

    def files(self, commit: str, folder: str = "") -> list[File]:
        return git.files(settings.SITE_REPOSITORY, commit, folder)

    def read(self, commit: str, files: Iterable[File]) -> Iterator[tuple[File, bytes]]:
        return git.read(settings.SITE_REPOSITORY, files)

    def ci(self, commit: str) -> Run | None:
        return None

    def start(self, order: DeployOrder) -> str:
        edition = Edition(order.module, order.commit, order.output)
        version = Version.objects.filter(is_whole=True, **edition._asdict()).first()
        version = version or export(self, edition)
        with exclusive():
            Site.objects.update_or_create(
                module=order.module,
                target=order.target,
                defaults={"version": version, "order": order.id},
            )
        return ""

    def look(self, order: DeployOrder) -> Run:
        site = Site.objects.filter(module=order.module, target=order.target, order=order.id).first()
        return Run(Progress.SUCCEEDED, _remarks(site.version)) if site else Run(Progress.ABSENT)


def _remarks(version: Version) -> str:
    remarks = FORGETFUL if version.uses_storage and not origins.domain() else ""
    if paths := version.withheld:
        names = "、".join(paths[:NAMED]) + (f" 等 {len(paths)} 个文件" if paths[NAMED:] else " ")
        remarks += f"{names}里像是写进了密钥，预览里打不开。请删掉它，并换一个新的。"
    return remarks
