import pytest

from integrations.git import commit_everything
from integrations.models import Job
from tests.standins.github import NAME, TOKEN
from tests.standins.server import Fault
from tests.support.github import age_snapshots
from tests.support.outbox import run_jobs


@pytest.fixture
def ask(api):
    newcomer = api("小草莓")
    return lambda: newcomer.get("/api/repo/status").json()


def test_the_answer_comes_from_a_snapshot_and_says_its_age(ask, hub):
    tip = hub.push({"a": "a"}, "修好看板\n\n细节", ci="failure")
    hub.open_pull("新首页", draft=True)
    assert f"还没有读到 {NAME}" in ask()["reply"]
    run_jobs()
    hub.stop()
    age_snapshots(300)

    answer = ask()

    assert " ".join(answer["reply"].split()) == (
        f"{NAME} 的 main 分支上，最新的提交是「修好看板」，有 1 个打开的 PR，CI 没有通过。"
        "这是 5 分钟前的情况。"
    )
    data = answer["data"]
    assert data["commits"][0]["sha"] == tip
    assert 300 <= data["age_seconds"] < 360
    assert data["pull_requests"][0]["title"] == "新首页"
    assert data["ci"]["checks"][0]["conclusion"] == "failure"


def test_an_outage_keeps_the_old_snapshot_says_so_and_piles_nothing_up(ask, hub):
    ask()
    run_jobs()
    hub.fail(Fault(503), times=None)
    age_snapshots(60)
    for _ in range(3):
        ask()
        run_jobs(rounds=1)

    assert "Add the workflows" in ask()["reply"]
    assert "HTTP 503" in ask()["reply"]
    assert Job.objects.count() == 1

    hub.release()
    hub.push({"a": "a"}, "恢复之后")
    run_jobs(rounds=1)
    assert "恢复之后" in ask()["reply"]
    assert ask()["data"]["problems"] == []


def test_a_bad_token_is_named_and_a_good_one_heals_it(ask, hub, settings):
    settings.GITHUB_TOKEN = "expired"
    ask()
    run_jobs()
    assert "请更换 GUANGHU_GITHUB_TOKEN" in ask()["reply"]
    settings.GITHUB_TOKEN = TOKEN
    run_jobs(rounds=1)
    assert "没有打开的 PR，最新的提交上没有 CI" in ask()["reply"]


def test_a_lacking_permission_costs_only_its_part(ask, hub):
    hub.lacking |= {"pulls", "actions"}
    ask()
    run_jobs()
    answer = ask()
    assert "Add the workflows" in answer["reply"]
    assert "Pull requests: Read" in answer["reply"]
    assert (answer["data"]["pull_requests"], answer["data"]["ci"]) == (None, None)


def test_a_busy_repository_costs_no_more_requests(ask, hub):
    for number in range(80):
        hub.push({"a": str(number)})
        hub.open_pull(f"改动 {number}")
    ask()
    run_jobs()
    assert "有超过 20 个打开的 PR" in ask()["reply"]
    assert len(hub.requests) == 7


def test_an_empty_repository_is_no_error(ask, hub):
    hub.commits.clear()
    ask()
    run_jobs()
    assert "还没有提交" in ask()["reply"]


def test_another_repository_does_not_inherit_the_snapshot(ask, hub, settings):
    ask()
    run_jobs()
    settings.GITHUB_REPOSITORY = "team/other"
    assert ask()["data"]["commits"] == []


def test_without_github_it_describes_the_local_repository(ask, settings, tmp_path):
    settings.SITE_REPOSITORY = tmp_path
    assert "GUANGHU_SITE_REPOSITORY" in ask()["reply"]
    (tmp_path / "index.html").write_text("首页")
    tip = commit_everything(tmp_path, "第一版", "小草莓")

    answer = ask()

    assert "还没有连接 GitHub" in answer["reply"]
    assert (answer["data"]["source"], answer["data"]["commits"][0]["sha"]) == ("local", tip)
