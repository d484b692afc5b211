from accounts.actor import acting
from approvals.practice import give_practice_module
from audit.models import Door
from records.models import MaintenanceEntry
from tests.approvals.cast import MODULE, told
from tests.support.outbox import run_jobs


def test_a_preview_is_claimed_only_once_it_is_up(crew):
    commit = crew.commit("一")
    answer = crew.owner.post("/api/deploy/preview", json={"module": "状态看板"}).json()

    assert (answer["data"]["commit"], answer["data"]["status"]) == (commit, "previewing")
    assert "部署完成" not in answer["reply"] + told("小草莓")
    run_jobs()
    assert crew.shows("一", "preview")
    assert crew.nothing_is_live
    assert "部署完成" in told("小草莓")


def test_only_an_owner_or_a_manager_previews(crew, api):
    crew.commit("一")

    assert api("花尔", level=2).run("deploy_to_preview", module=MODULE).status_code == 403
    assert api("小草莓", level=0).run("deploy_to_preview", module=MODULE).status_code == 403
    assert api("冰朔").run("deploy_to_preview", module=MODULE).status_code == 200


def test_previews_queue_and_are_told_who_is_ahead(crew, api):
    crew.commit("一")
    api("冰朔").data("deploy_to_preview", module=MODULE)
    crew.commit("二")

    reply = crew.owner.run("deploy_to_preview", module=MODULE).json()["reply"]
    run_jobs()

    assert "排队" in reply and "冰朔" in reply
    assert crew.shows("二", "preview")


def test_a_failed_preview_leaves_the_last_one_up(crew):
    crew.preview("一")

    release = crew.preview({"index.html": None, "../other/index.html": "别的模块"})

    assert release.state == "failed"
    assert f"没有 {MODULE}/ 文件夹" in told("小草莓")
    assert crew.shows("一", "preview")


def test_a_sandbox_preview_shows_in_no_production_read(crew, api):
    crew.commit("一")
    learner, manager = api("小草莓", level=1, environment="preview"), api("冰朔")
    release = learner.data("deploy_to_preview", module=MODULE)
    run_jobs()

    assert release["sandbox"]
    assert learner.data("query_deployments")["count"] == 1
    assert manager.data("query_deployments")["count"] == 0
    assert MaintenanceEntry.objects.get().sandbox
    assert crew.browser_of("花尔").get(release["url"]).status_code == 404


def test_without_a_repository_the_way_to_add_one_is_named(crew):
    response = crew.owner.run("deploy_to_preview", module=MODULE)

    assert response.status_code == 404
    assert "GUANGHU_SITE_REPOSITORY" in response.json()["reply"]


def test_the_practice_module_needs_no_repository_and_never_goes_live(crew, team, settings):
    settings.DEPLOY_BACKEND = "github"
    module = give_practice_module(acting(team("小草莓"), Door.PAGE), team("小草莓"))

    crew.owner.data("deploy_to_preview", module="练习模块")
    run_jobs()

    assert "你好，光湖" in crew.browser_of("花尔").read(f"/sites/preview/{module.name}/")
    assert crew.owner.run("deploy_to_production", module=module.name).status_code == 400
    assert crew.owner.run("confirm_preview").status_code == 400
