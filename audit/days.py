"""Days, times and periods in the team's zone: how they are written down and spelled out."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.db.models import Q
from django.utils.timezone import is_aware, localdate, localtime, make_aware

from audit.folding import narrow

WEEKDAYS = "一二三四五六日"
YEARS = range(1970, 2200)
PERIODS = {
    "today": "今天",
    "yesterday": "昨天",
    "this_week": "本周",
    "last_week": "上周",
    "next_week": "下周",
    "this_month": "本月",
    "last_month": "上月",
}
_NEAR_DAYS = {-1: "昨天", 0: "今天", 1: "明天"}
_DATE = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?[日号]?")
_CLOCK = re.compile(r"[T ]*(\d\d?)(:\d\d.*)")


@dataclass(frozen=True)
class Period:
    """Whole days, both ends included."""

    first: date
    last: date
    word: str = ""  # the key of PERIODS that named it

    def __str__(self) -> str:
        return self.word or self.ends

    @property
    def ends(self) -> str:
        return f"{self.first}..{self.last}"

    @property
    def start(self) -> datetime:
        return midnight(self.first)

    @property
    def end(self) -> datetime:
        """The first moment after the period."""
        return midnight(self.last + timedelta(days=1))

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(n) for n in range((self.last - self.first).days + 1)]

    def covers(self, moment_field: str) -> Q:
        return Q(**{f"{moment_field}__gte": self.start, f"{moment_field}__lt": self.end})

    def covers_day(self, day_field: str) -> Q:
        return Q(**{f"{day_field}__range": (self.first, self.last)})

    @property
    def spelled(self) -> str:
        """Such as 上周（12月21日至12月27日）."""
        if self.first == self.last:
            return spell_day(self.first)
        ends = f"{_month_and_day(self.first)}至{_month_and_day(self.last)}"
        return f"{PERIODS[self.word]}（{ends}）" if self.word else ends


def midnight(day: date) -> datetime:
    return make_aware(datetime.combine(day, time()))


def is_weekday(day: date) -> bool:
    return day.weekday() < 5


def named_period(word: str, today: date | None = None) -> Period:
    today = today or localdate()
    if word.endswith("_week"):
        weeks = {"last_week": -1, "this_week": 0, "next_week": 1}[word]
        monday = today + timedelta(days=-today.weekday(), weeks=weeks)
        return Period(monday, monday + timedelta(days=6), word)
    if word.endswith("_month"):
        within = today if word == "this_month" else today - timedelta(days=today.day)
        later = within.replace(day=28) + timedelta(days=4)
        return Period(within.replace(day=1), later - timedelta(days=later.day), word)
    day = today - timedelta(days={"today": 0, "yesterday": 1}[word])
    return Period(day, day, word)


# The readers raise a ValueError whose sentence goes on from the name of what was being read.


def read_period(typed: str) -> Period:
    """A key of PERIODS, two days joined by `..`, or one day."""
    text = _plain(typed)
    if text.lower() in PERIODS:
        return named_period(text.lower())
    ends = [end.strip() for end in text.split("..", 1)]
    if not all(map(_DATE.fullmatch, ends)):
        raise ValueError(f"应该是 {'、'.join(PERIODS)}，或写成 2027-01-04..2027-01-10")
    first, last = read_day(ends[0]), read_day(ends[-1])
    if last < first:
        raise ValueError(f"的开始（{first}）晚于结束（{last}）")
    return Period(first, last)


def read_day(typed: str) -> date:
    found = _DATE.fullmatch(_plain(typed))
    if not found:
        raise ValueError("应该写成 2027-01-08 这样的日期")
    year, month, day = map(int, found.groups())
    if year not in YEARS:
        raise ValueError(f"要在 {YEARS[0]} 年到 {YEARS[-1]} 年之间")
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError(f"不对：{year}年没有{month}月{day}日") from None


def read_moment(typed: str) -> datetime:
    """In the team's zone, unless it has an offset."""
    text = _plain(typed).upper()
    unreadable = ValueError("应该写成 2027-01-08T15:00 这样的日期和时间")
    found = _DATE.match(text)
    clock = found and _CLOCK.fullmatch(text, found.end())
    if not found or not clock:
        raise unreadable
    day = read_day(found[0])
    try:
        moment = datetime.combine(day, time.fromisoformat(f"{clock[1]:0>2}{clock[2]}"))
    except ValueError:
        raise unreadable from None
    return (localtime(moment) if is_aware(moment) else make_aware(moment)).replace(microsecond=0)


def write_moment(moment: datetime) -> str:
    local = localtime(moment).replace(tzinfo=None)
    return local.isoformat(timespec="seconds" if local.second else "minutes")


def spell_day(day: date) -> str:
    """Such as 1月8日（周五） or 明天（1月3日，周日）."""
    near = _NEAR_DAYS.get((day - localdate()).days)
    written, weekday = _month_and_day(day), spell_weekday(day)
    return f"{near}（{written}，{weekday}）" if near else f"{written}（{weekday}）"


def spell_moment(moment: datetime) -> str:
    local = localtime(moment)
    return f"{spell_day(local.date())}{local:%H:%M}"


def spell_weekday(day: date) -> str:
    return f"周{WEEKDAYS[day.weekday()]}"


def _month_and_day(day: date) -> str:
    year = "" if day.year == localdate().year else f"{day.year}年"
    return f"{year}{day.month}月{day.day}日"


def _plain(typed: str) -> str:
    return narrow(typed).strip()
