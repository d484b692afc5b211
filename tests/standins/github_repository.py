"""What the GitHub stand-in holds, and what a test can do to it."""

import hashlib
from datetime import UTC, datetime
from pathlib import Path

from tests.standins.server import Refuse, StandIn

NAME = "team/site"
EXAMPLES = Path(__file__).parents[2] / "examples" / "workflows"


class Link(bytes):
    """A symbolic link, as the content of a file."""


def refuse(status, message):
    raise Refuse(status, {"message": message})


def blob_sha(content):
    return hashlib.sha1(f"blob {len(content)}\0".encode() + content).hexdigest()


def example_workflows():
    return {f".github/workflows/{path.name}": path.read_text() for path in EXAMPLES.iterdir()}


class Repository(StandIn):
    def __init__(self):
        super().__init__()
        self.commits, self.branches, self.trees = {}, {}, {}
        self.runs, self.pulls, self.statuses, self.check_runs = [], [], [], []
        self.lacking = {"checks"}  # no fine-grained token has it
        self.protected, self.disabled, self.export_ignore = set(), set(), set()
        self.most_tree_entries = 100_000
        self.listing_runs = True  # False: new runs exist but are not listed yet
        self.indexed_runs = None  # a number: filtered lists, which are searches, stop there
        self.gives_run_details = True  # older servers answer a dispatch with 204 regardless
        self.sites = {}
        self.renamed = False

    def push(self, files, message="更新", branch="main", ci=None):
        """Commits `files` (None deletes one), with a CI run that has that conclusion."""
        with self.lock:
            parent = self.branches.get(branch)
            merged = (self.commits[parent]["files"] if parent else {}) | files
            sha = hashlib.sha1(f"commit {len(self.commits)}".encode()).hexdigest()
            self.commits[sha] = {
                "parent": parent,
                "message": message,
                "date": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
                "files": {
                    path: content.encode() if isinstance(content, str) else content
                    for path, content in merged.items()
                    if content is not None
                },
            }
            self.branches[branch] = sha
            if ci:
                self.add_run(sha, ci)
            return sha

    def files(self, ref="main"):
        return self.commits[self._resolve(ref)]["files"]

    def add_run(self, sha, conclusion=None, workflow="ci.yml", event="push", **more):
        number = len(self.runs) + 1
        run = {
            "id": number,
            "name": "CI",
            "display_title": "CI",
            "path": f".github/workflows/{workflow}",
            "workflow_id": int(blob_sha(workflow.encode())[:6], 16),
            "event": event,
            "head_sha": sha,
            "head_branch": "main",
            "status": "completed" if conclusion else "queued",
            "conclusion": conclusion,
            "html_url": f"https://github.example/{NAME}/actions/runs/{number}",
            **more,
        }
        self.runs.append(run)
        return run

    def deploys(self, target=None):
        runs = (run for run in self.runs if "inputs" in run)
        return [run for run in runs if target in (None, run["inputs"]["target"])]

    def end(self, run, conclusion="success"):
        run.update(status="completed", conclusion=conclusion)
        if conclusion == "success" and "inputs" in run:
            self.switch(run)

    def switch(self, run):
        """The run changes its site, however it then ends."""
        self.sites[run["inputs"]["target"], run["inputs"]["module"]] = run["inputs"]

    def open_pull(self, title, draft=False):
        number = len(self.pulls) + 1
        self.pulls.append(
            {
                "number": number,
                "title": title,
                "draft": draft,
                "user": {"login": "strawberry"},
                "html_url": f"https://github.example/{NAME}/pull/{number}",
            }
        )

    def _resolve(self, ref):
        sha = self.branches.get(ref, ref)
        return sha if sha in self.commits else refuse(404, f"No commit found for the ref {ref}")
