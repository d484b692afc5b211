"""`make test-upgrade`: what a team made in the released version opens whole in this one.

It installs that version from git, so `make test` leaves it out.
"""

import re
import shutil
import signal
from contextlib import ExitStack
from copy import deepcopy
from types import SimpleNamespace

import pytest

from tests.standins import github, notion
from tests.support.doors import wait_until
from tests.support.files import Space, ok
from tests.support.installation import Installation
from tests.support.installing import Installed
from tests.support.servers import Postgres
from tests.upgrading import answers, released
from tests.upgrading.released import FILES, PAGE, titles_in


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """The released version's data folder and backup, and what it answered before it stopped."""
    old = Installed(released.installed(), tmp_path_factory.mktemp("released") / "data")
    with github.GitHub() as hub, notion.Notion() as workspace, ExitStack() as clients:
        hub.push({"README.md": "站点"})
        old.configure(
            GITHUB_API_URL=hub.url,
            GITHUB_REPOSITORY=github.NAME,
            GITHUB_TOKEN=github.TOKEN,
            NOTION_API_URL=workspace.url,
            NOTION_TOKEN=notion.TOKEN,
            NOTION_REQUESTS_PER_SECOND=100,
            WRITES_PER_MINUTE=1000,
            LEAST_DISK_MB=0,
        )
        old.output("notion", "setup", workspace.home_url)
        try:
            old.start()
            team = clients.enter_context(released.Team(old))
            team.settle_in()
            forms = answers.conversation(team)
            team.work(hub, workspace)
            held = answers.holdings(team)
            sites = {m: team.stranger.get(f"/sites/production/{m}/").text for m in released.MODULES}
            backup = old.folder.with_name("backup.tar.gz")
            old.output("backup", str(backup))
        finally:
            old.stop()
        yield SimpleNamespace(
            old=old,
            backup=backup,
            team=team,
            forms=forms,
            held=held,
            sites=sites,
            hub=hub,
            notion=workspace,
        )


@pytest.fixture(scope="module", params=["folder", "backup", "backup on PostgreSQL"])
def now(request, past, tmp_path_factory):
    """This version at the same address, with the outside services as the old one left them."""
    new = Installation(tmp_path_factory.mktemp("upgraded") / "data", demo=request.param == "folder")
    new.environment, new.port = past.old.environment | new.environment, past.old.port
    with ExitStack() as stack:
        stack.callback(keep(past.hub, "branches"))
        stack.callback(keep(past.notion, "sources", "pages"))
        stack.enter_context(past.notion)
        if request.param == "folder":
            shutil.copytree(past.old.folder, new.folder, symlinks=True)
        else:
            if "PostgreSQL" in request.param:
                stack.callback((postgres := Postgres().start()).remove)
                new.configure(DATABASE_URL=postgres.url)
            assert "审计链完整" in new.output("restore", str(past.backup))
        stack.callback(lambda: new.process and new.stop(signal.SIGKILL))
        new.start()
        new.held = answers.holdings(past.team)
        new.sites = {m: past.team.stranger.get(f"/sites/production/{m}/").text for m in past.sites}
        yield new
        assert "Traceback" not in new.printed


def keep(stand_in, *names):
    """Gives the function that puts these attributes back as they are now."""
    kept = deepcopy({name: getattr(stand_in, name) for name in names}, {id(stand_in): stand_in})
    return lambda: vars(stand_in).update(kept)


@pytest.fixture
def team(past, now):
    """With the tokens, sessions and conversations that the released version gave them."""
    return past.team


def test_every_record_reads_as_it_did(past, now):
    assert list(answers.losses(past.held, now.held)) == []


def test_sites_files_and_links_serve_what_they_did(past, now, team):
    assert now.sites == past.sites and "第二版" in now.sites["writing-workspace"]
    assert team.stranger.get(team.publication).text == PAGE
    assert team.stranger.get(team.signed).content == FILES["大纲.txt"]
    with Space(now.url, f"Bearer {team.capability}") as agent:
        for name, asset in team.assets.items():
            assert agent.get(f"/assets/{asset['assetId']}/download").content == FILES[name]


def test_pages_show_the_old_rows_and_cards(team):
    browser = team.browsers["TCS-0002"]
    assert "先看日志" in browser.read(f"/tickets/{team.ticket}")
    assert "白屏" in browser.read(f"/audit/{team.closing}")
    assert "status-board" in browser.read(team.waiting["url"])
    assert "白屏" in browser.read("/tickets", keyword="白屏", status="全部")
    for each in team.browsers.values():
        conversations = set(re.findall(r'href="(/chat/[\da-f-]{36})"', each.get("/").text))
        assert conversations and all(each.read(path) for path in conversations)


def test_talk_goes_on_where_it_stopped(team):
    answered = team.owner.say("目录页打不开")
    assert (answered["status"], answered["data"]["title"]) == ("done", "目录页打不开")
    changed = team.manager.say("把它改成P1")
    assert (changed["status"], changed["data"]["id"]) == ("done", team.ticket)


def test_a_repeated_request_gets_its_first_answer(team):
    assert ok(team.send_once()) == team.first_answer


def test_an_old_write_can_be_undone(team):
    team.manager.data("revert_operation", entry=team.deletion)
    assert team.manager.listed("title", "query_tickets", ticket=team.deleted) == ["建错了"]


def test_the_last_approval_publishes_and_the_directive_goes_on(team):
    team.approve("DEV-010", team.waiting["id"])
    wait_until(lambda: team.directive()["state"] != "running")
    assert [step["state"] for step in team.directive()["steps"]] == ["done"] * 4
    assert "第二版" in team.stranger.read("/sites/production/status-board/")
    assert team.manager.listed("priority", "query_tickets", ticket=1) == ["P0"]


def test_an_old_release_can_be_rolled_back(team):
    team.manager.data("rollback_deployment", module="writing-workspace")
    wait_until(lambda: "第一版" in team.stranger.read("/sites/production/writing-workspace/"))


def test_a_parked_job_can_be_retried(past, team):
    assert team.parked_jobs() == team.parked
    retry = {"action": "retry", "_selected_action": team.parked}
    team.browsers["TCS-0002"].submit("/admin/integrations/job/", **retry)
    wait_until(lambda: any("今晚停机" in text.decode() for text in past.hub.files().values()))


def test_notion_gets_what_it_was_owed_and_its_pages_stay_linked(past, team):
    team.manager.data("update_ticket", ticket=team.first_answer["data"]["id"], title="还是一张")
    wait_until(lambda: {"还是一张", "Notion 停着时建的"} <= set(titles_in(past.notion)))
    assert "只此一张" not in titles_in(past.notion)
    assert titles_in(past.notion).count("Notion 停着时建的") == 1


def test_documented_requests_get_their_documented_answers(past, team):
    assert list(answers.losses(past.forms, answers.conversation(team), unknown=[None])) == []


def test_the_audit_chain_is_whole(now):
    assert "审计链完整" in now.output("audit", "verify")
