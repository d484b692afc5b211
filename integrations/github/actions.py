"""Starting a workflow, finding its run, and reading a commit's CI."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Literal

from django.conf import settings

from accounts.errors import Denied, NotFound
from integrations.github.client import PAGE, repository

if TYPE_CHECKING:
    from github.WorkflowRun import WorkflowRun

READING, WRITING = "Actions: Read", "Actions: Read and write"
RUNS_SEARCHED = 120
# A nightly job or an issue bot also runs at the branch's tip, and says nothing of its code.
CI_EVENTS = {"push", "pull_request", "merge_group"}

CONCLUSIONS = {
    "success": "通过",
    "failure": "失败",
    "error": "出错",
    "cancelled": "被取消",
    "skipped": "被跳过",
    "timed_out": "超时",
    "action_required": "需要人工处理",
    "neutral": "没有结论",
    "stale": "已过期",
    "startup_failure": "没能启动",
}

Verdict = Literal["none", "running", "passed", "failed"]


@dataclass(frozen=True)
class Check:
    """A workflow's run, or what another CI service reports."""

    name: str
    conclusion: str | None  # None until it ends
    url: str

    @property
    def verdict(self) -> Verdict:
        if self.conclusion is None:
            return "running"
        if self.conclusion in ("skipped", "neutral"):
            return "none"
        return "passed" if self.conclusion == "success" else "failed"

    @property
    def outcome(self) -> str:
        if self.conclusion is None:
            return "还在运行"
        return CONCLUSIONS.get(self.conclusion, f"结果不明（{self.conclusion}）")


def dispatch(workflow: str, ref: str, inputs: dict[str, str]) -> str:
    """Gives the run's id, or "" where the server is too old to."""
    try:
        with repository(WRITING) as repo:
            # A renamed repository redirects, and the library takes that for a started run.
            found = repo.complete().get_workflow(workflow)
            run = found.create_dispatch(ref, inputs, throw=True, return_run_details=True)
            return "" if isinstance(run, bool) else str(run.id)
    except NotFound:
        raise _missing(workflow) from None


def run_numbered(number: str) -> Check | None:
    with suppress(NotFound), repository(READING) as repo:
        return _check(repo.get_workflow_run(int(number)))
    return None


def find_run(workflow: str, request_id: str) -> Check | None:
    """The run that has `request_id` in its name, which is all that a lost answer leaves."""
    named = re.compile(rf"(?<![\w-]){re.escape(request_id)}(?![\w-])", re.ASCII)
    try:
        with repository(READING) as repo:
            # Unfiltered: a filtered list comes from a search index, which can be days behind.
            runs = repo.get_workflow(workflow).get_runs()
            ours = (run for run in islice(runs, RUNS_SEARCHED) if named.search(run.display_title))
            return next(map(_check, ours), None)
    except NotFound:
        raise _missing(workflow) from None


def is_enabled(workflow: str) -> bool:
    with repository(READING) as repo:
        return repo.get_workflow(workflow).state == "active"


def checks_of(commit: str) -> list[Check]:
    """Everything that has tested a commit. Our deploys are dispatched, so they are not in it."""
    with repository(READING) as repo:
        latest: dict[tuple[int, str, str], Check] = {}
        # Both are newest first. The filtered list reaches further back, but may be stale.
        recent = islice(repo.get_workflow_runs(), PAGE)
        for run in chain(recent, repo.get_workflow_runs(head_sha=commit)):
            if run.head_sha == commit and run.event in CI_EVENTS:
                latest.setdefault((run.workflow_id, run.event, run.head_branch), _check(run))
    checks = list(latest.values())
    with repository("Commit statuses: Read") as repo:
        combined = repo.get_commit(commit).get_combined_status()
        states = [(status.context, status.state) for status in combined.statuses]
        # Only the first page comes. Its overall state covers the rest, but is pending with none.
        if combined.total_count > len(states):
            states.append(("其余的检查", combined.state))
        checks += [Check(name, None if it == "pending" else it, "") for name, it in states]
    # A fine-grained token cannot be given this permission.
    with suppress(Denied), repository("Checks: Read") as repo:
        checks += [
            Check(run.name, _conclusion(run.status, run.conclusion), run.html_url)
            for run in repo.get_commit(commit).get_check_runs()
            if not run.app or run.app.slug != "github-actions"
        ]
    return checks


def verdict_of(checks: list[Check]) -> Verdict:
    verdicts = {check.verdict for check in checks}
    worst_first: tuple[Verdict, ...] = ("failed", "running", "passed")
    return next((verdict for verdict in worst_first if verdict in verdicts), "none")


def _check(run: "WorkflowRun") -> Check:
    return Check(run.name or run.path, _conclusion(run.status, run.conclusion), run.html_url)


def _conclusion(status: str, conclusion: str | None) -> str | None:
    return (conclusion or "null") if status == "completed" else None


def _missing(workflow: str) -> NotFound:
    return NotFound(
        f"{settings.GITHUB_REPOSITORY} 的默认分支上没有 .github/workflows/{workflow}，"
        "或者令牌看不到这个仓库。"
    )
