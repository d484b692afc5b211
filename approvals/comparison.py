"""One page of a release, as it is live and as it will be."""

from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from django.conf import settings

from approvals.backends import backend_named
from approvals.cards import preview_url
from approvals.deployed import on_site
from approvals.models import Change, Release, Target
from approvals.sites import origins
from approvals.sites.layout import ENTRY_PAGE


@dataclass(frozen=True)
class Comparison:
    path: str
    live: str  # an address, or "" if that side has no such page
    new: str


def compare(release: Release, path: str) -> Comparison | None:
    """Of the page at `path`, or else the first that changed. Only while it is still to decide."""
    preview = preview_url(release)
    if release.is_over or not (release.reviewed and release.pages and preview):
        return None
    page = next((page for page in release.pages if page["path"] == path), release.pages[0])
    folder, slash, name = page["path"].rpartition("/")
    address = quote(folder + slash if name == ENTRY_PAGE else page["path"])  # as a router knows it
    site = backend_named(release.backend).site_url(release.folder, "production")
    is_live = (
        site and page["kind"] != Change.Kind.ADDED and on_site(release.module, Target.PRODUCTION)
    )
    return Comparison(
        page["path"],
        live=site + address if is_live else "",
        new=preview + address if page["kind"] != Change.Kind.REMOVED else "",
    )


def frame_sources() -> str:
    """For the page's content security policy."""
    outside = (urlsplit(site.replace("{module}", "*")) for site in settings.GITHUB_SITES.values())
    hosts = [f"{each.scheme}://{each.netloc}" for each in outside if each.netloc]
    return " ".join(["'self'", *hosts, *([origins.origin("*")] if origins.domain() else [])])
