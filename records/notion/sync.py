"""The job that brings one row and its page into step. All writes to a row's page are made here."""

from datetime import timedelta
from typing import Any

from django.db.models import Model
from django.utils import timezone

from accounts.errors import Conflict, Invalid, NotFound
from audit.transactions import exclusive
from integrations import outbox
from integrations.notion import client
from integrations.notion.client import NOTION
from integrations.notion.properties import Json
from integrations.notion.sources import pages_with
from records.notion import changes, mirrors
from records.notion.layout import Layout
from records.notion.merge import edited_here, merge
from records.notion.models import LinkedPage
from records.notion.tables import KEY, TABLES, is_deleted, key_of

# With the client's timeout this makes a minute, the longest that Notion works on a request.
SETTLING = timedelta(seconds=20)


def _show_failure(job: outbox.Job) -> None:
    changes.show(job.key, changes.failed(job.reason))


@outbox.handler(changes.SYNC, NOTION, parked=_show_failure)
def sync(job: outbox.Job) -> None:
    if job.in_doubt_since and (waited := timezone.now() - job.in_doubt_since) <= SETTLING:
        raise outbox.Later((SETTLING - waited).total_seconds())
    table, _, number = job.key.partition(":")
    outbox.cancel(NOTION, job.key)  # the row is read afterwards, so this run does their work too
    row = TABLES[table].model._default_manager.get(pk=number)
    mirror = changes.mirror_of(row).first()
    if mirror is None:
        changes.show(job.key, None)
        return
    linked = mirror.linked_pages.filter(row_id=row.pk).first() or LinkedPage(
        mirror=mirror, row_id=row.pk
    )
    try:
        _bring_into_step(Layout(mirror), linked, row)
    except Invalid:
        if mirrors.refresh(mirror):  # a column or an option was changed in Notion
            raise outbox.Later(0) from None
        raise
    with exclusive():
        outbox.finish(job)
        if not NOTION.jobs.filter(key=job.key).exists():
            changes.show(job.key, changes.synced(linked))


def _bring_into_step(layout: Layout, linked: LinkedPage, row: Model) -> None:
    if KEY.name not in layout.slots:
        raise Invalid(f"{layout.mirror}里没有「{KEY.label}」这一列。")
    page = _page_of(layout, linked, row)
    if is_deleted(row):
        if page:
            _trash(linked, page)
    elif linked.lost:
        raise Conflict(
            "它在 Notion 里的页面被删除或移走了。请在 Notion 里恢复那一页，"
            "或请管理者在管理后台重新创建。"
        )
    elif page is None:
        _write(layout, linked, row)
    else:
        with exclusive():
            row.refresh_from_db()
            if not is_deleted(row):  # or the job that is now waiting will trash the page
                merge(layout, linked, row, page)
            linked.trashed = page["in_trash"]
            linked.save()
        _write(layout, linked, row)


def _page_of(layout: Layout, linked: LinkedPage, row: Model) -> Json | None:
    """Read afresh, for what a query lists may be older than our own last write."""
    if not linked.pk:
        return None
    source_id = layout.mirror.source_id
    if not linked.page_id:  # an earlier attempt may have created it
        found = pages_with(source_id, layout.slots[KEY.name].column, key_of(row))
        if not found:
            return None
        linked.page_id, linked.url = found[0]["id"], found[0]["url"]
    try:
        page = client.page(linked.page_id)
    except NotFound:
        mirrors.refresh(layout.mirror)  # which fails if it is the whole database that is gone
        page = None
    if page and page["parent"].get("data_source_id") != source_id:
        page = None
    if (lost := not page or (page["in_trash"] and not linked.trashed)) != linked.lost:
        linked.lost = lost
        with exclusive():
            linked.save()
    return page


def _trash(linked: LinkedPage, page: Json) -> None:
    with exclusive():
        linked.trashed, linked.lost = True, False
        linked.save()
    if not page["in_trash"]:
        client.update_page(linked.page_id, in_trash=True)


def _write(layout: Layout, linked: LinkedPage, row: Model) -> None:
    """Sends the fields that changed. One that Notion cannot hold does not keep back the others."""
    if not linked.page_id:
        linked.base = {}
    cells, sending, problems = {}, [], []
    for slot, text in edited_here(layout, linked, row):
        spelling = slot.spelling_of(text)
        try:
            cells[slot.column.name] = slot.column.cell(spelling, slot.field.several)
        except Invalid as problem:
            problems.append(str(problem))
        else:
            linked.sent.setdefault(slot.id, {})[slot.meaning_of(spelling)] = text
            sending.append((slot, text))
    if not linked.page_id:
        linked.base = {slot.id: ["", ""] for slot in layout.slots.values()} | {
            slot.id: [text, slot.meaning_of(slot.spelling_of(text))] for slot, text in sending
        }
    if cells or linked.trashed:
        page = _send(linked, cells)
        linked.page_id, linked.url, linked.trashed, linked.sent = page["id"], page["url"], False, {}
        linked.base |= {slot.id: [text, slot.read(page)] for slot, text in sending}
        with exclusive():
            linked.save()
    if problems:
        raise Invalid("".join(problems))


def _send(linked: LinkedPage, cells: Json) -> Json:
    with exclusive():
        linked.save()  # first, so that after a crash the next attempt knows what to look for
    if not linked.page_id:
        return client.create_page(linked.mirror.source_id, cells)
    restore: dict[str, Any] = {"in_trash": False} if linked.trashed else {}
    return client.update_page(linked.page_id, properties=cells, **restore)
