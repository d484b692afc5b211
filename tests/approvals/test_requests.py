import pytest

from accounts.models import Module
from approvals.backends.builtin import Builtin
from approvals.models import Approver, Release
from audit.models import Entry
from records.models import MaintenanceEntry
from tests.approvals.cast import MODULE, messages_to, page, state_of, told
from tests.support.outbox import run_jobs


def test_every_stage_comes_in_turn(crew):
    commit = crew.commit("一")
    asked = crew.owner.post("/api/deploy/production", json={"module": MODULE}).json()
    assert asked["requireConfirmation"] and commit[:7] in asked["reply"]
    assert not Release.objects.exists()

    crew.owner.data("deploy_to_production", module=MODULE)
    run_jobs()
    release = Release.objects.get()
    assert release.state == "unconfirmed" and crew.shows("一", "preview")
    assert not messages_to("肥猫")

    assert crew.owner.run("confirm_preview").json()["success"]
    run_jobs()
    assert state_of(release) == "awaiting_approval"

    crew.click("肥猫", release)
    run_jobs()
    assert crew.nothing_is_live

    crew.click("桔子", release)
    run_jobs()
    assert crew.shows("一")
    assert f"{commit[:7]} 已经上线" in MaintenanceEntry.objects.get(type="部署").content
    assert Entry.objects.filter(operation="decide_approval", door="page").count() == 2


def test_a_manager_skips_nothing(crew, api):
    release = crew.request("一", by=api("冰朔"))

    assert release.state == "awaiting_approval"
    assert crew.click("冰朔", release).status_code == 403
    assert crew.nothing_is_live


def test_a_commit_that_is_on_the_preview_site_goes_straight_to_review(crew):
    crew.preview("一")

    assert crew.owner.data("deploy_to_production", module=MODULE)["status"] == "reviewing"


def test_confirming_a_plain_preview_asks_again_and_releases_what_was_previewed(crew):
    previewed = crew.preview("一").commit
    crew.commit("二")

    assert crew.owner.run("confirm_preview").json()["requireConfirmation"]
    assert crew.owner.data("confirm_preview")["commit"] == previewed


def test_a_preview_that_has_moved_on_does_not_confirm_the_older_request(crew):
    crew.commit("一")
    older = crew.owner.data("deploy_to_production", module=MODULE)
    run_jobs()
    newer = crew.preview("二")

    asked = crew.owner.run("confirm_preview").json()

    assert asked["requireConfirmation"] and newer.short_commit in asked["reply"]
    assert Release.objects.get(pk=older["id"]).state == "unconfirmed"


def test_a_preview_that_nobody_can_have_seen_cannot_be_confirmed(crew):
    crew.commit("一")
    assert crew.owner.run("confirm_preview").status_code == 409
    crew.owner.data("deploy_to_production", module=MODULE)

    assert "还在部署" in crew.owner.run("confirm_preview").json()["reply"]


def test_confirming_asks_which_module_when_two_wait(crew, team):
    Module.objects.get(name="src").owners.add(team("小草莓"))
    crew.commit("一")
    crew.commit("一", module="src")
    for module in (MODULE, "src"):
        crew.owner.data("deploy_to_production", module=module)
    run_jobs()

    response = crew.owner.run("confirm_preview")

    assert response.status_code == 400 and "src、status-board" in response.json()["reply"]


def test_the_branch_moves_between_every_two_stages(crew):
    approved = crew.commit("一")
    release = Release.objects.get(pk=crew.owner.data("deploy_to_production", module=MODULE)["id"])
    stages = [
        run_jobs,
        lambda: crew.owner.data("confirm_preview"),
        run_jobs,
        lambda: crew.click("肥猫", release),
        lambda: crew.click("桔子", release),
        run_jobs,
    ]
    for number, stage in enumerate(stages):
        crew.commit(f"后来的 {number}")
        stage()

    assert crew.shows("一")
    assert crew.browser_of("肥猫").get(f"/sites/commit/{approved}/{MODULE}/").text == page("一")


def test_a_confirmation_does_not_carry_over_to_a_later_commit(crew):
    crew.commit("一")
    token = crew.owner.run("deploy_to_production", module=MODULE).json()["confirmToken"]
    crew.commit("二")

    response = crew.owner.run("deploy_to_production", module=MODULE, confirmToken=token)

    assert response.status_code == 409
    assert not Release.objects.exists()


def test_a_commit_in_the_instant_of_confirming_is_not_the_one_released(crew, monkeypatch):
    confirmed = crew.commit("一")
    token = crew.owner.run("deploy_to_production", module=MODULE).json()["confirmToken"]

    known_tip = Builtin.known_tip

    def tip_then_commit(self, module):
        tip = known_tip(self, module)
        crew.commit("二")
        return tip

    monkeypatch.setattr(Builtin, "known_tip", tip_then_commit)
    crew.owner.run("deploy_to_production", module=MODULE, confirmToken=token)

    assert Release.objects.get().commit == confirmed


def test_what_is_live_is_not_released_again(crew):
    crew.publish("一")

    assert crew.owner.run("deploy_to_production", module=MODULE).status_code == 409


def test_a_newer_request_replaces_a_waiting_one_and_its_clicks(crew):
    older = crew.request("一")
    crew.click("肥猫", older)

    newer = crew.request("二")

    assert state_of(older) == "replaced"
    assert crew.click("桔子", older).status_code == 409
    crew.click("桔子", newer)
    run_jobs()
    assert crew.nothing_is_live


def test_a_request_that_is_replaced_while_it_previews_goes_no_further(crew):
    crew.commit("一")
    older = crew.owner.data("deploy_to_production", module=MODULE)

    newer = crew.request("二")

    assert Release.objects.get(pk=older["id"]).state == "replaced"
    assert newer.state == "awaiting_approval"


def test_the_requester_withdraws_and_a_fellow_owner_cannot(crew, api, team):
    Module.objects.get(name=MODULE).owners.add(team("花尔"))
    release = crew.request("一")
    fellow = api("花尔", level=2, environment="production")

    assert fellow.run("withdraw_release", module=MODULE).status_code == 403
    assert crew.owner.data("withdraw_release")["status"] == "withdrawn"
    assert crew.click("肥猫", release).status_code == 409
    assert not messages_to("肥猫")[0].card["buttons"]
    assert crew.owner.run("withdraw_release").status_code == 409


def test_a_running_step_cannot_be_interrupted(crew):
    crew.approve(crew.request("一"))

    assert "不能打断" in crew.owner.run("withdraw_release", module=MODULE).json()["reply"]
    run_jobs()
    assert crew.shows("一")


@pytest.mark.parametrize(
    ("channel", "asked"),
    [
        ("男频", "肥猫"),
        ("女频", "桔子"),
        ("系统", "肥猫、桔子"),
        ("跨频", "肥猫、桔子"),
        ("?", "肥猫、桔子"),
    ],
)
def test_the_channel_picks_the_approvers(crew, channel, asked):
    Module.objects.filter(name=MODULE).update(channel=channel)

    crew.request("一")

    assert f"已请{asked}授权" in told("小草莓")


def test_with_nobody_to_ask_it_says_how_to_name_an_approver(crew, api):
    Approver.objects.all().delete()
    crew.commit("一")

    response = api("冰朔").run("deploy_to_production", module=MODULE)

    assert response.status_code == 409 and "管理后台 → 授权人" in response.json()["reply"]
    assert not Release.objects.exists()


def test_a_status_question_names_what_is_live_and_what_waits(crew, api):
    live = crew.publish("一")
    crew.request("二")

    answer = api("页页").run("query_deployments", module=MODULE).json()

    assert live.short_commit in answer["reply"] and "等待授权" in answer["reply"]
    assert (answer["data"]["count"], answer["data"]["live"]["commit"]) == (2, live.commit)
