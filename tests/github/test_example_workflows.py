"""The examples' own scripts, run by bash against local repositories and a local "server"."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml

from approvals.backends.github import STAMP
from integrations.git import commit_everything
from tests.standins.github_repository import EXAMPLES

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("git"), reason="needs git on Linux, as a runner has"
)

# `ssh` runs its last argument here, and for `gh` Pages has always built the newest commit.
PROGRAMS = {
    "ssh": 'for last; do :; done; head -c "${CUT_AT:-9999999}" | sh -c "$last"',
    "gh": 'case "$*" in *builds/latest*) git rev-parse HEAD;; *compare*) echo identical;; esac',
}


class Runner:
    def __init__(self, folder):
        self.folder, self.runs = folder, 0
        self.origin, self.server, programs = folder / "origin", folder / "server", folder / "bin"
        programs.mkdir()
        for name, script in PROGRAMS.items():
            (programs / name).write_text(f"#!/bin/sh\n{script}\n")
            (programs / name).chmod(0o755)
        self.environment = {"PATH": f"{programs}:{os.environ['PATH']}", "HOME": str(folder)}

    def commit(self, files):
        for name, text in files.items():
            path = self.origin / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_text(text)
        return commit_everything(self.origin, "更新", "小草莓")

    def git(self, *words, folder=None):
        command = ["git", "-C", folder or self.origin, *words]
        return subprocess.check_output(command, env=self.environment, text=True).strip()

    def run(self, name, inputs, **more):
        """Whether the workflow succeeded."""
        self.runs += 1
        inputs = {"output": more.pop("output", ""), "request_id": "r7", **inputs}
        work, temporary = self.folder / f"work-{self.runs}", self.folder / f"temp-{self.runs}"
        work.mkdir()
        temporary.mkdir()
        values = {f"${{{{ inputs.{key} }}}}": value for key, value in inputs.items()}
        values["${{ vars.DEPLOY_PATH }}"] = str(self.server)
        [job] = yaml.safe_load((EXAMPLES / name).read_text())["jobs"].values()
        environment = self.environment | {
            "RUNNER_TEMP": str(temporary),
            "GITHUB_RUN_ID": str(self.runs),
            "GITHUB_RUN_ATTEMPT": "1",
            **more,
        }
        for step in job["steps"]:
            if "uses" in step:
                self.git("clone", "--quiet", "--no-checkout", self.origin, work)
                self.git("checkout", "--quiet", values[step["with"]["ref"]], folder=work)
                continue
            assert "${{" not in step["run"], "an input must reach a script as a variable"
            given = {k: values.get(v, "x") for k, v in (job["env"] | step.get("env", {})).items()}
            bash = ["bash", "-eo", "pipefail", "-c", step["run"]]
            if subprocess.run(bash, cwd=work, env=environment | given).returncode:
                return False
        return True

    def preview(self, module, commit):
        inputs = {"module": module, "commit": commit, "target": "preview", "dev_id": "DEV-005"}
        return self.run("deploy-preview.yml", inputs)

    def publish(self, module, commit, **more):
        inputs = {"module": module, "commit": commit, "target": "production", "deploy_id": "7"}
        return self.run("deploy-to-server.yml", inputs, **more)


@pytest.fixture
def runner(tmp_path):
    return Runner(tmp_path)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_they_pass_actionlint():
    subprocess.run(["actionlint", *sorted(EXAMPLES.iterdir())], check=True)


def test_a_preview_adds_its_module_to_the_site_and_leaves_main_alone(runner):
    first = runner.commit({"a/index.html": "一", "a/old.css": "", "b/index.html": "乙"})
    (runner.origin / "a/out").symlink_to("../b")
    second = runner.commit({"a/index.html": "二", "a/old.css": None, "a/.env": "", "a/x.pem": ""})
    third = runner.commit({"a/index.html": "三"})

    assert runner.preview("a", first)
    assert runner.preview("b", first)
    assert runner.preview("a", second)

    site = runner.git("ls-tree", "-r", "--name-only", "gh-pages").split()
    assert site == [".nojekyll", *(f"{m}/{name}" for m in "ab" for name in (STAMP, "index.html"))]
    assert runner.git("show", "gh-pages:a/index.html") == "二"
    assert runner.git("rev-parse", "main") == third


def test_the_server_switches_to_the_commit_or_stays_as_it_was(runner):
    live = runner.server / "site" / "a"
    first = runner.commit({"a/index.html": "一", "a/old.css": "", "b": ""})
    (runner.origin / "a/out").symlink_to("../b")
    second = runner.commit({"a/index.html": "二", "a/old.css": None})

    assert runner.publish("a", first)
    assert not runner.publish("a", second, CUT_AT="60")
    assert not runner.publish("a", second, GITHUB_RUN_ATTEMPT="2")
    assert (live / "index.html").read_text() == "一"

    for _ in range(5):
        assert runner.publish("a", second)
    assert {path.name: path.read_text() for path in live.iterdir()} == {
        "index.html": "二",
        STAMP: f"{second} r7\n",
    }
    assert len(list((runner.server / "versions" / "a").iterdir())) == 5


def test_an_output_folder_is_the_site_and_never_leads_out_of_its_module(runner):
    files = ["a/index.html", "a/dist/index.html", "a/dist/node_modules/x.js", "b/index.html"]
    commit = runner.commit({name: name for name in files})

    assert runner.publish("a", commit, output="dist")
    assert not runner.publish("a", commit, output="../b")

    live = runner.server / "site" / "a"
    assert sorted(path.name for path in live.iterdir()) == [STAMP, "index.html"]
    assert (live / "index.html").read_text() == "a/dist/index.html"


@pytest.mark.parametrize("module", ["missing", "..", "a b", ""])
def test_what_is_no_module_is_refused(runner, module):
    commit = runner.commit({"a/index.html": "一"})
    assert not runner.preview(module, commit)
    assert not runner.publish(module, commit)
    assert not runner.server.exists()
