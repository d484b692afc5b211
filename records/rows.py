"""The two ways in which any record is written, each with its audit entry."""

from typing import Any, TypeVar

from accounts.actor import Actor
from accounts.errors import Denied
from audit.compiled import insert
from audit.origin import Origin
from audit.trail import image, record
from audit.transactions import exclusive
from records.models import Record
from records.notion.changes import changed

R = TypeVar("R", bound=Record)


def store(by: Origin, row: R) -> R:
    """Saves a new row that goes with another change, whose audit entry covers it."""
    row.sandbox = by.in_sandbox
    if isinstance(by, Actor) and row.author_id is None:
        row.author = by.developer
    insert(row)
    changed(by, row)
    return row


@exclusive()
def add(by: Origin, row: R, operation: str) -> R:
    store(by, row)
    record(by, operation, f"提交了{row}", row=row, after=image(row, row.audited()))
    return row


@exclusive()
def change(by: Origin, row: Record, operation: str, summary: str, **values: Any) -> None:
    require_within_reach(by, row)
    before = image(row, row.audited())
    for field, value in values.items():
        setattr(row, field, value)
    row.save(update_fields=list(values))
    record(by, operation, summary, row=row, before=before, after=image(row, row.audited()))
    changed(by, row)


def remove(by: Origin, row: Record) -> None:
    change(by, row, "remove_record", f"删除了{row}", deleted=True)


def require_within_reach(by: Origin, row: Record) -> None:
    if by.in_sandbox and not row.sandbox:
        raise Denied(f"{row}是正式记录，在沙箱里改不了。有权限的话，先说「切到正式环境」。")
