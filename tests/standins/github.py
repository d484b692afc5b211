"""GitHub's REST API for one repository, as strict as the real one wherever code tends to err."""

import base64
import io
import json
import re
import tarfile
from pathlib import Path
from urllib.parse import urlencode

import yaml

from tests.standins.github_repository import NAME, Link, Repository, blob_sha, refuse
from tests.standins.server import Refuse, Response, route

TOKEN = "0123456789abcdef0123456789abcdef01234567"  # the old form, which no pattern would mask
REPO = "/repos/team/site"

# The permission that a fine-grained token needs, by the first pattern that matches.
PERMISSIONS = {
    r"GET .*/check-runs$": "checks",
    r"GET .*/commits/\w+/status$": "statuses",
    r"GET .*/pulls$": "pulls",
    r"GET .*/actions/": "actions",
    r"POST .*/actions/": "actions:write",
    r"(PUT|POST) ": "contents:write",
}

# What a ruleset answers, and two of classic protection's answers.
PROTECTIONS = [
    {"message": message, "documentation_url": f"https://docs.github.com/{page}"}
    for message, page in [
        (
            "Repository rule violations found\n\nChanges must be made through a pull request.",
            "rest",
        ),
        (
            "Could not create file: Changes must be made through a pull request.",
            "articles/about-protected-branches",
        ),
        (
            'Could not create file: Required status check "build" is expected.',
            "articles/about-protected-branches",
        ),
    ]
]


class GitHub(Repository):
    def check(self, request):
        if request.path.startswith(("/codeload/", "/www/")):
            return
        if request.headers.get("Authorization") not in (f"token {TOKEN}", f"Bearer {TOKEN}"):
            refuse(401, "Bad credentials")
        if self.renamed and request.path.startswith(REPO):
            moved = request.path.replace(REPO, "/repositories/1")
            location = f"{self.url}{moved}?{urlencode(request.query)}"
            status = 301 if request.method == "GET" else 307
            raise Refuse(status, {"message": "Moved Permanently"}, {"Location": location})
        request.path = re.sub(r"^/(repositories/1|repos/team/new-name)", REPO, request.path)
        asked = f"{request.method} {request.path}"
        needed = next((it for pattern, it in PERMISSIONS.items() if re.match(pattern, asked)), None)
        if needed in self.lacking:
            refuse(403, "Resource not accessible by personal access token")

    is_private = True
    protection = PROTECTIONS[0]

    @route("GET", REPO)
    def repository(self, request):
        name = "team/new-name" if self.renamed else NAME
        return {
            "url": f"{self.url}/repos/{name}",
            "html_url": f"https://github.example/{name}",
            "full_name": name,
            "default_branch": "main",
            "private": self.is_private,
        }

    @route("GET", REPO + "/commits")
    def list_commits(self, request):
        if not self.commits:
            refuse(409, "Git Repository is empty.")
        found, sha = [], self._resolve(request.query.get("sha", "main"))
        while sha:
            commit = self.commits[sha]
            person = {"name": "小草莓", "date": commit["date"]}
            details = {"message": commit["message"], "author": person, "committer": person}
            before = self.commits[commit["parent"]]["files"] if commit["parent"] else {}
            changed = {path for path, _ in before.items() ^ commit["files"].items()}
            folder = request.query.get("path")
            if folder is None or any(path.startswith(f"{folder}/") for path in changed):
                found.append({"sha": sha, "commit": details})
            sha = commit["parent"]
        return self._page(request, found)

    @route("GET", REPO + "/pulls")
    def list_pulls(self, request):
        return self._page(request, self.pulls[::-1])

    @route("GET", REPO + "/git/ref/heads/(?P<name>.+)")
    def get_branch(self, request, name):
        if name not in self.branches:
            refuse(404, "Not Found")
        return {"ref": f"refs/heads/{name}", "object": {"sha": self.branches[name]}}

    @route("POST", REPO + "/git/refs")
    def create_branch(self, request):
        name = request.json["ref"].removeprefix("refs/heads/")
        if name in self.branches:
            refuse(422, "Reference already exists")
        if request.json["sha"] not in self.commits:
            refuse(422, "Object does not exist")
        self.branches[name] = request.json["sha"]
        return Response(201, self.get_branch(request, name))

    @route("GET", REPO + "/git/trees/(?P<sha>.+)")
    def get_tree(self, request, sha):
        files = self.trees[sha] if sha in self.trees else self.files(sha)
        entries = list(self._entries(files, "recursive" in request.query))
        most = self.most_tree_entries
        return {"sha": sha, "tree": entries[:most], "truncated": len(entries) > most}

    @route("GET", REPO + "/git/blobs/(?P<sha>.+)")
    def get_blob(self, request, sha):
        for commit in self.commits.values():
            for content in commit["files"].values():
                if blob_sha(content) == sha:
                    return {"encoding": "base64", "content": base64.encodebytes(content).decode()}
        return refuse(404, "Not Found")

    @route("GET", REPO + "/tarball/(?P<sha>.+)")
    def link_to_archive(self, request, sha):
        return Response(302, headers={"Location": f"{self.url}/codeload/{sha}?token=SHORTLIVED"})

    @route("GET", "/codeload/(?P<sha>.+)")
    def download_archive(self, request, sha):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            for path, content in sorted(self.files(sha).items()):
                member = tarfile.TarInfo(f"team-site-{sha[:7]}/{path}")
                if isinstance(content, Link):
                    member.type, member.linkname = tarfile.SYMTYPE, content.decode()
                    archive.addfile(member)
                elif path not in self.export_ignore:
                    content = content.replace(b"$Format:%h$", sha[:11].encode())
                    member.size = len(content)
                    archive.addfile(member, io.BytesIO(content))
        return Response(body=packed.getvalue(), headers={"Content-Type": "application/x-gzip"})

    @route("GET", REPO + "/contents/(?P<path>.+)")
    def get_file(self, request, path):
        ref = request.query.get("ref", "main")
        if path not in self.files(ref):
            refuse(404, "Not Found")
        return self._file(path, ref)

    @route("PUT", REPO + "/contents/(?P<path>.+)")
    def put_file(self, request, path):
        body = request.json
        branch = body.get("branch", "main")
        if branch not in self.branches:
            refuse(404, f"Branch {branch} not found")
        if branch in self.protected:
            raise Refuse(409, self.protection)
        if path in self.files(branch):
            if "sha" not in body:
                refuse(422, 'Invalid request.\n\n"sha" wasn\'t supplied.')
            if body["sha"] != blob_sha(self.files(branch)[path]):
                refuse(409, f"{path} does not match {body['sha']}")
        sha = self.push({path: base64.b64decode(body["content"])}, body["message"], branch)
        return Response(201, {"content": self._file(path, branch), "commit": {"sha": sha}})

    @route("GET", REPO + "/actions/workflows/(?P<name>[^/]+)")
    def get_workflow(self, request, name):
        if f".github/workflows/{name}" not in self.files():
            refuse(404, "Not Found")
        return {"state": "disabled_manually" if name in self.disabled else "active"}

    @route("POST", REPO + "/actions/workflows/(?P<name>[^/]+)/dispatches")
    def dispatch(self, request, name):
        self.get_workflow(request, name)
        ref, inputs = request.json["ref"], request.json["inputs"]
        if ref not in self.branches:
            refuse(422, f"No ref found for: {ref}")
        if name in self.disabled:
            refuse(422, "Cannot trigger a 'workflow_dispatch' on a disabled workflow")
        workflow = yaml.safe_load(self.files(ref).get(f".github/workflows/{name}", b"{}"))
        if "workflow_dispatch" not in workflow.get(True, {}):  # YAML reads `on` as True
            refuse(422, "Workflow does not have 'workflow_dispatch' trigger")
        declared = workflow[True]["workflow_dispatch"]["inputs"]
        if unexpected := sorted(inputs.keys() - declared.keys()):
            refuse(422, f"Unexpected inputs provided: {json.dumps(unexpected)}")
        for key, details in declared.items():
            if details.get("required") and not inputs.get(key):
                refuse(422, f"Required input '{key}' not provided")
            if not isinstance(inputs.get(key, ""), str):
                refuse(422, f"Invalid value for input '{key}'")
        title = workflow.get("run-name", workflow["name"])
        title = re.sub(r"\$\{\{ inputs\.(\w+) }}", lambda found: inputs[found[1]], title)
        details = {"name": title, "display_title": title, "head_branch": ref, "inputs": inputs}
        details["listed"] = self.listing_runs
        run = self.add_run(self.branches[ref], None, name, "workflow_dispatch", **details)
        if not (request.json.get("return_run_details") and self.gives_run_details):
            return Response(204)
        url = f"{self.url}{REPO}/actions/runs/{run['id']}"
        return {"workflow_run_id": run["id"], "run_url": url, "html_url": run["html_url"]}

    @route("GET", REPO + r"/actions/runs/(?P<number>\d+)")
    def get_run(self, request, number):
        found = [run for run in self.runs if run["id"] == int(number)]
        return found[0] if found else refuse(404, "Not Found")

    @route("GET", "/www/(?P<target>[^/]+)/(?P<module>[^/]+)/guanghu-version.txt")
    def stamp(self, request, target, module):
        """Not GitHub's: the sites that the example workflows deploy to."""
        inputs = self.sites.get((target, module)) or refuse(404, "Not Found")
        return Response(body=f"{inputs['commit']} {inputs['request_id']}\n".encode())

    @route("GET", REPO + "/actions(?:/workflows/(?P<name>[^/]+))?/runs")
    def list_runs(self, request, name):
        if name:
            self.get_workflow(request, name)
        is_searched = request.query.keys() & {"event", "head_sha", "branch", "status", "actor"}
        found = [
            run
            for run in reversed(self.runs[: self.indexed_runs] if is_searched else self.runs)
            if (run.get("listed", True) or self.listing_runs)
            and name in (None, Path(run["path"]).name)
            and all(request.query.get(key, run[key]) == run[key] for key in ("event", "head_sha"))
        ]
        return self._page(request, found, "workflow_runs")

    @route("GET", REPO + "/commits/(?P<sha>[^/]+)/status")
    def combined_status(self, request, sha):
        statuses = [status for status in self.statuses if status["sha"] == sha]
        states = {status["state"] for status in statuses}
        state = "failure" if states & {"failure", "error"} else "pending"  # also with none at all
        page = self._page(request, statuses, "statuses")
        page.body["state"] = "success" if states == {"success"} else state
        return page

    @route("GET", REPO + "/commits/(?P<sha>[^/]+)/check-runs")
    def list_check_runs(self, request, sha):
        jobs = [run | {"app": {"slug": "github-actions"}} for run in self.runs]
        found = [run for run in jobs + self.check_runs if run["head_sha"] == sha]
        return self._page(request, found, "check_runs")

    def _file(self, path, ref):
        content = self.files(ref)[path]
        return {
            "type": "file",
            "path": path,
            "sha": blob_sha(content),
            "encoding": "base64",
            "content": base64.encodebytes(content).decode(),
            "html_url": f"https://github.example/{NAME}/blob/{ref}/{path}",
        }

    def _entries(self, files, recursive, prefix=""):
        folders = {}
        for path, content in sorted(files.items()):
            name, _, rest = path.partition("/")
            if rest:
                folders.setdefault(name, {})[rest] = content
            else:
                mode = "120000" if isinstance(content, Link) else "100644"
                entry = {"type": "blob", "sha": blob_sha(content), "size": len(content)}
                yield {"path": prefix + name, "mode": mode, **entry}
        for name, inside in folders.items():
            sha = blob_sha(repr(inside).encode())
            self.trees[sha] = inside
            yield {"path": prefix + name, "mode": "040000", "type": "tree", "sha": sha}
            if recursive:
                yield from self._entries(inside, recursive, f"{prefix}{name}/")

    def _page(self, request, items, key=None):
        size = min(int(request.query.get("per_page", 30)), 100)
        page = int(request.query.get("page", 1))
        shown, headers = items[(page - 1) * size : page * size], {}
        if page * size < len(items):
            query = urlencode(request.query | {"page": page + 1})
            headers["Link"] = f'<{self.url}{request.path}?{query}>; rel="next"'
        return Response(200, {"total_count": len(items), key: shown} if key else shown, headers)
