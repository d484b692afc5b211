from datetime import timedelta
from typing import Any

from django.urls import reverse
from django.utils.timezone import localdate
from pydantic import Field

from accounts.models import Developer
from approvals.models import Release, State
from audit.days import Period
from audit.paging import stretch
from intents.arguments import Arguments, DeveloperName, Span
from intents.listing import badge, link, table
from intents.registry import Call, Result, operation
from records.models import MaintenanceEntry, Syslog, Ticket
from routine.activity import Activity
from understanding.types import Focus

MOST_SHOWN = 8  # of each kind
KINDS = {
    "closed": ("完成", "完成 {} 个工单"),
    "filed": ("新建", "新建 {} 个工单"),
    "releases": ("发布", "发布 {} 次"),
    "logs": ("日志", "写了 {} 条日志"),
    "upkeep": ("维护", "记了 {} 条维护日志"),
    "in_hand": ("在手上", ""),
}


class ActivityQuery(Arguments):
    dev_id: DeveloperName | None = Field(None, title="成员")
    period: Span | None = Field(None, title="时段", description="不填是最近七天")


@operation("看动态", permission="ticket:read", examples=["昨天大家都干了啥", "页页在忙啥"])
def query_activity(by: Call, args: ActivityQuery) -> Result:
    """查看大家或某个人新建、完成和手上的工单，写的日志和做的发布。"""
    period = args.period or Period(localdate() - timedelta(days=6), localdate())
    activity = Activity(by.developer, period, args.dev_id)
    data: dict[str, Any] = {"period": period.ends}
    lines, tickets = [], []
    for kind, (label, _) in KINDS.items():
        rows = getattr(activity, kind)
        rows = rows.filter(state=State.PUBLISHED) if kind == "releases" else rows
        shown = list(stretch(rows, 0, MOST_SHOWN))
        results = [_summary(kind, row) for row in shown]
        data[kind] = {"count": rows.count(), "results": results}
        lines += [[link(r["text"], r["url"]), badge(label), r["who"]] for r in results]
        tickets += [row.pk for row in shown if isinstance(row, Ticket)]

    counts = {kind: data[kind]["count"] for kind in KINDS}
    done = "，".join(said.format(counts[k]) for k, (_, said) in KINDS.items() if counts[k] and said)
    who = args.dev_id.name if args.dev_id else "大家"
    reply = (
        f"{period.spelled}，{who}{done or '没有留下记录'}。{_now(args.dev_id, counts['in_hand'])}"
    )
    if max(counts.values()) > MOST_SHOWN:
        reply += f"每类列出了前 {MOST_SHOWN} 条。"
    focus = Focus(tuple(dict.fromkeys(tickets))) if tickets else None
    return Result(reply, data, table(["事情", "类型", "谁"], lines), focus)


def _now(person: Developer | None, in_hand: int) -> str:
    if person is None:
        return f"现在有 {in_hand} 个工单在进行中。" if in_hand else ""
    held = f"现在手上有 {in_hand} 个工单。" if in_hand else "现在手上没有工单。"
    return held + (f"状态：{person.status}。" if person.status else "")


def _summary(kind: str, row: Ticket | Release | Syslog | MaintenanceEntry) -> dict[str, Any]:
    who: Developer | None
    if isinstance(row, Ticket):
        who = row.author if kind == "filed" else row.assignee or row.closed_by
        reason = f"（{row.resolution}）" if row.resolution else ""
        text, url = f"#{row.pk} {row.tagged(row.title)}{reason}", row.get_absolute_url()
    elif isinstance(row, Release):
        who, text, url = row.requester, row.title, row.get_absolute_url()
    else:
        page = "syslogs" if isinstance(row, Syslog) else "maintenance"
        who, text, url = row.author, row.tagged(row.content[:120]), reverse(page)
    return {"id": row.pk, "text": text, "url": url, "who": who.name if who else None}
