"""Said on Wednesday the 6th of January 2027, at ten past two."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.understanding.reading import WEDNESDAY
from understanding.times import day_of, period_of, times_of

TODAY = WEDNESDAY.date()


def cases(text):
    return [each.split("=") for each in text.split()]


@pytest.mark.parametrize(
    ("words", "day"),
    cases("""周五前=01-08 下周三=01-13 后天=01-08 这周=01-08 月底=01-31 下个月底=02-28 1月8号=01-08
    １５号=01-15 3号=02-03 三天内=01-09 下班前=01-06 禮拜天=01-10 2027-01-20=01-20
    1/20=01-20 周一=01-11
    下下周一=01-18 明天下午三点前=01-07 两周后=01-20 下月5号=02-05 十二月一号=12-01
    三日内=01-09 1月9日后=01-09
    下个月=02-28 下月十五=02-15 下月中旬=02-15 Friday=01-08 明天EOD前=01-07 今夜=01-06"""),
)
def test_a_deadline(words, day):
    assert str(day_of(words, TODAY)) == f"2027-{day}"


@pytest.mark.parametrize("words", ["春节前", "发版那天", "2月30号", "两三天", "45号", ""])
def test_what_is_no_certain_day_is_not_guessed(words):
    assert day_of(words, TODAY) is None


@pytest.mark.parametrize(
    ("words", "period"),
    cases("""今天=today 这一周=this_week 上礼拜=last_week 本月=this_month 上个月=last_month 最近=
    最近三天=2027-01-04..2027-01-06 周五=2027-01-01..2027-01-01 十二月=2026-12-01..2026-12-31
    周一到周三=2027-01-04..2027-01-06 周一以来=2027-01-04..2027-01-06
    周一到周五=2027-01-04..2027-01-08 上周一到周三=2026-12-28..2026-12-30
    1月5日=2027-01-05..2027-01-05 12月28日到1月3日=2026-12-28..2027-01-03
    1号到10号=2027-01-01..2027-01-10 12月1号到5号=2026-12-01..2026-12-05
    近七日=2026-12-31..2027-01-06 上周五到今天=2027-01-01..2027-01-06
    上周到现在=2026-12-28..2027-01-06 去年下半年=2026-07-01..2026-12-31"""),
)
def test_a_period_that_has_passed(words, period):
    assert period_of(words, TODAY, ahead=False) == period


@pytest.mark.parametrize(("words", "last"), cases("周五前=08 三天内=09 月底前=31"))
def test_a_period_that_is_coming(words, last):
    assert period_of(words, TODAY, ahead=True) == f"2027-01-06..2027-01-{last}"


def test_a_month_of_deadlines_is_the_coming_one():
    assert period_of("2月", TODAY, ahead=True) == "2027-02-01..2027-02-28"
    assert period_of("12月", TODAY, ahead=True) == "2026-12-01..2026-12-31"


@pytest.mark.parametrize(
    ("words", "times"),
    cases("""明早十点=07T10:00 半小时后=06T14:40 一个半小时后=06T15:40 晚上七点半=06T19:30
    三点=06T15:00 明天10am=07T10:00 明晨八时=07T08:00 不是十点是九点=
    周五三点=08T15:00 中午一点=07T13:00 晚上十二点=07T00:00 15:30=06T15:30 每周三九点=13T09:00
    每个工作日早上九点半=07T09:30 两天后上午十点=08T10:00 明晚8点一刻=07T20:15
    八点=06T20:00,07T08:00
    下周这个时候=13T14:10 下个月这个时候=06T14:10 早上8.30=07T08:30
    星期一到星期五早上七点=07T07:00 中午后=07T12:00
    明天这个时候=07T14:10 周一到周五早上七点=07T07:00 晚饭后七点=06T19:00
    发版前= 每月1号= 25点= 提前半小时="""),
)
def test_a_time(words, times):
    assert ",".join(f"{each:%dT%H:%M}" for each in times_of(words, WEDNESDAY)) == times


def test_a_corrected_time_stays_near_the_one_that_it_replaces():
    earlier = datetime.fromisoformat("2027-01-08T19:30")
    assert [str(times_of(each, WEDNESDAY, earlier)[0]) for each in ("七点", "明天")] == [
        "2027-01-08 19:00:00",
        "2027-01-07 19:30:00",
    ]


PIECES = (
    "下 上 个 周 月 年 天 号 点 半 分 每 前 后 底 末 明 早 十 三 两 0 1 9 31 99 2027 9999 : - . 到"
)


@given(st.lists(st.sampled_from(PIECES.split()), max_size=7).map("".join))
def test_no_words_raise_an_error(words):
    day, period = day_of(words, TODAY), period_of(words, TODAY, ahead=False)
    assert day is None or day.year > 0
    assert not period or period == "..".join(sorted(period.split("..")))
    assert len(times_of(words, WEDNESDAY)) <= 2


def test_midnight_is_never_noon():
    assert str(*times_of("零点", WEDNESDAY.replace(hour=2))) == "2027-01-07 00:00:00"
