"""天眼's verdict on one commit of one module. It only reads, and never runs the module's code.

It runs in a child process, so all that it needs from the database comes as `Surroundings`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from approvals.backends.interface import Backend, Edition, Run
from approvals.models import Change, Check, Finding, ProtectedPath
from approvals.sites.folder import Folder
from approvals.sites.layout import PAGES, SCRIPTS, is_dependency
from approvals.tianyan import confinement, regression, security, structure
from approvals.tianyan.difference import (
    MAX_READ_BYTES,
    Edit,
    describe,
    edits_between,
    is_generated,
    with_texts,
)
from approvals.tianyan.loading import Loading
from approvals.tianyan.pages import Page, changed_pages
from approvals.tianyan.repeats import without_repeats

MAX_FINDINGS = 100
DIFF_PER_FILE, DIFF_IN_ALL = 60_000, 3_000_000  # characters that are kept for approvers


@dataclass(frozen=True)
class Surroundings:
    live: dict[str, Edition]  # of each of the team's modules
    protected: list[ProtectedPath]
    has_origin: bool  # whether a built-in site has a host name of its own


@dataclass
class Report:
    base: str = ""
    is_same: bool = False  # as what is live
    changes: list[Change] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def add(self, findings: Iterable[Finding]) -> None:
        self.findings += islice(findings, MAX_FINDINGS + 1 - len(self.findings))


def examine(backend: Backend, edition: Edition, around: Surroundings, ci: Run | None) -> Report:
    proposed = Folder(backend, edition)
    live = Folder.or_empty(backend, around.live.get(edition.module, Edition(edition.module)))
    edits = edits_between(live, proposed)
    if live.commit and not edits and live.root == proposed.root:
        return Report(base=live.commit, is_same=True)

    report = Report(base=live.commit)
    report.add(security.check_paths(live, proposed, edits, around.protected))
    report.add(structure.check_folder(proposed, edits))
    is_confined = ci is None and not around.has_origin
    served = {file.path for file in proposed.site.values()}
    published = security.Published(live, proposed)
    in_bulk: list[Finding] = []  # told once for each cause
    rooms = {False: DIFF_IN_ALL, True: DIFF_IN_ALL // 10}  # by whether a file is generated
    for edit, before, after in with_texts(live, proposed, edits):
        generated = is_generated(proposed, edit.path, after or before)
        change = describe(edit, before, after, min(rooms[generated], DIFF_PER_FILE))
        change.is_generated = generated
        rooms[generated] = max(rooms[generated] - len(change.diff), 0)
        report.changes.append(change)
        # Under its old name a file may never have been served, so nothing in it is excused.
        before = before if edit.kind == Change.Kind.MODIFIED else ""
        if is_dependency(edit.path):
            in_bulk += _check_file(edit, before, after, published)
        else:
            report.add(_check_file(edit, before, after, published))
        if is_confined and edit.path in served and edit.path.lower().endswith(PAGES + SCRIPTS):
            in_bulk += confinement.check_file(edit.path, before, after)
    report.add(without_repeats(in_bulk))

    was, will_be = (Loading(each, around.live, around.has_origin) for each in (live, proposed))
    report.add(regression.check_ci(ci) if ci else regression.check_loading(was, will_be))
    report.pages = changed_pages(live, will_be)
    report.changes.sort(key=lambda change: (change.is_generated, change.path))
    if len(report.findings) > MAX_FINDINGS:
        report.findings[MAX_FINDINGS:] = unfinished(f"问题超过了 {MAX_FINDINGS} 个。").findings
    return report


def _check_file(
    edit: Edit, before: str, after: str, published: security.Published
) -> Iterator[Finding]:
    if edit.new:
        yield from security.check_file(edit.path, before, after, published)
        if not (edit.new.is_link or edit.new.size > MAX_READ_BYTES or is_dependency(edit.path)):
            yield from structure.check_file(edit.path, after)


def unfinished(why: str) -> Report:
    """A check that could not run has not passed, and nobody can waive what nobody has seen."""
    return Report(
        findings=[
            Finding(
                kind=Check.STRUCTURE,
                problem=f"天眼没能检查完：{why}",
                fix="解决之后，再申请一次上线。",
                waivable=False,
            )
        ]
    )
