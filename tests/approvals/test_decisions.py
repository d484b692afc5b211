from functools import partial

import pytest

from accounts.models import Developer, Module
from accounts.people import add_developer
from approvals.models import Approver, Deploy
from approvals.watchdog import patrol
from audit.models import Entry
from audit.origin import the_system
from tests.approvals.cast import APPROVERS, MODULE, messages_to, state_of, told
from tests.support.doors import at_once, text_of
from tests.support.outbox import run_jobs
from tests.support.state import ahead


def test_an_approver_at_level_0_in_the_sandbox_sees_what_is_asked(crew, api):
    crew.publish("一")
    release = crew.request("二")
    crew.click("桔子", release)

    (waiting,) = api("肥猫").data("query_approvals")["results"]
    shown = text_of(crew.browser_of("肥猫").get(waiting["url"]).text)

    assert (waiting["id"], waiting["module"]) == (release.pk, MODULE)
    assert api("桔子").data("query_approvals")["count"] == 0
    for fact in ["小草莓", release.short_commit, "-<h1>一</h1>", "+<h1>二</h1>", "安全 · 通过"]:
        assert fact in shown
    assert "肥猫 · 还没答复" in shown and "1 个待授权" in shown
    assert "这会发布到正式站" in shown and "你的操作不影响正式站" not in shown


def test_an_approver_gets_a_card_and_a_notice_outside_with_the_link(crew, robots):
    crew.browser_of("肥猫").submit("/account/notices/set", address=robots.address("wecom"))

    release = crew.request("一")
    run_jobs(rounds=2)

    card = messages_to("肥猫")[-1].card
    assert card["buttons"] and card["report"]["changes"][0]["path"] == f"{MODULE}/index.html"
    assert card["links"][0]["url"] == f"/sites/release/{release.pk}/"
    assert release.get_absolute_url() in str(robots.posted["wecom"])


def test_only_an_approver_gets_buttons(crew):
    url = crew.request("一").get_absolute_url()

    assert "确定拒绝" in crew.browser_of("肥猫").get(url).text
    assert "确定拒绝" not in crew.browser_of("小草莓").get(url).text
    assert crew.stranger.get(url).url.path == "/login"


def test_only_an_approvers_own_click_counts(crew, api):
    release = crew.request("一")
    route, body = f"/api/approval/{release.pk}/decide", {"decision": "approved"}

    assert api("肥猫").post(route, json=body).status_code == 403
    assert crew.click("小草莓", release).status_code == 403
    assert Entry.objects.filter(operation="decide_approval", outcome="denied").count() == 2
    assert crew.browser_of("肥猫").post(route, json=body).status_code == 403  # no CSRF token
    assert crew.browser_of("肥猫").post(f"/releases/{release.pk}/decide", data=body).is_error
    assert crew.stranger.post(route, json=body).status_code == 401
    assert not release.approvals.exclude(decision="").exists()


def test_nobody_can_approve_ahead_of_the_review(crew):
    blocked = crew.request({"index.html": "一", ".env": "A=1"})

    assert crew.click("肥猫", blocked).status_code == 409
    assert not messages_to("肥猫")


def test_an_approval_is_good_for_one_module_and_one_time(crew, api):
    other = crew.request("别的", by=api("冰朔"), module="src")
    release = crew.publish("一")

    assert crew.click("肥猫", release).status_code == 409
    assert state_of(other) == "awaiting_approval"
    assert crew.click("肥猫", other).status_code == 200
    assert crew.click("肥猫", other).status_code == 409
    assert state_of(other) == "awaiting_approval"


def test_simultaneous_clicks_publish_once(crew):
    release = crew.request("一")
    for name in APPROVERS:
        crew.browser_of(name)

    responses = at_once(partial(crew.click, name, release) for name in APPROVERS * 4)

    assert sorted(response.status_code for response in responses) == [200] * 2 + [409] * 6
    assert Deploy.objects.filter(target="production").count() == 1


def test_a_click_that_is_resent_with_its_key_gets_its_first_answer(crew):
    release = crew.request("一")

    first, second = (crew.click("肥猫", release, headers={"Idempotency-Key": "k"}) for _ in "12")

    assert first.json()["success"] and first.json() == second.json()


def test_a_rejection_needs_a_reason_which_reaches_the_requester(crew):
    release = crew.request("一")

    assert crew.click("肥猫", release, "rejected", reason="　").status_code == 400
    assert crew.click("肥猫", release, "maybe").status_code == 400
    assert crew.click("肥猫", release, "rejected", reason="<b>太暗了</b>").status_code == 200
    assert crew.click("桔子", release).status_code == 409
    assert "<b>太暗了</b>" in told("小草莓")
    assert "<b>" not in crew.browser_of("小草莓").get(release.get_absolute_url()).text


def test_silence_gets_one_reminder_and_is_then_a_no(crew):
    release = crew.request("一")
    crew.click("桔子", release)

    for hours in (23, 25, 50, 71):
        with ahead(hours=hours):
            patrol()
    assert (told("肥猫").count("提醒"), told("桔子").count("提醒")) == (1, 0)
    assert state_of(release) == "awaiting_approval"
    with ahead(hours=73):
        patrol()
    assert state_of(release) == "lapsed" and "过期" in told("小草莓")


def test_a_late_click_is_refused_before_the_watchdog_has_been(crew):
    release = crew.request("一")
    crew.click("桔子", release)

    with ahead(hours=73):
        assert crew.click("肥猫", release).status_code == 409
    assert state_of(release) == "lapsed"


def _person(name):
    return Developer.objects.filter(name=name)


@pytest.mark.parametrize(
    "change",
    [
        lambda: Module.objects.filter(name=MODULE).update(channel="跨频"),
        lambda: Module.objects.filter(name=MODULE).update(name="board"),
        lambda: Approver.objects.create(channel="男频", developer=_person("花尔").get()),
        lambda: _person("桔子").update(is_active=False),
        lambda: _person("小草莓").update(level=1),
        lambda: Module.objects.get(name=MODULE).owners.clear(),
    ],
    ids=["channel", "name", "approvers", "approver left", "demotion", "owners"],
)
def test_a_change_of_terms_voids_the_request(crew, change):
    release = crew.request("一")
    crew.click("桔子", release)

    change()

    assert crew.click("肥猫", release).status_code == 409
    assert state_of(release) == "voided" and "作废" in told("小草莓")


def test_a_requester_who_is_the_only_approver_needs_any_one_manager_too(crew, team, api):
    Module.objects.filter(name="frontend").update(channel="男频")
    team("燕樊", level=3)
    release = crew.request("一", api("肥猫", level=2, environment="production"), "frontend")

    crew.click("肥猫", release)
    assert state_of(release) == "awaiting_approval"
    assert crew.click("燕樊", release).json()["data"]["status"] == "publishing"
    assert not messages_to("冰朔")[0].card["buttons"]


def test_only_an_agent_resends_and_only_after_the_review(crew, api):
    add_developer(the_system(), "AG-TEST-1", "传令", is_agent=True)
    agent = api("传令")

    def resend(caller, release_id):
        return caller.post("/api/approval/request", json={"deployId": release_id}).status_code

    assert resend(agent, crew.request({"index.html": "一", "a.json": "{"}).pk) == 409
    release = crew.request({"a.json": "{}"})
    crew.click("桔子", release)

    assert (resend(api("冰朔"), release.pk), resend(agent, 999)) == (403, 404)
    assert resend(agent, release.pk) == 200
    assert (len(messages_to("肥猫")), len(messages_to("桔子"))) == (2, 1)
    run_jobs()
    assert crew.nothing_is_live
