"""Going through the pages that a query lists: which were edited, which are new, which are extra."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any, cast

from django.db.models import Model

from accounts.errors import Refusal
from accounts.names import name_key
from audit.origin import the_system
from audit.trail import record
from audit.transactions import exclusive
from integrations import outbox
from integrations.notion import client
from integrations.notion.client import NOTION
from integrations.notion.properties import Json
from records import rows
from records.models import SANDBOX_TAG, Record
from records.notion import fields
from records.notion.changes import sync_soon
from records.notion.layout import Layout
from records.notion.merge import edited_there, from_notion
from records.notion.models import LinkedPage, Mirror
from records.notion.tables import KEY, account_of

DISCARD = "notion.discard"


class Intake:
    """While a mirror is pending this is its import: every table's rows come in, telling nobody."""

    def __init__(self, mirror: Mirror) -> None:
        self.mirror, self.layout = mirror, Layout(mirror)
        self.table = self.layout.table
        self.importing = mirror.state == Mirror.State.PENDING
        self.added = 0
        self.drifted = 0  # pages that differ from their rows
        self.unread: Counter[str] = Counter()  # cells that were left out, by column

    def take(self, pages: list[Json]) -> None:
        linked_pages = self._linked_pages_of(pages)
        if self.mirror.state == Mirror.State.ON:
            for page in pages:
                linked = linked_pages.get(page["id"])
                if linked and not linked.trashed and self._needs_a_look(linked, page):
                    sync_soon(self._rows().get(pk=linked.row_id))
                    self.drifted += 1
        if unlinked := [page for page in pages if page["id"] not in linked_pages]:
            our_user = client.our_user_id()
            value_of = cache(self._value_of)  # the same people and modules recur
            with exclusive():
                linked_pages = self._linked_pages_of(unlinked)
                for page in {each["id"]: each for each in unlinked}.values():
                    if page["id"] not in linked_pages:
                        self._meet(page, page["created_by"]["id"] == our_user, value_of)

    def _needs_a_look(self, linked: LinkedPage, page: Json) -> bool:
        return linked.lost or edited_there(self.layout, linked, page)

    def _rows(self) -> Any:
        return self.table.rows(self.mirror.sandbox)

    def _linked_pages_of(self, pages: list[Json]) -> dict[str, LinkedPage]:
        linked_pages = LinkedPage.objects.filter(page_id__in=[page["id"] for page in pages])
        return {
            linked.page_id: linked for linked in linked_pages if linked.mirror_id == self.mirror.pk
        }

    def _meet(self, page: Json, ours: bool, value_of: Callable[[str, str], Any]) -> None:
        cells = self.layout.cells(page)
        keyed = self.table.row_with_key(cells.get(KEY.name, ""), self.mirror.sandbox)
        row = keyed or (None if self.table.holds_records else self._account_in(cells))
        linked = self.mirror.linked_pages.filter(row_id=row.pk).first() if row else None
        if row and not linked:
            self.mirror.linked_pages.create(row_id=row.pk, page_id=page["id"], url=page["url"])
            sync_soon(row)
        elif keyed and linked and ours:  # a person's copy of a row has its key too, and is new
            if linked.page_id:
                payload = {"page": page["id"], "cells": cells}
                outbox.enqueue_once(DISCARD, page["id"], payload, label=f"{keyed}的重复页面")
            else:
                sync_soon(keyed)
        elif self.table.create or (self.importing and self.table.holds_records):
            self._add(page, cells, value_of)

    def _account_in(self, cells: dict[str, str]) -> Model | None:
        """By number or, where none is given, by name."""
        text = cells.get("number") or cells.get("name", "")
        names = {name_key(name) for name in [text, *fields.names_in(text)]} - {""}
        found = [
            row
            for row in self._rows()
            if names & {name_key(account_of(row).number), name_key(account_of(row).name)}
        ]
        return found[0] if len(found) == 1 else None

    def _add(self, page: Json, cells: dict[str, str], value_of: Callable[[str, str], Any]) -> None:
        title = cells.get(self.table.fields[0].name, "").strip()
        if not title or (title.startswith(SANDBOX_TAG) and not self.mirror.sandbox):
            return  # still being typed, or somebody's practice
        values, unread = {"created_at": fields.moment(page["created_time"])}, {}
        for name, text in cells.items():
            if text and not self.layout.slots[name].field.only_shown:
                value = value_of(name, text)
                if isinstance(value, Refusal):
                    unread[self.layout.slots[name].column.name] = text
                else:
                    values[name] = value
        row = self._stored(values, {"page": page["url"], "unread": unread})
        base = {slot.id: [slot.field.text_of(row), text] for slot, text in self.layout.read(page)}
        if not self.importing and (key := self.layout.slots.get(KEY.name)):
            base[key.id][0] = ""  # so that people see its number in Notion
            sync_soon(row)
        self.mirror.linked_pages.create(
            row_id=row.pk, page_id=page["id"], url=page["url"], base=base
        )
        self.added += 1
        self.unread.update(list(unread))

    def _stored(self, values: dict[str, Any], source: dict[str, Any]) -> Record:
        by = from_notion(self.mirror, operation="import_from_notion", arguments=source)
        if self.table.create and not self.importing:
            return self.table.create(by, **values)
        if self.table.store:
            return self.table.store(by, by.operation, **values)
        return rows.add(by, cast(Record, self.table.model(**values)), by.operation)

    def _value_of(self, name: str, text: str) -> Any:
        try:
            return self.layout.slots[name].field.value_of(text)
        except Refusal as refusal:
            return refusal


@outbox.handler(DISCARD, NOTION)
def discard(job: outbox.Job) -> None:
    """A second page of our own making: the first was saved, and then was slow to be listed."""
    page_id = job.payload["page"]
    if LinkedPage.objects.filter(page_id=page_id).exists():
        return
    if client.page(page_id)["in_trash"]:
        if not job.in_doubt_since:
            return
    else:
        client.update_page(page_id, in_trash=True)
    with exclusive():
        summary = f"把{job.label}移到了 Notion 的回收站"
        record(the_system(), "discard_notion_page", summary, arguments=job.payload)
        outbox.finish(job)
