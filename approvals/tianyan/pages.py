"""The pages on which a reader would see a release."""

from typing import TypedDict

from approvals.models import Change
from approvals.sites.folder import Folder
from approvals.sites.layout import ENTRY_PAGE, PAGES
from approvals.tianyan.loading import Loading
from approvals.tianyan.secrets import masked

MOST_PAGES = 200
LONGEST_TITLE = 60


class Page(TypedDict):
    path: str
    title: str
    kind: str  # of `Change`


def changed_pages(live: Folder, proposed: Loading) -> list[Page]:
    """Those whose own text changed come before those that only load something changed."""
    old, new = live.site, proposed.folder.site
    changed = {path for path in new if path not in old or old[path].blob != new[path].blob}
    # What no page is seen to load is fetched by a script, most likely the entry page's.
    paths = proposed.pages_showing(changed) or ({ENTRY_PAGE} & new.keys() if changed else set())
    gone = {path for path in old.keys() - new.keys() if path.lower().endswith(PAGES)}
    edited = changed | gone
    order = sorted(paths | gone, key=lambda path: (path not in edited, path != ENTRY_PAGE, path))
    pages = []
    for path in order[:MOST_PAGES]:
        kind = Change.Kind.MODIFIED if path in old else Change.Kind.ADDED
        title = masked(path, proposed.sources[path].title, LONGEST_TITLE) if path in new else ""
        pages.append(
            Page(path=path, title=title, kind=kind if path in new else Change.Kind.REMOVED)
        )
    return pages
