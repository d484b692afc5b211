from datetime import datetime, timedelta
from unittest.mock import patch
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from routine import reminders
from routine.tasks import ring_reminders
from tests.support.doors import at_once, refusal
from tests.support.state import notices_of


def test_a_reminder_rings_once_however_many_workers_look(on, he):
    answer = he.run("set_reminder", at="2027-03-02T10:00", content="看18号").json()
    assert "明天（3月2日，周二）10:00" in answer["reply"]
    on(2, 9, 59)
    ring_reminders()
    assert notices_of("肥猫") == [] and he.listed("id", "query_reminders") == [answer["data"]["id"]]
    on(2, 10)
    at_once([ring_reminders] * 4)
    assert notices_of("肥猫") == ["到点了：看18号"] and he.listed("id", "query_reminders") == []


def test_a_worker_that_dies_while_ringing_loses_and_repeats_nothing(on, manager):
    manager.data("set_reminder", at="2027-03-01T10:00", content="开会", dev_id="all")
    on(1, 10)
    tell = reminders.tell

    def dying(person, *arguments, **options):
        if person.name == "肥猫":
            raise SystemExit
        tell(person, *arguments, **options)

    with patch.object(reminders, "tell", dying), pytest.raises(SystemExit):
        reminders.ring_due()
    ring_reminders()
    assert notices_of("页页") == notices_of("肥猫") == ["冰朔让我提醒你：开会"]


def test_after_an_outage_a_repeating_one_rings_once_and_says_that_it_is_late(on, he):
    he.data("set_reminder", at="2027-03-01T09:00", content="站会", repeat="weekdays")
    on(5, 15)  # Friday
    ring_reminders()
    ring_reminders()
    (late,) = notices_of("肥猫")
    assert "3月1日" in late and "来晚了" in late
    assert he.listed("at", "query_reminders") == ["2027-03-08T09:00"]


def test_a_time_in_the_past_is_asked_about_unless_it_repeats(on, he):
    assert "已经过去了" in refusal(he.run("set_reminder", at="2027-03-01T07:00", content="a"), 400)
    daily = he.data("set_reminder", at="2027-03-01T07:00", content="a", repeat="daily")
    assert daily["at"] == "2027-03-02T07:00"


def test_whoever_gets_it_may_cancel_it_and_the_sender_is_told(on, he, api):
    number = he.data("set_reminder", at="2027-03-02T10:00", content="交稿", dev_id="桔子")["id"]
    refusal(api("页页", environment="production").run("cancel_reminder", reminder=number), 404)
    api("桔子", environment="production").data("cancel_reminder", reminder=number)
    assert "已经取消" in refusal(he.run("cancel_reminder", reminder=number), 409)
    on(2, 10)
    ring_reminders()
    assert notices_of("桔子") == [] and "桔子取消了" in notices_of("肥猫")[0]


def test_one_for_everybody_is_not_a_members_to_cancel(on, he, manager):
    number = manager.data("set_reminder", at="2027-03-02T10:00", content="a", dev_id="ALL")["id"]
    assert "冰朔" in refusal(he.run("cancel_reminder", reminder=number), 403)


def test_setting_and_cancelling_can_be_undone(on, he):
    he.data("set_reminder", at="2027-03-02T10:00", content="甲")
    he.data("revert_operation")
    kept = he.data("set_reminder", at="2027-03-02T10:00", content="乙")["id"]
    he.data("cancel_reminder", reminder=kept)
    he.data("revert_operation")
    assert he.listed("content", "query_reminders") == ["乙"]


def test_a_sender_who_lost_the_level_reaches_nobody_and_hears_so(on, he, team):
    he.data("set_reminder", at="2027-03-01T10:00", content="交稿", dev_id="桔子", repeat="daily")
    team("肥猫", level=1)
    on(1, 10)
    ring_reminders()
    assert notices_of("桔子") == [] and "没有发出" in notices_of("肥猫")[0]


@given(
    st.sampled_from(["daily", "weekdays", "weekly"]), st.integers(0, 9000), st.integers(-99, 9000)
)
def test_the_next_ring_is_the_first_that_fits_and_keeps_the_clock_time(repeat, start, wait):
    zone = ZoneInfo("Europe/Berlin")
    first = datetime(2027, 1, 1, 9, 30, tzinfo=zone) + timedelta(days=start // 24)
    after = (first + timedelta(hours=wait)).astimezone(ZoneInfo("UTC"))
    every = (first + timedelta(n) for n in range(0, 999, 7 if repeat == "weekly" else 1))
    wanted = next(at for at in every if at > after and (repeat != "weekdays" or at.weekday() < 5))
    with timezone.override(zone):
        assert reminders.next_ring(first, repeat, after) == wanted


def test_a_nudge_goes_to_whoever_the_ticket_waits_for(he, manager, api):
    number = he.data("create_ticket", title="白屏", module="status-board")["id"]
    assert he.data("nudge", ticket=number, content="作者在等")["nudged"] == ["DEV-005"]
    assert notices_of("小草莓")[-1] == f"肥猫催你看一下工单 #{number}「白屏」：作者在等"
    manager.data("update_ticket", ticket=number, assignee="页页")
    assert he.data("nudge", ticket=number)["nudged"] == ["DEV-001"]
    manager.data("update_ticket", ticket=number, status="待验证")
    assert manager.data("nudge", ticket=number)["nudged"] == ["DEV-002"]
    assert "你自己" in refusal(he.run("nudge", ticket=number), 409)
    he.data("update_ticket", ticket=number, status="已完成")
    assert "不用催" in refusal(manager.run("nudge", ticket=number), 409)
    assert "缺少" in refusal(he.run("nudge"), 400)
