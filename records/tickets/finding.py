"""Which tickets someone means: by number, or by filters."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Count, F, Min, Q, QuerySet
from django.utils import timezone

from accounts.errors import NotFound
from accounts.models import Developer, Module
from accounts.names import Misnamed
from audit.compiled import compiled
from audit.days import Period
from audit.search import matching
from records.models import Labelling, Ticket
from records.tickets.labels import key_of

EVERY_STATUS = "全部"
UNFINISHED = "未关闭"
NOBODY = "NONE"
OVERDUE = "overdue"
OPEN_STATUSES = [status for status in Ticket.Status.values if status != Ticket.Status.DONE]
LONGEST_IDLE = 3650  # days
SHOWN_WITH_IT = ("author", "assignee", "module", "closed_by")

SORTS: dict[str, list[Any]] = {
    "newest": ["-id"],
    "priority": ["priority", "-id"],
    "due": [F("due").asc(nulls_last=True), "id"],
    "updated": ["-updated_at", "-id"],
}
GROUPINGS = {
    "assignee": "负责人",
    "module": "模块",
    "priority": "优先级",
    "status": "状态",
    "label": "标签",
}


def search(
    reader: Developer,
    *,
    ticket: int | None = None,
    status: str | None = None,
    priority: str | None = None,
    module: Module | None = None,
    keyword: str | None = None,
    mine: bool = False,
    assignee: Developer | str | None = None,
    author: Developer | None = None,
    label: str | None = None,
    due: Period | str | None = None,
    created: Period | None = None,
    closed: Period | None = None,
    idle_days: int | None = None,
    sort: str | None = None,
) -> QuerySet[Ticket]:
    """The filters of `query_tickets`. `assignee` may be NOBODY, and `due` OVERDUE."""
    equal = {"pk": ticket, "priority": priority, "module": module, "author": author}
    found = Q(**{name: value for name, value in equal.items() if value})
    status = status or implied_status(
        assignee=assignee, due=due, idle_days=idle_days, closed=closed
    )
    if status == UNFINISHED:
        found &= Q(status__in=OPEN_STATUSES)
    elif status == Ticket.Status.DONE and sort:  # most are, so the sort's index serves better
        found &= ~Q(status__in=OPEN_STATUSES)
    elif status != EVERY_STATUS:
        found &= Q(status=status)
    if keyword:
        found &= matching(Ticket, keyword)
    if mine:
        # Given a plain OR, SQLite reads all of one's tickets by two indexes and then sorts them.
        found &= ~(~Q(author=reader) & ~Q(assignee=reader))
    if assignee:
        found &= Q(assignee=None if assignee == NOBODY else assignee)
    if label:
        found &= Q(pk__in=Labelling.objects.filter(key=key_of(label)).values("ticket"))
    if isinstance(due, Period):
        found &= due.covers_day("due")
    elif due:
        found &= Q(due__lt=timezone.localdate(), status__in=OPEN_STATUSES)
    if created:
        found &= created.covers("created_at")
    if closed:
        found &= closed.covers("closed_at")
    if idle_days:
        found &= Q(updated_at__lte=timezone.now() - timedelta(days=idle_days))
    tickets = Ticket.visible_to(reader).filter(found).order_by(*SORTS[sort or "newest"])
    return tickets.select_related(*SHOWN_WITH_IT)


def implied_status(**filters: Any) -> str:
    """What is due, idle or unclaimed is work still to do, unless a status is named."""
    is_work = filters.get("due") or filters.get("idle_days") or filters.get("assignee") == NOBODY
    return UNFINISHED if is_work and not filters.get("closed") else EVERY_STATUS


class Group(NamedTuple):
    value: str | None  # as the filter of the same name takes it
    name: str
    size: int


def groups_of(tickets: QuerySet[Ticket], grouping: str) -> list[Group]:
    """The largest first, but priorities and statuses in their own order."""
    value, name, blank = {
        "assignee": ("assignee__number", "assignee__name", "没人认领"),
        "module": ("module__name", "module__name", "没有模块"),
        "label": ("labellings__key", "labellings__name", "没有标签"),
    }.get(grouping, (grouping, grouping, ""))
    counted = tickets.order_by().values_list(value).annotate(shown=Min(name), size=Count("pk"))
    groups = [Group(value, name or blank, size) for value, name, size in counted]
    if blank:
        return sorted(groups, key=lambda group: (group.value is None, -group.size, group.name))
    order = [*Ticket.Priority.values, *Ticket.Status.values]
    return sorted(groups, key=lambda group: order.index(group.name))


def numbered(reader: Developer, number: int) -> Ticket | None:
    found = number < 2**31 and _numbered(number, reader.pk, in_sandbox=reader.in_sandbox)
    return found[0] if found else None


@compiled
def _numbered(number: int, reader: int, *, in_sandbox: bool) -> QuerySet[Ticket]:
    visible = Ticket.visible_to_key(reader, in_sandbox=in_sandbox)
    return visible.filter(pk=number).select_related(*SHOWN_WITH_IT)


def find_ticket(reader: Developer, number: int) -> Ticket:
    """Someone else's sandbox ticket looks the same as a missing one."""
    if ticket := numbered(reader, number):
        return ticket
    tickets = search(reader)
    missing = f"没有找到工单 #{number}。"
    if nearest := tickets.filter(pk__lt=number).first() or tickets.last():
        raise Misnamed(f"{missing}编号最接近的是{nearest}，是它吗？", str(number), str(nearest.pk))
    raise NotFound(missing)


def find_tickets(reader: Developer, numbers: Sequence[int]) -> list[Ticket]:
    """All of them, each once and in the order given."""
    found = search(reader).in_bulk(numbers)
    if missing := [f"#{number}" for number in dict.fromkeys(numbers) if number not in found]:
        raise NotFound(f"没有找到工单 {'、'.join(missing)}，所以一个都没有改。")
    return [found[number] for number in dict.fromkeys(numbers)]
