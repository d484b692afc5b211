from datetime import timedelta

import pytest
from django.utils import timezone

from audit.models import Entry
from onboarding.tasks import report_the_ready
from tests.support.doors import text_of
from tests.support.state import notices_of


@pytest.fixture
def learner(api, settings):
    """`learner(days, writes)` is 小草莓 at level 1, that far along."""
    settings.WRITES_PER_MINUTE = 100

    def practised(days, writes):
        since = timezone.now() - timedelta(days=days)
        caller = api("小草莓", level=1, practising_since=since)
        for number in range(writes):
            caller.data("create_ticket", title=f"练习 {number}")
        return caller

    return practised


def standing(caller):
    readiness = caller.data("query_my_status")["readiness"]
    return [readiness[key] for key in ("days", "writes", "misoperations", "ready")]


def last_write():
    return Entry.objects.filter(operation="create_ticket").first().id


@pytest.mark.parametrize(("days", "writes", "ready"), [(6.9, 10, 0), (7, 9, 0), (7, 10, 1)])
def test_seven_days_and_ten_writes_are_both_needed(learner, team, days, writes, ready):
    assert standing(learner(days, writes)) == [int(days), writes, 0, ready]
    report_the_ready()
    report_the_ready()
    assert len(notices_of("冰朔")) == ready
    assert team("小草莓").level == 1


def test_reads_refusals_and_switching_are_no_writes(learner):
    caller = learner(0, 1)
    for sentence in ["最近有什么日志", "删掉工单1", "切到正式环境", "回沙箱"]:
        caller.say(sentence)
    assert standing(caller) == [0, 1, 0, False]


def test_a_reverted_write_is_a_misoperation(learner, api, team):
    caller = learner(7, 11)
    caller.data("update_ticket", ticket=11, priority="P0")  # a second write to the same row
    api("冰朔").data("revert_operation", entry=Entry.objects.first().id - 1)
    assert standing(caller) == [7, 11, 1, False]
    report_the_ready()
    assert notices_of("冰朔") == []


def test_ones_own_undo_changes_no_figure(learner):
    caller = learner(7, 10)
    caller.data("revert_operation")
    assert standing(caller) == [7, 10, 0, True]


def test_a_manager_marks_a_write_and_takes_the_mark_back(learner, visit, team):
    caller, manager = learner(7, 11), visit("冰朔")
    assert "标为误操作" in manager.get(f"/admin/audit/entry/{last_write()}/change/").text
    manager.submit("/admin/onboarding/misoperation/add/", entry=last_write(), reason="重复了")
    assert standing(caller) == [7, 10, 1, False]
    assert "重复了" in notices_of("小草莓")[-1]

    manager.submit("/admin/onboarding/misoperation/1/delete/", post="yes")
    assert standing(caller) == [7, 11, 0, True]
    assert Entry.objects.filter(operation__endswith="mark_misoperation").count() == 2


def test_only_a_write_can_be_marked(visit):
    page = visit("冰朔").submit("/admin/onboarding/misoperation/add/", entry=1, reason="点错")
    assert "不能标为误操作" in page.text


def test_the_learner_and_the_admin_show_the_same_progress(learner, visit):
    sentence = "沙箱 3/7 天，成功写入 2/10 次，误操作 0 次"
    assert sentence in learner(3, 2).say("我的进度")["reply"]
    assert sentence in text_of(visit("冰朔").get("/admin/accounts/developer/").text)


def test_a_manager_promotes_at_any_time_and_the_person_is_told_how_to_switch(learner, api, team):
    caller = learner(0, 0)
    api("冰朔").data("set_permission_level", dev_id="小草莓", level=2)
    assert "执行者" in notices_of("小草莓")[0] and "切到正式环境" in notices_of("小草莓")[0]
    assert "readiness" not in caller.data("query_my_status")


def test_a_demotion_starts_the_count_afresh(learner, api):
    caller, manager = learner(7, 10), api("冰朔")
    for level in (2, 1):
        manager.data("set_permission_level", dev_id="小草莓", level=level)
    assert standing(caller) == [0, 0, 0, False]
