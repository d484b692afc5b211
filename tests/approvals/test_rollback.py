from accounts.errors import Invalid
from approvals.backends.builtin import Builtin
from approvals.models import Release
from approvals.watchdog import patrol
from tests.approvals.cast import MODULE, messages_to, state_of, told
from tests.support.doors import text_of
from tests.support.outbox import run_jobs


def test_each_rollback_goes_one_further_back_and_tells_the_approvers(crew):
    for text in "一二三":
        crew.publish(text)
    assert crew.owner.run("rollback_deployment", module=MODULE).json()["requireConfirmation"]

    crew.roll_back()
    assert crew.shows("二") and "回滚" in told("肥猫") and "回滚" in told("桔子")
    crew.roll_back()
    assert crew.shows("一")
    assert crew.roll_back().status_code == 409
    assert crew.shows("一")


def test_a_version_that_was_rolled_back_or_rejected_never_returns(crew):
    crew.publish("一")
    crew.publish("坏的")
    crew.roll_back()
    crew.click("肥猫", crew.request("被拒绝的"), "rejected", reason="不行")
    crew.publish("二")

    crew.roll_back()

    assert crew.shows("一")


def test_a_release_that_left_the_site_says_so(crew):
    good, bad = crew.publish("一"), crew.publish("坏的")
    rollback = crew.roll_back().json()["data"]["id"]

    listed = text_of(crew.browser_of("肥猫").get("/releases").text)

    assert f"发布 {rollback} 已上线" in listed
    assert f"发布 {good.pk} 上线过，已换下" in listed and f"发布 {bad.pk} 已回滚" in listed
    shown = crew.browser_of("肥猫").read(bad.get_absolute_url())
    assert "已回滚" in shown and "已上线" not in shown and "已经不在正式站上" in shown
    cards = [each.card for each in messages_to("肥猫") if each.card.get("id") == bad.pk]
    assert [card["state"] for card in cards] == ["已回滚"]
    assert f"换成了 {good.short_commit}（发布 {rollback}）" in bad.events.last().text


def test_there_is_nothing_to_roll_back_before_the_first_release(crew):
    assert "还没有上线过" in crew.roll_back().json()["reply"]


def test_a_rollback_queues_behind_a_publish(crew):
    crew.publish("一")
    crew.approve(crew.request("二"))

    assert "排队" in crew.roll_back().json()["reply"]
    assert crew.shows("一")
    assert [release.state for release in Release.objects.all()] == ["published"] * 3


def test_a_queued_rollback_does_nothing_if_the_publish_ahead_fails(crew, monkeypatch):
    crew.publish("一")
    crew.publish("二")
    crew.approve(crew.request("三"))
    started = []

    def refuse(self, order):
        started.append(order)
        raise Invalid("磁盘满了。")

    monkeypatch.setattr(Builtin, "start", refuse)
    crew.roll_back()

    assert len(started) == 1 and crew.shows("二")


def test_a_request_that_waits_during_a_rollback_is_reviewed_again(crew):
    good = crew.publish("一")
    crew.publish({"pay.js": "charge(twice)"})
    waiting = crew.request("改一个字")
    crew.click("肥猫", waiting)
    assert [change.path for change in waiting.changes.all()] == [f"{MODULE}/index.html"]

    crew.owner.confirmed("rollback_deployment", module=MODULE)
    assert crew.click("桔子", waiting).status_code == 409
    run_jobs()

    assert (state_of(waiting), waiting.base) == ("awaiting_approval", good.commit)
    assert "charge(twice)" in crew.browser_of("桔子").read(waiting.get_absolute_url())
    assert len(waiting.commits) == 2 and "不再算数" in told("肥猫")
    crew.click("桔子", waiting)
    assert state_of(waiting) == "awaiting_approval"


def test_a_request_made_during_a_rollback_is_compared_with_what_comes_back(crew):
    good, _ = crew.publish("一"), crew.publish("二")
    crew.preview("三")
    crew.owner.confirmed("rollback_deployment", module=MODULE)

    assert crew.request().base == good.commit


def test_a_request_that_was_stored_with_an_outdated_review_gets_a_new_one(crew):
    old, live = crew.publish("一"), crew.publish("二")
    waiting = crew.request("三")
    Release.objects.filter(pk=waiting.pk).update(base=old.commit)

    patrol()
    run_jobs()

    assert (state_of(waiting), waiting.base) == ("awaiting_approval", live.commit)


def test_owners_hear_of_a_managers_rollback_which_says_that_it_is_one_step(crew, api):
    crew.publish("一")
    crew.publish("二")
    manager = api("冰朔")

    assert "一次只退一步" in manager.run("rollback_deployment", module=MODULE).json()["reply"]
    crew.roll_back(by=manager)

    assert f"冰朔把 {MODULE} 回滚了" in told("小草莓")
