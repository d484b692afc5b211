from typing import Any

from django.apps import apps
from django.db.models import Model
from django.urls import reverse
from django.utils.timezone import localtime
from pydantic import Field

from accounts import access
from accounts.errors import Conflict, Invalid, NotFound
from audit.masking import MASK
from audit.models import Entry, Outcome
from audit.trail import Image, image, storable
from intents.arguments import Arguments, DeveloperName, Number
from intents.listing import Paged, badge, counted, link, page_of, table
from intents.registry import OPERATIONS, Call, Preview, Result, operation


class AuditQuery(Paged):
    dev_id: DeveloperName | None = Field(None, title="成员")


class OneEntry(Arguments):
    entry: Number = Field(title="审计编号", description="要回滚第几号操作？")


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
    return Result(counted(data, "条操作记录", none="还没有操作记录。"), data, card)


def _earlier_values(entry: Entry) -> Image:
    """Of the fields that the entry set. The others are left alone: their images may be masked."""
    before, after = entry.before or {}, entry.after or {}
    return {k: v for k, v in before.items() if v != after.get(k) or k in entry.arguments}


def _revertible(number: int) -> tuple[Entry, Model]:
    """The entry and the row that it changed, if that is still as the entry left it."""
    entry = Entry.objects.filter(id=number).first()
    if entry is None:
        raise NotFound(f"没有第 {number} 号操作。说「看审计记录」可以查编号。")
    declared = OPERATIONS.get(entry.operation)
    if entry.outcome != Outcome.DONE or not entry.target or entry.before == entry.after:
        raise Invalid(f"{entry}没有改动任何记录，不用回滚。")
    if not (declared and declared.undo):
        raise Invalid(f"{entry}（{entry.summary}）不支持回滚。")
    if MASK in str(_earlier_values(entry)):
        raise Conflict(f"{entry}之前的内容里有密码或令牌，审计里已经遮住了，没法原样恢复。")
    since = Entry.objects.filter(target=entry.target, id__gt=entry.id)
    if undone := since.filter(operation="revert_operation", arguments__entry=entry.id).first():
        raise Conflict(f"{entry}已经在{undone}里回滚过了。")
    label, key = entry.target.split(":")
    row = apps.get_model(label)._default_manager.get(pk=key)
    if storable(image(row, entry.after or {})) != entry.after:
        latest = since.first()
        cause = f"：{latest}里，{latest.actor_name}{latest.summary}" if latest else ""
        raise Conflict(f"这条记录后来又被改过，所以不能回滚{entry}{cause}。")
    return entry, row


def _preview(by: Call, args: OneEntry) -> Preview:
    entry, _ = _revertible(args.entry)
    facts = {
        "当时": f"{entry.actor_name}{entry.summary}",
        "时间": f"{localtime(entry.at):%Y-%m-%d %H:%M}",
        "回滚后": "恢复成这次操作之前的样子" if entry.before else "这条记录会被删除",
    }
    return Preview(f"将回滚{entry}：{entry.actor_name}{entry.summary}。", facts)


@operation(
    "回滚操作",
    permission="permission:manage",
    writes=True,
    sandbox_form=False,
    confirm=_preview,
    examples=["回滚第 231 号操作"],
)
def revert_operation(by: Call, args: OneEntry) -> Result:
    """把一次操作改动的记录恢复原样。"""
    entry, row = _revertible(args.entry)
    undo = OPERATIONS[entry.operation].undo
    assert undo
    by.undoing = entry.target
    undo(by, row, _earlier_values(entry))
    revert = by.request_entry
    assert revert
    return Result(f"{entry}已回滚：{revert.summary}。", entry_data(revert))
