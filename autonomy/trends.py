"""The samples of a period, as the dashboard's charts."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from autonomy.models import Sample
from autonomy.samples import BOUNDS, talk_in
from autonomy.wording import clock, duration


@dataclass(frozen=True)
class Period:
    label: str
    step: timedelta
    steps: int

    def starts(self) -> list[datetime]:
        """Of each step, on the team's clock, the last being the one that is running now."""
        now = timezone.localtime()
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        last = midnight + (now - midnight) // self.step * self.step
        return [last - self.step * back for back in reversed(range(self.steps))]


PERIODS = {
    "day": Period("24 小时", timedelta(hours=1), 24),
    "week": Period("7 天", timedelta(hours=6), 28),
    "month": Period("30 天", timedelta(days=1), 30),
}


@dataclass(frozen=True)
class Measure:
    title: str
    of: Callable[[list[Sample]], float | None]  # None where nothing was measured
    show: Callable[[float], str]


def _worst(field: str, pick: Callable[[list[float]], float] = max) -> Callable[..., float | None]:
    def worst(samples: list[Sample]) -> float | None:
        values = [value for each in samples if (value := getattr(each, field)) is not None]
        return pick(values) if values else None

    return worst


def _slow_end(samples: list[Sample]) -> float | None:
    bound = talk_in(samples).slow_end
    return bound and min(bound, 2 * BOUNDS[-2])  # a bar cannot be endless


def _bound(seconds: float) -> str:
    return f"≤ {duration(seconds)}" if seconds in BOUNDS else f"> {duration(BOUNDS[-2])}"


SENTENCES = Measure("对话句数", lambda s: talk_in(s).sentences if s else None, "{:.0f} 句".format)
BACKLOG = Measure("排队任务（最多时）", _worst("backlog"), "{:.0f} 个".format)
REPLIES = Measure("95% 的回复用时", _slow_end, _bound)
NOT_UNDERSTOOD = Measure("没听懂的比例", lambda s: talk_in(s).share_not_understood, "{:.0%}".format)
DISK = Measure("磁盘剩余", _worst("free_bytes", min), filesizeformat)
WRITES = Measure("数据库写入（最慢时）", _worst("write_seconds"), duration)


@dataclass(frozen=True)
class Bar:
    """Its height is in hundredths of the tallest."""

    height: float | None
    caption: str

    @property
    def top(self) -> float:
        return 100 - (self.height or 0)


@dataclass(frozen=True)
class Trend:
    title: str
    bars: list[Bar]
    latest: str
    peak: str


def in_steps(starts: list[datetime], step: timedelta) -> list[list[Sample]]:
    groups: list[list[Sample]] = [[] for _ in starts]
    for sample in Sample.objects.filter(at__gte=starts[0], at__lt=starts[-1] + step):
        # Both on the wall clock, so that a day stays a day when the clocks change.
        index = (timezone.localtime(sample.at) - starts[0]) // step
        groups[index].append(sample)
    return groups


def trends_over(starts: list[datetime], step: timedelta) -> list[Trend]:
    groups = in_steps(starts, step)
    measures = (SENTENCES, REPLIES, NOT_UNDERSTOOD, BACKLOG, WRITES, DISK)
    return [_trend(measure, starts, [measure.of(each) for each in groups]) for measure in measures]


def _trend(measure: Measure, starts: list[datetime], values: list[float | None]) -> Trend:
    known = [value for value in values if value is not None]
    peak = max(known, default=0)
    bars = [
        Bar(None, f"{clock(start)}：没有数据")
        if value is None
        else Bar(max(100 * value / (peak or 1), 2), f"{clock(start)}：{measure.show(value)}")
        for start, value in zip(starts, values, strict=True)
    ]
    if not known:
        return Trend(measure.title, bars, "", "")
    return Trend(measure.title, bars, measure.show(known[-1]), measure.show(peak))
