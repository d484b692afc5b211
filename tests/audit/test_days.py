from datetime import date, timedelta

import pytest
from django.utils.timezone import localdate
from pydantic import Field

from accounts.errors import Invalid
from audit import days
from intents.arguments import Arguments, Day, DayOrNone, Moment, Span, SpanOrOverdue


class When(Arguments):
    day: Day | None = Field(None, title="日期")
    at: Moment | None = Field(None, title="时间")
    period: Span | None = Field(None, title="时段")
    due: DayOrNone | None = Field(None, title="截止")
    late: SpanOrOverdue | None = Field(None, title="到期")


@pytest.mark.parametrize(
    ("name", "typed", "echoed"),
    [
        ("day", "2027-01-08", "2027-01-08"),
        ("day", "２０２７／１／８", "2027-01-08"),
        ("day", "2027年1月8日", "2027-01-08"),
        ("at", "2027-01-08T15:00", "2027-01-08T15:00"),
        ("at", "2027/1/8 9：05", "2027-01-08T09:05"),
        ("at", "2027-01-08T20:00:00Z", "2027-01-09T04:00"),
        ("period", "Last_Week", "last_week"),
        ("period", "2027-1-4 .. 2027-1-10", "2027-01-04..2027-01-10"),
        ("period", "2027-01-04", "2027-01-04..2027-01-04"),
        ("due", "none", "NONE"),
        ("due", "2027-01-08", "2027-01-08"),
        ("late", "overdue", "overdue"),
        ("late", "today", "today"),
    ],
)
def test_a_value_is_echoed_in_its_one_form(name, typed, echoed):
    assert When.parse({name: typed}).model_dump(mode="json", exclude_unset=True) == {name: echoed}


@pytest.mark.parametrize(
    ("name", "typed", "cause"),
    [
        ("day", "2027-02-30", "没有2月30日"),
        ("day", "9999-12-31", "2199"),
        ("at", "2027-01-08", "日期和时间"),
        ("at", "2027-01-08T25:00", "日期和时间"),
        ("period", "2027-01-10..2027-01-04", "晚于"),
        ("period", "soon", "this_week"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(name, typed, cause):
    with pytest.raises(Invalid, match=cause):
        When.parse({name: typed})


def test_weeks_and_months_are_whole_and_adjoin_on_any_day():
    for today in (date(2027, 12, 20) + timedelta(n) for n in range(120)):
        week, month = (days.named_period(w, today) for w in ("this_week", "this_month"))
        assert today in week.days and today in month.days
        assert (week.first.weekday(), len(week.days)) == (0, 7)
        assert (month.first.day, month.end.day) == (1, 1)
        assert days.named_period("last_week", today).end == week.start
        assert days.named_period("last_month", today).end == month.start


def test_a_reply_spells_out_the_day():
    assert days.spell_day(date(2021, 1, 8)) == "2021年1月8日（周五）"
    assert days.spell_day(localdate() + timedelta(1)).startswith("明天（")
