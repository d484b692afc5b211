from typing import Any

from django.urls import reverse
from django.utils.timezone import localtime
from pydantic import Field

from accounts import access
from audit.filters import during
from audit.models import Entry
from audit.trail import image
from intents.arguments import DeveloperName, Span
from intents.listing import Paged, badge, counted, link, page_of, scope_of, table
from intents.registry import Call, Result, operation


class AuditQuery(Paged):
    dev_id: DeveloperName | None = Field(None, title="成员")
    period: Span | None = Field(None, title="时段")


def entry_data(entry: Entry) -> dict[str, Any]:
    fields = ["id", "actor", "actor_name", "door", "environment", "sentence", "operation"]
    return image(entry, [*fields, "arguments", "outcome", "summary", "before", "after"]) | {
        "at": localtime(entry.at).isoformat(timespec="seconds")
    }


def _require_own_or_manager(by: Call, args: AuditQuery) -> None:
    if args.dev_id and args.dev_id != by.developer:
        access.require(by.developer, "permission:manage")


@operation(
    "看审计记录", guard=_require_own_or_manager, examples=["我今天做了哪些操作", "看审计记录"]
)
def query_audit(by: Call, args: AuditQuery) -> Result:
    """查看我的操作记录；管理者可以看所有人的。"""
    entries = access.audit_visible_to(by.developer)
    if args.dev_id:
        entries = entries.filter(actor=args.dev_id.number)
    if args.period:
        entries = during(entries, args.period.first, args.period.last)
    shown, data = page_of(entries, args.page, args.page_size, entry_data)
    card = table(
        ["操作", "谁", "结果", "时间"],
        (
            [
                link(f"#{each.id} {each.summary[:80]}", reverse("entry", args=[each.id])),
                each.actor_name,
                badge(each.get_outcome_display()),
                each.at,
            ]
            for each in shown
        ),
        more=reverse("audit"),
    )
    scope = scope_of(args.dev_id and args.dev_id.name, args.period and args.period.spelled)
    return Result(scope + counted(data, "条操作记录", none="还没有操作记录。"), data, card)
