"""Priorities, statuses and dates as other tools spell them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

from dateutil import parser

from accounts import names
from audit import days
from audit.folding import narrow

BLANKS = {
    "",
    "无",
    "暂无",
    "待定",
    "未分配",
    "未指派",
    "待分配",
    "na",
    "none",
    "null",
    "unassigned",
}


def _by_word(meanings: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in meanings.items() for word in words.split()}


PRIORITIES = _by_word(
    {
        "P0": "0 最高 紧急 特别急 非常紧急 特急 致命 重要紧急 重要且紧急 highest blocker "
        "critical urgent",
        "P1": "1 高 较高 高优 急 优先 重要 严重 重要不紧急 紧急不重要 high major",
        "P2": "2 中 中等 一般 普通 正常 medium normal",
        "P3": "3 低 较低 最低 不急 轻微 建议 不重要不紧急 low lowest minor trivial",
    }
)
STATUSES = _by_word(
    {
        "待处理": "待处理 未处理 未开始 待开始 待办 新建 新 打开 开放 未完成 未解决 重新打开 "
        "激活 待排期 否 false open todo new backlog reopened selectedfordevelopment notstarted",
        "进行中": "进行中 处理中 开发中 修复中 正在进行 在做 inprogress doing started",
        "待验证": "待验证 待验收 待测试 测试中 验收中 已修复 审核中 inreview review testing fixed",
        "已完成": "已完成 完成 已关闭 关闭 已解决 已上线 已验收 是 true done closed resolved "
        "completed",
        "不修": "不修 不做 不予解决 已取消 已拒绝 wontfix wontdo cancelled canceled",
        "重复": "重复 duplicate",
    }
)

NEAR_YEARS = 3  # how far from today 27/01/08 may lie and still begin with its year

_EXCEL_EPOCH = date(1899, 12, 30)
_CLOCK = re.compile(r"[ T]*(?:[上下]午 ?)?\d\d?:\d\d.*$")
_WEEKDAY = re.compile(r"\(?(?:周|星期)[一二三四五六日天]\)?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)")
_NO_YEAR = re.compile(r"(\d\d?)[-/.月](\d\d?)[日号]?")
_CHINESE_JIRA = re.compile(r"(\d\d?)/(\d\d?|[一二三四五六七八九十]+)月/(\d{4}|\d\d)")
_MONTHS = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"]


def is_blank(cell: str) -> bool:
    return names.name_key(cell) in BLANKS and not re.search(r"[^\w\s/—–－-]", cell)


def priority_in(cell: str) -> str | None:
    word = names.name_key(cell)
    if ours := re.match(r"p([0-3])(?!\d)", word):
        return f"P{ours[1]}"
    return PRIORITIES.get(word.removesuffix("优先级"))


def status_in(cell: str) -> str | None:
    return STATUSES.get(names.name_key(cell))


def is_day_first(column: Iterable[str], today: date) -> bool | None:
    """Whether 01/02/2027 is in February, if the column's other dates leave one answer."""
    spelled = (_YEAR_LAST.fullmatch(_date_part(cell)) for cell in column)
    telling = (m for m in spelled if m and not _may_be_year_first(m, today))
    verdicts = {int(m[1]) > 12 for m in telling if (int(m[1]) > 12) != (int(m[2]) > 12)}
    return verdicts.pop() if len(verdicts) == 1 else None


def _may_be_year_first(parts: re.Match[str], today: date) -> bool:
    return len(parts[3]) == 2 and _is_near(parts[1], today)


def _is_near(year: str, today: date) -> bool:
    return abs(int(_full(year)) - today.year) <= NEAR_YEARS


def day_in(cell: str, day_first: bool | None, today: date) -> date:
    """Raises a ValueError that says why, for a date that is none or could be two."""
    text = _date_part(cell)
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = found.groups()
        if _may_be_year_first(found, today) and not day_first:
            if first != year and _is_near(year, today):
                raise ValueError("分不清哪个是年")
            return _day(_full(first), second, year)
        if day_first is None and int(first) != int(second) and max(int(first), int(second)) <= 12:
            raise ValueError("分不清哪个是月")
        month, day = (second, first) if day_first or int(first) > 12 else (first, second)
        return _day(_full(year), month, day)
    if found := _NO_YEAR.fullmatch(text):
        near = []
        for each in (today.year, today.year + 1, today.year - 1):
            with suppress(ValueError):
                near.append(_day(each, *found.groups()))
        if near:
            return min(near, key=lambda each: abs(each - today))
    if found := _CHINESE_JIRA.fullmatch(text):
        month = str(_MONTHS.index(found[2]) + 1) if found[2] in _MONTHS else found[2]
        return _day(_full(found[3]), month, found[1])
    if re.fullmatch(r"[3-6]\d{4}(\.\d+)?", text):  # a date whose cell lost its format
        return _EXCEL_EPOCH + timedelta(int(float(text)))
    if re.fullmatch(r"\d{8}", text):
        return _day(text[:4], text[4:6], text[6:])
    with suppress(ValueError, OverflowError):
        return _with_month_name(text) if re.search("[A-Za-z]{3}", text) else days.read_day(text)
    raise ValueError("不是日期")


def _with_month_name(text: str) -> date:
    """Such as Jira's 08/Jan/27. What the text leaves out would differ between the two readings."""
    defaults = (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001 (only the days count)
    (day,) = {parser.parse(text, default=each, dayfirst=True).date() for each in defaults}
    return _day(day.year, day.month, day.day)


def _date_part(cell: str) -> str:
    return _WEEKDAY.sub("", _CLOCK.sub("", narrow(cell[:60]))).strip()


def _full(year: str) -> str:
    return year if len(year) == 4 else f"20{year}"


def _day(year: object, month: object, day: object) -> date:
    try:
        return days.read_day(f"{year}-{month}-{day}")
    except ValueError:
        raise ValueError("没有这一天") from None
