"""The GitHub Actions back end, as the release pipeline sees it."""

import time
from dataclasses import replace

import pytest

from accounts.errors import Denied, Invalid, Limited, NotFound, TooLarge, Unavailable
from approvals.backends.github import GitHubActions
from approvals.backends.interface import DeployOrder, Progress
from tests.standins.github import TOKEN, Link
from tests.standins.server import DROP, HANG, Fault

backend = GitHubActions()


@pytest.fixture
def order(hub):
    commit = hub.push({"status-board/index.html": "看板"})
    return DeployOrder(
        "r7-1", "status-board", commit, "production", 7, "DEV-005", ("DEV-002", "DEV-010")
    )


def test_production_is_told_the_commit_and_who_approved(hub, order):
    hub.push({"status-board/index.html": "还没审过"})

    backend.start(order)

    [run] = hub.deploys()
    assert (run["path"], run["head_branch"]) == (".github/workflows/deploy-to-server.yml", "main")
    assert run["inputs"] == {
        "module": "status-board",
        "deploy_id": "7",
        "approved_by": "DEV-002,DEV-010",
        "target": "production",
        "commit": order.commit,
        "request_id": "r7-1",
    }


def test_a_preview_runs_on_its_own_branch_and_leaves_main_alone(hub, order):
    backend.start(replace(order, target="preview"))

    [run] = hub.deploys()
    assert (run["path"], run["head_branch"]) == (".github/workflows/deploy-preview.yml", "preview")
    assert (run["inputs"]["dev_id"], run["inputs"]["commit"]) == ("DEV-005", order.commit)
    assert hub.branches["main"] == order.commit


def test_the_default_branch_cannot_serve_as_the_preview_branch(hub, order, settings):
    settings.GITHUB_PREVIEW_BRANCH = "main"
    with pytest.raises(Invalid, match="不能是默认分支"):
        backend.start(replace(order, target="preview"))
    assert hub.deploys() == []


def test_the_file_name_and_ref_are_settings(hub, order, settings):
    text = hub.files()[".github/workflows/deploy-to-server.yml"]
    hub.branches["stable"] = hub.push({".github/workflows/ship.yaml": text})
    settings.GITHUB_WORKFLOWS = {"production": "ship.yaml"}
    settings.GITHUB_PRODUCTION_REF = "stable"

    backend.start(order)

    [run] = hub.deploys()
    assert (run["path"], run["head_branch"]) == (".github/workflows/ship.yaml", "stable")


def test_a_renamed_repository_still_deploys(hub, order):
    hub.renamed = True
    backend.start(order)
    assert backend.look(order).progress == Progress.RUNNING


@pytest.mark.parametrize("status", [500, 502, DROP, HANG])
def test_a_dispatch_whose_answer_is_lost_is_sent_once_and_found(hub, order, status, settings):
    settings.GITHUB_TIMEOUT = 4 if status == HANG else 60
    hub.fail(Fault(status, b"<html>Bad gateway</html>", after=True), "POST", "/dispatches")

    with pytest.raises(Unavailable):
        backend.start(order)

    assert len(hub.received("POST", "/dispatches")) == 1
    assert backend.look(order).progress == Progress.RUNNING


def test_a_run_is_found_by_its_whole_id_among_many_newer_ones(hub, order):
    assert backend.look(order).progress == Progress.ABSENT
    backend.start(order)
    ours = hub.deploys()[0]
    for number in range(40):
        hub.runs.append(ours | {"display_title": f"发布 · r7-1{number}"})
    hub.end(ours)

    assert backend.look(order).progress == Progress.SUCCEEDED
    assert backend.look(replace(order, id="7-1")).progress == Progress.ABSENT


@pytest.mark.parametrize("status", ["requested", "pending", "waiting", "in_progress", "napping"])
def test_a_run_that_is_not_completed_is_still_running(hub, order, status):
    backend.start(order)
    hub.deploys()[0]["status"] = status
    assert backend.look(order).progress == Progress.RUNNING


@pytest.mark.parametrize(
    "conclusion",
    ["failure", "skipped", "action_required", "neutral", "stale", "startup_failure", "odd", None],
)
def test_only_success_is_deployed(hub, order, conclusion):
    backend.start(order)
    hub.end(hub.deploys()[0], conclusion)
    run = backend.look(order)
    assert (run.progress, run.url) == (Progress.FAILED, hub.deploys()[0]["html_url"])


def test_a_refused_dispatch_says_why(hub, order):
    path = ".github/workflows/deploy-to-server.yml"
    hub.push({path: hub.files()[path].replace(b"      request_id:", b"      other:")})
    with pytest.raises(Invalid, match=r"Unexpected inputs.*request_id"):
        backend.start(order)
    hub.push({path: None})
    with pytest.raises(NotFound, match=r"deploy-to-server\.yml"):
        backend.start(order)
    hub.lacking.add("actions:write")
    with pytest.raises(Denied, match="Actions: Read and write"):
        backend.start(order)


@pytest.mark.parametrize(
    ("status", "message", "headers", "wait"),
    [
        (429, "Too many", {"Retry-After": "90"}, 90),
        (403, "You have exceeded a secondary rate limit", {}, 60),
        (403, "API rate limit exceeded", {"X-RateLimit-Remaining": "0"}, 3001),
    ],
)
def test_a_rate_limit_is_not_slept_through(hub, order, status, message, headers, wait):
    reset = {"X-RateLimit-Reset": int(time.time()) + 3000}
    hub.fail(Fault(status, {"message": message}, headers | reset))
    with pytest.raises(Limited) as limited:
        backend.look(order)
    assert limited.value.retry_after == pytest.approx(wait, rel=0.01)


def test_an_error_never_quotes_the_token(hub, order):
    hub.fail(Fault(400, {"message": f"A proxy did not like {TOKEN}"}))
    with pytest.raises(Invalid, match="A proxy did not like") as refused:
        backend.look(order)
    assert TOKEN not in str(refused.value)
    assert refused.value.__suppress_context__


def test_a_folder_is_listed_whole_at_its_commit(hub):
    commit = hub.push({"a/图/b.css": "b", "a/out": Link(b"../c"), "ab/x": "x", "c": "c"})
    hub.push({"a/later": "!"})

    files = backend.files(commit, "a")

    assert {file.path: (file.size, file.is_link) for file in files} == {
        "a/out": (4, True),
        "a/图/b.css": (1, False),
    }
    assert {content for _, content in backend.read(commit, files)} == {b"b", b"../c"}
    assert backend.files(commit, "missing") == backend.files(commit, "c") == []


def test_a_listing_that_github_cut_short_is_refused(hub):
    commit = hub.push({f"a/{number}": "x" for number in range(11)})
    hub.most_tree_entries = 10
    with pytest.raises(TooLarge):
        backend.files(commit, "a")


def test_many_files_come_in_one_archive_which_can_hide_or_change_none(hub):
    files = {f"a/第{number}页.html": f"页 {number}".encode() for number in range(400)}
    files |= {"a/hidden": b"secret", "a/version": b"$Format:%h$", "a/link": Link(b"hidden")}
    commit = hub.push(files)
    hub.export_ignore.add("a/hidden")

    read = backend.read(commit, backend.files(commit, "a"))

    assert sorted((file.path, content) for file, content in read) == sorted(files.items())
    assert len(hub.received("GET", "/git/blobs/")) == 3
    assert "Authorization" not in hub.received("GET", "/codeload/")[0].headers


@pytest.mark.parametrize("fault", [Fault(502), Fault(DROP), Fault(200, b"\x1f\x8b\x08 cut off")])
def test_a_broken_download_is_tried_again_later(hub, fault):
    commit = hub.push({f"a/{number}": "x" for number in range(30)})
    hub.fail(fault, "GET", "/codeload/")
    with pytest.raises(Unavailable):
        list(backend.read(commit, backend.files(commit, "a")))


@pytest.mark.parametrize(
    ("conclusions", "progress"),
    [
        ([], Progress.ABSENT),
        (["skipped", "neutral"], Progress.ABSENT),
        (["success", "skipped"], Progress.SUCCEEDED),
        (["success", None], Progress.RUNNING),
        (["failure", *["success"] * 40], Progress.FAILED),
        (["success", "cancelled"], Progress.FAILED),
        (["success", "odd"], Progress.FAILED),
    ],
)
@pytest.mark.parametrize("lacking", [{"checks"}, set()])
def test_ci_has_passed_only_if_something_ran_and_all_of_it_did(
    hub, order, conclusions, progress, lacking
):
    hub.lacking = lacking
    for number, conclusion in enumerate(conclusions):
        hub.add_run(order.commit, conclusion, f"ci-{number}.yml")
    assert backend.ci(order.commit).progress == progress


def test_deploys_bots_and_other_commits_are_not_ci(hub, order):
    hub.lacking.clear()
    backend.start(replace(order, target="preview"))
    hub.end(hub.deploys()[0])
    hub.add_run(order.commit, "success", "stale.yml", event="schedule")
    hub.push({"x": "x"}, ci="success")
    assert backend.ci(order.commit).progress == Progress.ABSENT


def test_other_ci_services_count(hub, order):
    hub.add_run(order.commit, "success")
    hub.statuses.append({"sha": order.commit, "context": "jenkins", "state": "pending"})
    assert backend.ci(order.commit).progress == Progress.RUNNING
    hub.statuses[0]["state"] = "success"
    assert backend.ci(order.commit).progress == Progress.SUCCEEDED

    hub.lacking.clear()
    hub.check_runs.append(hub.runs[0] | {"name": "扫描", "conclusion": "failure", "app": None})
    assert backend.ci(order.commit).detail == "扫描 失败"


def test_a_failure_past_the_first_page_of_statuses_counts(hub, order):
    for number, state in enumerate([*["success"] * 120, "failure"]):
        hub.statuses.append({"sha": order.commit, "context": f"job {number}", "state": state})
    assert backend.ci(order.commit).progress == Progress.FAILED


def test_ci_that_cannot_be_read_has_not_passed(hub, order):
    hub.add_run(order.commit, "success")
    hub.lacking.add("statuses")
    with pytest.raises(Denied, match="Commit statuses"):
        backend.ci(order.commit)


def test_the_known_tip_needs_no_request(database, hub, order):
    with pytest.raises(Unavailable):
        backend.known_tip("status-board")
    assert hub.requests == []
    backend.tip("status-board")
    hub.stop()
    assert backend.known_tip("status-board").sha == order.commit


def test_a_site_s_address_may_place_the_module_itself(settings):
    settings.GITHUB_SITES = {"preview": "https://{module}.example/", "production": ""}
    assert backend.site_url("src", "preview") == "https://src.example/"
    assert backend.site_url("src", "production") == ""
    settings.GITHUB_SITES = {"production": "https://example.com/"}
    assert backend.site_url("src", "production") == "https://example.com/src/"
