from typing import Annotated, Any
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.urls import reverse
from pydantic import Field

from accounts.models import Developer
from accounts.names import find_developer
from audit.days import Period
from intents.arguments import (
    AS_TYPED,
    Arguments,
    DeveloperName,
    ModuleName,
    Number,
    Span,
    SpanOrOverdue,
    Title,
    one_of,
    or_word,
)
from intents.listing import Paged, badge, link, page_of, table
from intents.registry import Call, Result, operation
from records import tickets
from records.models import Ticket
from records.shapes import plain, ticket_data
from records.tickets import finding, labels, wording
from records.tickets.history import history_of
from understanding.types import Focus

Priority = Annotated[str, one_of(Ticket.Priority.values)]
StatusFilter = Annotated[
    str, one_of([tickets.EVERY_STATUS, tickets.UNFINISHED, *Ticket.Status.values])
]
PersonOrNobody = Annotated[
    Developer | str,
    or_word(tickets.NOBODY, find_developer, lambda each: each.number, examples=["DEV-002", "NONE"]),
]
Days = Annotated[int, Field(ge=1, le=finding.LONGEST_IDLE), AS_TYPED]

SHOWN_ON_CARD = 3  # of the notes, and of the history


class TicketFilters(Arguments):
    ticket: Number | None = Field(None, title="工单编号")
    status: StatusFilter | None = Field(None, title="状态")
    priority: Priority | None = Field(None, title="优先级")
    module: ModuleName | None = Field(None, title="模块")
    keyword: Title | None = Field(None, title="关键词")
    mine: bool = Field(False, title="只看我的")
    assignee: PersonOrNobody | None = Field(None, title="负责人")
    author: DeveloperName | None = Field(None, title="提交人")
    label: Title | None = Field(None, title="标签")
    due: SpanOrOverdue | None = Field(None, title="截止日期")
    created: Span | None = Field(None, title="提交时间")
    closed: Span | None = Field(None, title="关闭时间")
    idle_days: Days | None = Field(None, title="几天没动")
    sort: Annotated[str, one_of(finding.SORTS)] | None = Field(None, title="排序")

    @property
    def filters(self) -> dict[str, Any]:
        """Those that were given, as `tickets.search` takes them."""
        return {name: value for name, value in self if value and name in TicketFilters.model_fields}

    def found_by(self, reader: Developer) -> QuerySet[Ticket]:
        if self.label:
            labels.require_in_use(reader, self.label)
        return tickets.search(reader, **self.filters)

    def list_url(self, **others: str) -> str:
        given = self.model_dump(mode="json", include=set(self.filters))
        return f"{reverse('tickets')}?{urlencode(given | others)}"

    @property
    def spelled(self) -> str:
        """Every condition in brackets, so that the answer says what it is the answer to."""
        status = self.status or finding.implied_status(**self.filters)
        person = self.assignee
        conditions = [
            self.mine and "你提交或负责",
            self.author and f"{self.author.name}提交",
            person and (f"{person.name}负责" if isinstance(person, Developer) else "没人认领"),
            self.module and self.module.name,
            self.priority,
            self.label and f"标签「{self.label}」",
            self.keyword and f"提到「{self.keyword}」",
            self.due and (f"{self.due.spelled}截止" if isinstance(self.due, Period) else "已逾期"),
            self.created and f"{self.created.spelled}提交",
            self.closed and f"{self.closed.spelled}关闭",
            self.idle_days and f"{self.idle_days} 天没动",
            status != tickets.EVERY_STATUS and status,
        ]
        said = "、".join(str(each) for each in conditions if each)
        return f"（{said}）" if said else ""


class TicketQuery(Paged, TicketFilters):
    group_by: Annotated[str, one_of(finding.GROUPINGS)] | None = Field(None, title="分组")


@operation(
    "查工单",
    permission="ticket:read",
    route=("GET", "api/tickets"),
    examples=["我的工单还有几个没关", "查一下Bug", "12号工单怎么样了"],
)
def query_tickets(by: Call, args: TicketQuery) -> Result:
    """按状态、负责人、标签、日期或关键词等查找工单，可以排序和分组；查一个时带上它的经过。"""
    if args.ticket:
        return _in_full(tickets.find_ticket(by.developer, args.ticket))
    if args.group_by not in (None, "status") and not (args.status or args.closed or args.created):
        args = args.model_copy(update={"status": tickets.UNFINISHED})  # the question is of load
    found = args.found_by(by.developer)
    shown, data = page_of(found, args.page, args.page_size, ticket_data, bool(args.keyword))
    if not data["count"]:
        return Result(f"没有找到符合条件的工单{args.spelled}。", data, focus=Focus())
    total = f"共 {data['count']} 个工单{args.spelled}"
    if args.group_by:
        return _grouped(args, finding.groups_of(found, args.group_by), total, data)
    if not shown:
        total += "，已经翻到头了"
    elif len(shown) < data["count"]:
        first = (args.page - 1) * args.page_size + 1
        total += f"，这里列出第 {first} 到 {first + len(shown) - 1} 个"
    focus = Focus(tuple(each.pk for each in shown))
    return Result(f"{total}。", data, ticket_table(shown, args.list_url()), focus)


def ticket_table(shown: list[Ticket], more: str = "") -> dict[str, Any] | None:
    has_dates = any(each.due for each in shown)
    return table(
        ["工单", "优先级", "状态", "模块", "负责人", *["截止"] * has_dates],
        (
            [
                link(f"#{each.pk} {each.tagged(each.title)}", each.get_absolute_url()),
                badge(each.priority),
                badge(each.resolution or each.status),
                each.module,
                each.assignee and each.assignee.name,
                *[_due_cell(each)] * has_dates,
            ]
            for each in shown
        ),
        more=more,
    )


def _due_cell(ticket: Ticket) -> dict[str, Any] | None:
    if ticket.due is None:
        return None
    text = f"{ticket.due:%m-%d}" + " 逾期" * ticket.is_overdue
    return {"text": text, "quiet": True, "late": ticket.is_overdue}


def _grouped(
    args: TicketQuery, groups: list[finding.Group], total: str, data: dict[str, Any]
) -> Result:
    assert args.group_by
    grouping = args.group_by

    def heading(group: finding.Group) -> Any:
        value = group.value or (tickets.NOBODY if grouping == "assignee" else None)
        return link(group.name, args.list_url(**{grouping: value})) if value else group.name

    named = [group for group in groups if group.value] or groups
    most = max(group.size for group in named)
    largest = "、".join(group.name for group in named if group.size == most)
    data["groups"] = [
        {"value": each.value, "name": each.name, "count": each.size} for each in groups
    ]
    columns = [finding.GROUPINGS[grouping], "工单数"]
    card = table(columns, ([heading(each), each.size] for each in groups), args.list_url())
    return Result(f"{total}，最多的是{largest}，{most} 个。", data, card, Focus())


def _in_full(ticket: Ticket) -> Result:
    written = ticket.notes.all() if ticket.note_count else []
    notes = [{"author": note.author_name, "text": note.text} for note in written]
    history = [vars(event) | {"at": plain(event.at)} for event in history_of(ticket)]
    card = tickets.ticket_card(ticket)
    data = ticket_data(ticket) | {"notes": notes, "history": history, "files": card["files"]}
    latest = {"notes": notes[-SHOWN_ON_CARD:], "history": history[-SHOWN_ON_CARD:]}
    return Result(
        f"{ticket}现在是{wording.standing_of(ticket)}。",
        {"count": 1, "results": [data]},
        card | latest,
        Focus((ticket.pk,)),
    )
