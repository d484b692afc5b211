"""Deploys by GitHub Actions, from the team's repository on GitHub."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta

from django.conf import settings

from accounts.errors import Unavailable
from approvals.backends.interface import DeployOrder, Progress, Run, Target
from integrations.git import Commit, File
from integrations.github import actions, code, snapshot, workflows
from integrations.outbox import NotSent

PROGRESS = {
    "none": Progress.ABSENT,
    "running": Progress.RUNNING,
    "passed": Progress.SUCCEEDED,
    "failed": Progress.FAILED,
}
STAMP = "guanghu-version.txt"  # a workflow writes the commit and the request's id into it
# A workflow can undo its work when a step fails, but not when it is stopped from outside.
CUT_SHORT = ("cancelled", "timed_out")


class GitHubActions:
    listing_delay = timedelta(minutes=3)
    keeps_previews = is_local = False

    def known_tip(self, module: str) -> Commit:
        if tip := snapshot.known_tip():
            return tip
        raise Unavailable(f"还没有读到 GitHub 上的仓库。{snapshot.trouble() or '请稍后再试。'}")

    def site_url(self, module: str, target: Target) -> str:
        site = settings.GITHUB_SITES[target]
        if "{module}" in site:
            return site.replace("{module}", module)
        return f"{site.rstrip('/')}/{module}/" if site else ""

    def is_same(self, module: str, one: str, other: str) -> bool:
        return one == other

    def tip(self, module: str) -> Commit:
        return snapshot.fetch_tip()

    def commits(self, module: str, commit: str, since: str, limit: int) -> list[Commit]:
        return code.commits_in(module, commit, since, limit)

    def files(self, commit: str, folder: str = "") -> list[File]:
        return code.files(commit, folder)

    def read(self, commit: str, files: Iterable[File]) -> Iterator[tuple[File, bytes]]:
        return code.read(commit, files)

    def ci(self, commit: str) -> Run:
        checks = actions.checks_of(commit)
        verdict = actions.verdict_of(checks)
        deciding = [check for check in checks if check.verdict == verdict]
        detail = "；".join(f"{check.name} {check.outcome}" for check in deciding)
        return Run(PROGRESS[verdict], detail, deciding[0].url if deciding else "")

    def start(self, order: DeployOrder) -> str:
        try:
            ref = code.preview_branch() if order.target == "preview" else workflows.production_ref()
        except Unavailable as trouble:
            raise NotSent(str(trouble)) from None
        # The branch may have moved, so the workflow checks out the commit and not the ref.
        known = {
            "module": order.module,
            "target": order.target,
            "commit": order.commit,
            "request_id": order.id,
            "dev_id": order.requester,
            "deploy_id": str(order.release),
            "approved_by": ",".join(order.approved_by),
        }
        inputs = {name: known[name] for name in workflows.INPUTS[order.target]}
        if order.output:  # only then, so that other workflows need not declare it
            inputs["output"] = order.output
        return actions.dispatch(settings.GITHUB_WORKFLOWS[order.target], ref, inputs)

    def look(self, order: DeployOrder) -> Run:
        if order.run:
            run = actions.run_numbered(order.run)
        else:
            run = actions.find_run(settings.GITHUB_WORKFLOWS[order.target], order.id)
        if run and run.conclusion is None:
            return Run(Progress.RUNNING, "GitHub Actions 正在运行", run.url)
        if run and run.conclusion == "success":
            return Run(Progress.SUCCEEDED, url=run.url)
        stamp = self._stamp(order)
        if run is None:
            return Run(Progress.SUCCEEDED if order.id in stamp else Progress.ABSENT)
        ended = f"GitHub Actions 的运行{run.outcome}"
        if order.id in stamp:
            return Run(Progress.SUCCEEDED, f"{ended}，但我看过了，站点已经换成这一版。", run.url)
        is_unknown = not stamp and run.conclusion in CUT_SHORT
        return Run(Progress.UNKNOWN if is_unknown else Progress.FAILED, ended, run.url)

    def _stamp(self, order: DeployOrder) -> list[str]:
        """The commit and the request that the site says it serves, if it says."""
        import httpx

        if site := self.site_url(order.module, order.target):
            with (
                suppress(httpx.HTTPError),
                httpx.stream(
                    "GET",
                    site + STAMP,
                    params={"at": time.time_ns()},  # past any cache
                    timeout=settings.GITHUB_TIMEOUT,
                    follow_redirects=True,
                ) as answer,
            ):
                text = next(answer.raise_for_status().iter_text(200), "")
                return text.split() if re.fullmatch(r"[0-9a-f]{40} \S+\s*", text) else []
        return []
