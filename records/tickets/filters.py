"""The filters of the list and the board. Their address holds what `query_tickets` takes."""

from collections.abc import Callable, Iterable
from typing import Any

from django import forms
from django.http import QueryDict

from accounts.errors import Refusal
from accounts.listing import FilterForm
from accounts.models import Developer, Module
from accounts.names import find_developer, find_module
from audit.days import PERIODS, read_period
from records.models import Ticket
from records.tickets import finding, labels

SORT_NAMES = {"newest": "最新提交", "updated": "最近更新", "priority": "优先级", "due": "截止日期"}
IDLE_DAYS = (3, 7, 14, 30)
ALWAYS_SHOWN = ("keyword", "status", "assignee", "sort", "mine")
PAST = {word: name for word, name in PERIODS.items() if word != "next_week"}


class Menu(forms.CharField):
    """Offers the usual values, and takes any that `read` does: a link may hold a range of days."""

    def __init__(self, label: str, read: Callable[[str], Any] = str) -> None:
        super().__init__(label=label, required=False, max_length=200, widget=forms.Select)
        self.read = read

    def offer(self, choices: Iterable[tuple[str, str]], present: str) -> None:
        offered = {"": str(self.label), **dict(choices)}
        offered.setdefault(present, present)
        self.widget.choices = list(offered.items())

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        try:
            return self.read(text) if text else None
        except (Refusal, ValueError) as problem:
            raise forms.ValidationError(str(problem)) from None


def _among(values: Iterable[str]) -> Callable[[str], str]:
    allowed = list(values)

    def read(text: str) -> str:
        if text not in allowed:
            raise ValueError(f"可以选：{'、'.join(allowed)}")
        return text

    return read


def _days(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= finding.LONGEST_IDLE):
        raise ValueError(f"应该是 1 到 {finding.LONGEST_IDLE} 的天数")
    return int(text)


STATUSES = [finding.UNFINISHED, *Ticket.Status.values, finding.EVERY_STATUS]


class TicketFilters(FilterForm):
    status = Menu("状态", _among(STATUSES))
    assignee = Menu("负责人", lambda text: text if text == finding.NOBODY else find_developer(text))
    sort = Menu("排序", _among(finding.SORTS))
    mine = forms.BooleanField(label="只看我的", required=False)
    priority = Menu("优先级", _among(Ticket.Priority.values))
    module = Menu("模块", find_module)
    label = Menu("标签")
    author = Menu("提交人", find_developer)
    due = Menu("截止日期", lambda text: text if text == finding.OVERDUE else read_period(text))
    created = Menu("提交时间", read_period)
    closed = Menu("关闭时间", read_period)
    idle_days = Menu("几天没动", _days)

    def __init__(self, query: QueryDict, reader: Developer, people: list[Developer]) -> None:
        super().__init__(query)
        named = [(person.number, person.name) for person in people]
        self.modules = list(Module.objects.values_list("name", flat=True))
        self.labels = labels.in_use(reader)
        offers = {
            "status": _as_they_are(STATUSES),
            "assignee": [(finding.NOBODY, "没人认领"), *named],
            "sort": _worded("按{}", SORT_NAMES),
            "priority": _as_they_are(Ticket.Priority.values),
            "module": _as_they_are(self.modules),
            "label": _as_they_are(self.labels),
            "author": _worded("{}提交", dict(named)),
            "due": [(finding.OVERDUE, "已逾期"), *_worded("{}截止", PERIODS)],
            "created": _worded("{}提交", PAST),
            "closed": _worded("{}关闭", PAST),
            "idle_days": [(str(days), f"{days} 天没动") for days in IDLE_DAYS],
        }
        for name, choices in offers.items():
            menu = self.fields[name]
            assert isinstance(menu, Menu)
            menu.offer(choices, query.get(name, ""))

    @property
    def chosen(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value}

    @property
    def usual(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in ALWAYS_SHOWN]

    @property
    def further(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ALWAYS_SHOWN]

    @property
    def uses_further(self) -> bool:
        return any(field.value() for field in self.further)


def _as_they_are(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(value, value) for value in values]


def _worded(pattern: str, names: dict[str, str]) -> list[tuple[str, str]]:
    return [(value, pattern.format(name)) for value, name in names.items()]
