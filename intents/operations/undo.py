from contextlib import nullcontext
from typing import Annotated

from django.utils.timezone import localtime
from pydantic import BeforeValidator, Field

from accounts import access
from accounts.errors import Denied, NotFound
from audit.models import Entry
from intents import undoing
from intents.arguments import Arguments, Number
from intents.operations.audit import entry_data
from intents.registry import OPERATIONS, Call, Preview, Result, operation
from records.models import Ticket
from understanding.types import Focus

LATEST = "last"


class OneEntry(Arguments):
    entry: Annotated[
        Number | None, BeforeValidator(lambda given: None if given == LATEST else given)
    ] = Field(None, title="审计编号", description="不填就是自己最近的一次写入")


def _entry_meant(by: Call, args: OneEntry) -> Entry:
    if args.entry is None:
        if entry := undoing.latest_write(by.developer):
            by.arguments["entry"] = entry.id
            return entry
        raise NotFound("你还没有做过可以撤销的操作。")
    if entry := Entry.objects.filter(id=args.entry).first():
        return entry
    raise NotFound(f"没有第 {args.entry} 号操作。说「看审计记录」可以查编号。")


def _require_own_latest(by: Call, args: OneEntry) -> None:
    if args.entry is None or undoing.undoes_any(by.developer):
        return
    latest = undoing.latest_write(by.developer)
    if latest is None or latest.id != args.entry:
        what = "回滚别人的或更早的操作"
        access.require_write(by.developer, "permission:manage", what=what, has_sandbox_form=False)


def _permitted_changes(by: Call, entry: Entry) -> list[undoing.Change]:
    """One's own write is undone only if one could make that same change now."""
    changes = undoing.changes_of(entry)
    if undoing.undoes_any(by.developer):
        return changes
    if entry.environment != by.environment:
        way = "切到正式环境" if by.in_sandbox else "回沙箱"
        raise Denied(f"{entry}是在{entry.get_environment_display()}做的，要先说「{way}」才能撤销。")
    declared = OPERATIONS[entry.operation]
    declared.require_permission(by.developer)
    if declared.undo_guard:
        for change in changes:
            declared.undo_guard(by, change.row, change.earlier)
    elif declared.guard:
        declared.guard(by, declared.arguments.parse(entry.arguments))
    return changes


def _preview(by: Call, args: OneEntry) -> Preview:
    entry = _entry_meant(by, args)
    was_new = not _permitted_changes(by, entry)[0].entry.before
    facts = {
        "当时": f"{entry.actor_name}{entry.summary}",
        "时间": f"{localtime(entry.at):%Y-%m-%d %H:%M}",
        "回滚后": "这条记录会被删除" if was_new else "恢复成这次操作之前的样子",
    }
    return Preview(f"将回滚{entry}：{entry.actor_name}{entry.summary}。", facts)


@operation(
    "回滚操作",
    writes=True,
    guard=_require_own_latest,
    confirm=_preview,
    examples=["回滚第 231 号操作"],
)
def revert_operation(by: Call, args: OneEntry) -> Result:
    """撤销自己刚才的操作；管理者可以按编号把任何一次操作改动的记录恢复原样。"""
    entry = _entry_meant(by, args)
    changes, undo = _permitted_changes(by, entry), OPERATIONS[entry.operation].undo
    assert undo
    summary = f"把 {len(changes)} 条记录恢复了原样"
    with undoing.as_one(by, summary, len(changes)) if len(changes) > 1 else nullcontext():
        for change in changes:
            by.undoing = change.entry.target
            undo(by, change.row, change.earlier)
    rows = [change.row for change in changes]
    focus = Focus(tuple(row.pk for row in rows if isinstance(row, Ticket) and not row.deleted))
    done = by.request_entry
    assert done
    return Result(f"{entry}已回滚：{done.summary}。", entry_data(done), focus=focus)
