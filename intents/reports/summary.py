"""A report: the records of one period that a person may read, the team's or one member's."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from math import ceil
from typing import TypeVar

from django.db.models import Model, QuerySet
from django.utils.timezone import localdate

from accounts.models import Developer
from approvals.models import Release, State
from audit.days import Period, named_period, spell_weekday
from mindspace.documents import Chart, Document, Figure, Section
from mindspace.documents.content import MOST_ROWS
from records.models import SANDBOX_TAG, MaintenanceEntry, Syslog, Ticket
from routine.activity import Activity

M = TypeVar("M", bound=Model)

ANY_PERIOD = "工作报告"
MOST_BARS = 8  # groups in the chart


def kind_of(period: Period) -> str:
    ends = (period.first, period.last)
    for word, kind in [("today", "日报"), ("this_week", "周报"), ("this_month", "月报")]:
        whole = named_period(word, period.first)
        if ends == (whole.first, whole.last):
            return kind
    return ANY_PERIOD


def title_of(period: Period, person: Developer | None) -> str:
    return f"{f'{person.name}的' if person else ''}{kind_of(period)}"


def file_stem(period: Period, person: Developer | None) -> str:
    """The same whenever it is made, so that a published report keeps its address."""
    end = f"_{period.last}" if kind_of(period) == ANY_PERIOD else ""
    return f"{title_of(period, person)} {period.first}{end}"


def report_on(activity: Activity, today: date, note: str = "") -> Document:
    reader, period = activity.reader, activity.period
    live = activity.releases.filter(state=State.PUBLISHED)
    published = live.filter(kind=Release.Kind.PRODUCTION)
    moments = {
        "新建工单": activity.filed.values_list("created_at", flat=True),
        "完成工单": activity.closed.values_list("closed_at", flat=True),
        "SYSLOG": activity.logs.values_list("created_at", flat=True),
        "上线": published.values_list("since", flat=True),
    }
    chart = _chart(period, moments)
    begun = activity.unfinished.filter(status=Ticket.Status.IN_PROGRESS)
    notes = {
        "新建工单": f"未关闭 {activity.unfinished.count()} 个",
        "完成工单": f"进行中 {begun.count()} 个",
        "SYSLOG": f"维护日志 {activity.upkeep.count()} 条",
        "上线": f"回滚 {live.filter(kind=Release.Kind.ROLLBACK).count()} 次",
    }
    title = f"{'' if activity.person else '光湖'}{title_of(period, activity.person)}"
    first, last = period.first, period.last
    end = f"{'' if last.year == first.year else f'{last.year}年'}{_day(last)}"
    return Document(
        title=f"{SANDBOX_TAG} {title}" if reader.in_sandbox else title,
        subtitle=f"{first.year}年{_day(first)} 至 {end} · {reader.name}生成于{_day(today)}",
        figures=[
            Figure(label, int(sum(bars)), notes[label]) for label, bars in chart.series.items()
        ],
        chart=chart,
        sections=[
            _section("完成的工单", _TICKET, activity.closed, _ticket_row),
            _section("现在还没关闭的工单", _TICKET, activity.unfinished, _ticket_row),
            _section("上线和回滚", _RELEASE, activity.releases, _release_row),
            _section("SYSLOG", _LOG, activity.logs, _log_row),
            _section("维护日志", _LOG, activity.upkeep, _log_row),
            *([_own_section(note, reader)] if note else []),
        ],
    )


def _chart(period: Period, moments: Mapping[str, Iterable[datetime | None]]) -> Chart:
    length = (period.last - period.first).days + 1
    width = 1 if length <= MOST_BARS else 7 * ceil(length / 7 / MOST_BARS)
    starts = [period.first + timedelta(offset) for offset in range(0, length, width)]

    def bars(times: Iterable[datetime | None]) -> list[int]:
        counts = Counter((localdate(at) - period.first).days // width for at in times)
        return [counts[place] for place in range(len(starts))]

    labels = [
        f"{spell_weekday(d)} {d.month}/{d.day}" if width == 1 else f"{d.month}/{d.day} 起"
        for d in starts
    ]
    title = "每日动态" if width == 1 else f"每 {width} 天的动态"
    return Chart(title, labels, {label: bars(times) for label, times in moments.items()})


def _own_section(note: str, writer: Developer) -> Section:
    """下周计划：… is a section called 下周计划."""
    headed = re.fullmatch(r"([^\W\d_]{2,12})[:：](?!//)\s*(.+)", note, re.DOTALL)
    title, text = headed.groups() if headed else (f"{writer.name}的补充", note)
    return Section(title, {}, [], text=text)


def _section(
    title: str,
    columns: Mapping[str, float],
    rows: QuerySet[M],
    cells: Callable[[M], Sequence[object]],
) -> Section:
    return Section(title, columns, [cells(row) for row in rows[:MOST_ROWS]], total=rows.count())


def _day(day: date) -> str:
    return f"{day.month}月{day.day}日"


def _when(moment: datetime) -> str:
    day = localdate(moment)
    return f"{day.month}/{day.day}"


_TICKET = {"编号": 1.3, "标题": 4.55, "优先级": 1.4, "状态": 1.4, "负责人": 1.5}
_RELEASE = {"时间": 1.3, "内容": 5.35, "状态": 2, "申请人": 1.5}
_LOG = {"时间": 1.3, "内容": 5.55, "类型": 1.8, "提交人": 1.5}


def _ticket_row(ticket: Ticket) -> Sequence[object]:
    assignee = ticket.assignee.name if ticket.assignee else "—"
    standing = ticket.resolution or ticket.status
    return f"#{ticket.pk}", ticket.tagged(ticket.title), ticket.priority, standing, assignee


def _release_row(release: Release) -> Sequence[object]:
    what = f"{release.title}：{release.subject}".rstrip("：")
    return _when(release.since), what, release.standing, release.requester.name


def _log_row(log: Syslog | MaintenanceEntry) -> Sequence[object]:
    return _when(log.created_at), log.tagged(log.content), log.type, log.author_name
