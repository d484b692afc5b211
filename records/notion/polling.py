"""Reading Notion: its recent edits every half minute, and everything once a day."""

from datetime import datetime, timedelta

from django.db.models import Model
from django.utils import timezone

from accounts.errors import Invalid
from audit.origin import the_system
from audit.self_repair import SelfRepair, record_repair
from audit.transactions import exclusive
from integrations import outbox
from integrations.notion.client import NOTION, is_set_up
from integrations.notion.sources import read_on
from records.notion import mirrors
from records.notion.changes import SYNC, sync_soon
from records.notion.intake import Intake
from records.notion.layout import Layout
from records.notion.merge import edited_here
from records.notion.models import LinkedPage, Mirror
from records.notion.tables import TABLES, is_deleted

POLL, RECONCILE = "notion.poll", "notion.reconcile"
ONE_WAY_EVERY = timedelta(minutes=5)
RECONCILE_EVERY = timedelta(days=1)
# Notion rounds its stamps down to the minute, lists an edit late, and has a clock of its own.
OVERLAP = timedelta(minutes=3)
ROWS_AT_ONCE = 200
ROOM = 10  # jobs that catching up may put ahead of what somebody has just said


def poll_all() -> None:
    if not is_set_up():
        return
    now = timezone.now()
    for mirror in Mirror.objects.filter(state=Mirror.State.ON):
        if TABLES[mirror.table].change or (mirror.polled_at or now) + ONE_WAY_EVERY <= now:
            _ask(POLL, mirror, f"读取{mirror}里的修改")
        if not mirror.reconciled_at or mirror.reconciled_at + RECONCILE_EVERY <= now:
            reconcile_soon(mirror)


@exclusive()
def reconcile_soon(mirror: Mirror) -> None:
    """Has every page and every row compared, and whatever has drifted brought into step."""
    outbox.cancel(NOTION, f"{RECONCILE}:{mirror.pk}")  # one that is half-way begins again
    _ask(RECONCILE, mirror, f"全面核对{mirror}")
    Mirror.objects.filter(pk=mirror.pk).update(reconciled_at=timezone.now())


def _ask(kind: str, mirror: Mirror, label: str) -> None:
    outbox.enqueue_once(kind, f"{kind}:{mirror.pk}", label=label)


def _mirror_for(job: outbox.Job) -> Mirror | None:
    return Mirror.objects.filter(pk=job.key.partition(":")[2], state=Mirror.State.ON).first()


@outbox.handler(POLL, NOTION)
def poll(job: outbox.Job) -> None:
    if not (mirror := _mirror_for(job)):
        return
    if not job.payload:
        mirrors.refresh(mirror)
        now = timezone.now()
        since = (mirror.polled_at or now) - OVERLAP
        job.payload = {"began": now.isoformat(), "at": {"last_edited_time": since.isoformat()}}
    _read_on(job, mirror)
    if not TABLES[mirror.table].holds_records:  # accounts change where nothing knows of Notion
        _catch_up(mirror, after=0)
    with exclusive():
        mirror.polled_at = datetime.fromisoformat(job.payload["began"])
        mirror.save(update_fields=["polled_at"])
        if job.reason:  # such as a wrong token, now put right: it has stopped other jobs too
            stopped = NOTION.jobs.filter(state=job.State.PARKED, reason=job.reason)
            outbox.retry(the_system(), stopped)
        elif NOTION.jobs.filter(key=f"{RECONCILE}:{mirror.pk}", state=job.State.PARKED).exists():
            reconcile_soon(mirror)  # the database can be read now


@outbox.handler(RECONCILE, NOTION)
def reconcile(job: outbox.Job) -> None:
    if not (mirror := _mirror_for(job)):
        return
    if not is_set_up():  # `notion setup` has read the token, and this process has yet to restart
        raise outbox.Later(30)
    if NOTION.jobs.filter(kind=SYNC, state=job.State.WAITING)[ROOM:].exists():
        raise outbox.Later(5)
    if "after" not in job.payload:
        _read_on(job, mirror)
        job.payload["after"] = 0
    last, queued = _catch_up(mirror, job.payload["after"])
    _count_drift(job, queued)
    if last:
        job.payload["after"] = last
        raise outbox.Later(0)
    if drifted := job.payload["drifted"]:
        _account_for(job, mirror, drifted)


def _count_drift(job: outbox.Job, rows: int) -> None:
    job.payload["drifted"] = job.payload.get("drifted", 0) + rows


@exclusive()
def _account_for(job: outbox.Job, mirror: Mirror, drifted: int) -> None:
    syncs = NOTION.jobs.filter(kind=SYNC, key__startswith=f"{mirror.table}:")
    if syncs.filter(reason="", created_at__gte=job.created_at).exists():  # yet to be tried
        raise outbox.Later(1)
    record_repair(
        SelfRepair.RECONCILE_NOTION,
        f"全面核对了{mirror}，重新同步了 {drifted} 行",
        reason="光湖和 Notion 两边的内容不一致。",
        before=drifted,
        after=min(drifted, syncs.count()),
        row=mirror,
    )
    outbox.finish(job)


def _read_on(job: outbox.Job, mirror: Mirror) -> None:
    """One request's worth. It returns only at the end; until then, other jobs get their turn."""
    try:
        pages, position = read_on(mirror.source_id, job.payload.get("at", {}))
    except Invalid:
        job.payload = {}  # its cursor may have lapsed
        raise
    intake = Intake(mirror)
    intake.take(pages)
    _count_drift(job, intake.drifted)
    if position:
        job.payload["at"] = position
        raise outbox.Later(0)


def _catch_up(mirror: Mirror, after: int) -> tuple[int | None, int]:
    """Queues a few rows that Notion lacks or has stale. Gives the last looked at, and how many."""
    layout = Layout(mirror)
    some = list(
        layout.table.rows(mirror.sandbox).filter(pk__gt=after).order_by("pk")[:ROWS_AT_ONCE]
    )
    linked_pages = {
        linked.row_id: linked
        for linked in mirror.linked_pages.filter(row_id__in=[r.pk for r in some])
    }
    queued = 0
    for row in some:
        if _behind(layout, linked_pages.get(row.pk), row):
            sync_soon(row)
            queued += 1
            if queued == ROOM and layout.table.holds_records:
                return row.pk, queued
    return some[-1].pk if some else None, queued


def _behind(layout: Layout, linked: LinkedPage | None, row: Model) -> bool:
    if not linked or not linked.page_id:
        return not is_deleted(row)
    if is_deleted(row):
        return not (linked.trashed or linked.lost)
    return linked.trashed or bool(edited_here(layout, linked, row))
