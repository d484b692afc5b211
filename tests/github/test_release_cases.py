"""Whole releases on the GitHub Actions back end, from the request to the run's end."""

import pytest

from approvals.models import Release
from approvals.watchdog import patrol
from guanghu.demo.site import name_approvers
from records.tasks import refresh_repository
from tests.approvals.cast import MODULE, Crew, page, state_of, told
from tests.standins.server import DROP, Fault
from tests.support.github import age_snapshots
from tests.support.outbox import run_jobs
from tests.support.state import ahead


class GitHubCrew(Crew):
    def __init__(self, api, visit, hub):
        super().__init__(api, visit, self)
        self.hub = hub

    def commit(self, text, module=MODULE, ci="success", **more):
        files = {"index.html": page(text), **more}
        sha = self.hub.push({f"{module}/{name}": it for name, it in files.items()}, ci=ci)
        age_snapshots(10)
        refresh_repository()
        run_jobs()
        return sha

    def end_runs(self, conclusion="success"):
        run_jobs()
        for run in self.hub.deploys():
            if run["status"] != "completed":
                self.hub.end(run, conclusion)
        run_jobs(rounds=1)

    def request(self, by=None, module=MODULE):
        by = by or self.owner
        release = Release.objects.get(pk=by.data("deploy_to_production", module=module)["id"])
        self.end_runs()
        by.data("confirm_preview", module=module)
        run_jobs()
        return release

    def approved(self, text):
        self.commit(text)
        release = self.request()
        self.approve(release)
        return release

    def shipped(self, target="production"):
        return [run["inputs"]["commit"] for run in self.hub.deploys(target)]


@pytest.fixture
def crew(team, api, visit, hub, settings):
    settings.DEPLOY_BACKEND = "github"
    settings.GITHUB_SITES = {
        target: f"{hub.url}/www/{target}" for target in ("preview", "production")
    }
    settings.WRITES_PER_MINUTE = 1000
    name_approvers()
    return GitHubCrew(api, visit, hub)


def test_only_the_approved_commit_ships_though_the_branch_moves_at_every_stage(crew):
    asked = crew.commit("要上线的")
    release = Release.objects.get(pk=crew.owner.data("deploy_to_production", module=MODULE)["id"])
    crew.commit("预览之前")
    crew.end_runs()
    crew.commit("确认之前")
    crew.owner.data("confirm_preview", module=MODULE)
    crew.commit("审核之前", ci="failure")
    crew.click("肥猫", release)
    crew.commit("两次授权之间")
    assert crew.shipped() == []
    crew.click("桔子", release)
    crew.commit("发布之前")
    assert state_of(release) == "publishing"
    crew.end_runs()

    assert state_of(release) == "published"
    assert crew.shipped("preview") == crew.shipped() == [asked]
    assert crew.hub.deploys("production")[0]["inputs"]["approved_by"] == "DEV-002,DEV-010"
    assert "要上线的" in release.changes.get().diff


def test_a_confirmation_does_not_cover_a_newer_commit(crew):
    crew.commit("看过的")
    token = crew.owner.run("deploy_to_production", module=MODULE).json()["confirmToken"]
    crew.commit("没看过的")
    answer = crew.owner.run("deploy_to_production", module=MODULE, confirmToken=token)
    run_jobs()
    assert (answer.json()["success"], crew.hub.deploys()) == (False, [])


def test_a_preview_takes_what_was_pushed_a_moment_ago(crew):
    crew.commit("旧的")
    pushed = crew.hub.push({f"{MODULE}/index.html": page("新的")})
    crew.owner.data("deploy_to_preview", module=MODULE)
    crew.end_runs()
    assert crew.shipped("preview") == [pushed]
    assert crew.hub.branches["main"] == pushed


def test_an_approval_serves_no_second_time_commit_or_module(crew, api):
    first = crew.approved("第一版")
    crew.end_runs()
    crew.commit("第二版")
    newer = crew.request()
    crew.commit("别的模块", module="src")
    other = crew.request(by=api("冰朔"), module="src")

    again = [crew.click(name, first).status_code for name in ("肥猫", "桔子")]
    crew.end_runs()

    assert again == [409, 409]
    assert state_of(newer) == state_of(other) == "awaiting_approval"
    assert crew.shipped() == [first.commit]


@pytest.mark.parametrize(
    ("conclusion", "state"), [("success", "awaiting_approval"), ("failure", "blocked")]
)
def test_review_waits_for_ci(crew, conclusion, state):
    ci = crew.hub.add_run(crew.commit("看板", ci=None))
    release = crew.request()
    run_jobs(rounds=3)
    assert state_of(release) == "awaiting_ci"
    assert crew.click("肥猫", release).status_code >= 400

    crew.hub.end(ci, conclusion)
    run_jobs(rounds=1)
    assert (state_of(release), crew.shipped()) == (state, [])


def test_the_preview_s_own_run_is_no_ci(crew):
    crew.commit("看板", ci=None)
    release = crew.request()
    with ahead(minutes=4):
        run_jobs(rounds=1)
    assert state_of(release) == "blocked"
    assert "CI" in release.findings.get().problem


@pytest.mark.parametrize("path", ["/actions/runs$", "/git/trees/", "/git/blobs/"])
def test_a_review_that_could_not_run_has_not_passed(crew, path):
    crew.commit("看板")
    crew.hub.fail(Fault(502), "GET", path, times=None)
    release = crew.request()
    run_jobs(rounds=12)
    assert state_of(release) == "blocked"
    assert not release.findings.get().waivable


def test_review_sees_a_key_file_among_more_files_than_a_comparison_lists(crew):
    pages = {f"{number}.html": page(number) for number in range(320)}
    crew.commit("看板", **pages, **{"z/.env": "MODE=live"})
    release = crew.request()
    assert state_of(release) == "blocked"
    assert ".env" in str(release.findings.get())


def test_with_nobody_to_approve_nothing_starts(crew, api, team):
    crew.commit("看板")
    for name in ("肥猫", "桔子"):
        team(name, is_active=False)
    answer = api("冰朔").confirmed("deploy_to_production", module=MODULE).json()
    run_jobs()
    assert "授权人" in answer["reply"]
    assert (answer["success"], crew.hub.deploys()) == (False, [])


@pytest.mark.parametrize(
    ("conclusion", "said"),
    [("cancelled", "被取消"), ("timed_out", "超时"), ("teleported", "结果不明（teleported）")],
)
def test_a_run_that_did_not_succeed_is_not_deployed_and_said_so(crew, conclusion, said):
    live = crew.approved("第一版")
    crew.end_runs()
    release = crew.approved("看板")
    crew.end_runs(conclusion)

    assert state_of(release) == "failed"
    assert f"没有部署成功：GitHub Actions 的运行{said}。" in told("小草莓")
    assert crew.owner.data("query_deployments", module=MODULE)["live"]["id"] == live.pk
    assert len(crew.shipped()) == 2


@pytest.mark.parametrize("conclusion", ["cancelled", "failure"])
def test_a_run_that_ended_badly_after_it_changed_the_site_is_live(crew, conclusion):
    release = crew.approved("看板")
    run_jobs()
    crew.hub.switch(crew.hub.deploys("production")[0])
    crew.end_runs(conclusion)

    assert state_of(release) == "published" and "站点已经换成这一版" in told("小草莓")


def test_a_run_cut_short_is_not_guessed_at_if_the_site_does_not_say(crew):
    release = crew.approved("看板")
    crew.end_runs("cancelled")

    assert state_of(release) == "failed"
    assert "核实" in told("小草莓") and "还是原来的版本" not in told("小草莓")


@pytest.mark.parametrize("gives_id", [True, False], ids=["by its id", "by its name"])
def test_runs_are_followed_while_github_s_search_is_days_behind(crew, gives_id):
    crew.hub.indexed_runs, crew.hub.gives_run_details = 0, gives_id
    release = crew.approved("看板")
    run_jobs()
    with ahead(minutes=20):
        run_jobs(rounds=3)
        crew.end_runs()

    assert (state_of(release), crew.shipped()) == ("published", [release.commit])
    assert bool(crew.hub.received("GET", "/deploy-to-server.yml/runs")) != gives_id


def test_a_release_is_named_by_its_module_and_says_that_its_preview_is_public(crew):
    crew.hub.push({f"{MODULE}/index.html": page("一")}, "看板的第一版")
    crew.commit("别的", module="src")

    release = crew.request()

    assert (state_of(release), release.subject) == ("awaiting_approval", "看板的第一版")
    assert "是公开的" in told("小草莓")


def test_nobody_is_asked_to_approve_a_folder_that_has_not_changed(crew):
    crew.approved("看板")
    crew.end_runs()
    asked = told("肥猫")
    crew.commit("别的", module="src")

    assert state_of(crew.request()) == "unchanged" and told("肥猫") == asked


@pytest.mark.parametrize("status", [502, DROP])
def test_a_run_that_started_before_the_error_is_found_again(crew, status):
    release = crew.approved("看板")
    crew.hub.fail(Fault(status, after=True), "POST", "/dispatches")
    crew.hub.listing_runs = False
    with ahead(minutes=2):
        run_jobs(rounds=4)
    crew.hub.listing_runs = True
    with ahead(minutes=9):
        run_jobs(rounds=2)
        crew.end_runs()

    assert (state_of(release), crew.shipped()) == ("published", [release.commit])


def test_a_dispatch_that_was_lost_is_sent_again_after_a_wait(crew):
    release = crew.approved("看板")
    crew.hub.fail(Fault(502), "POST", "/dispatches")
    run_jobs(rounds=3)
    assert crew.shipped() == []
    with ahead(minutes=4):
        crew.end_runs()
    assert (state_of(release), crew.shipped()) == ("published", [release.commit])


@pytest.mark.parametrize("fault", [Fault(502), Fault(401), Fault(429, headers={"Retry-After": 5})])
def test_trouble_while_polling_is_not_a_failed_run(crew, fault):
    release = crew.approved("看板")
    run_jobs()
    crew.hub.fail(fault, "GET", "/runs", times=25)
    run_jobs(rounds=30)
    assert state_of(release) == "publishing"
    crew.end_runs()
    assert (state_of(release), crew.shipped()) == ("published", [release.commit])


def test_the_watchdog_finds_out_what_became_of_a_run(crew):
    release = crew.approved("看板")
    run_jobs()
    crew.hub.end(crew.hub.deploys("production")[0])
    with ahead(minutes=16):
        patrol()
    assert state_of(release) == "published"


def test_a_rollback_ships_the_commit_that_was_approved_before(crew):
    commits = []
    for text in ("第一版", "第二版"):
        commits.append(crew.approved(text).commit)
        crew.end_runs()
    crew.owner.data("rollback_deployment", module=MODULE)
    crew.end_runs()
    assert crew.shipped() == [*commits, commits[0]]


def test_an_approver_is_told_when_the_preview_has_moved_on(crew):
    crew.commit("等授权的")
    release = crew.request()
    address = release.get_absolute_url()
    assert f"/www/preview/{MODULE}/" in crew.browser_of("肥猫").get(address).text

    crew.commit("后来的")
    crew.owner.data("deploy_to_preview", module=MODULE)
    crew.end_runs()

    shown = crew.browser_of("肥猫").get(address).text
    assert "预览站已经换成了别的提交" in shown
    assert "/www/preview" not in shown
