"""All that the rest of the product needs: to say that a row changed, and to show how it stands."""

from collections.abc import Sequence

from django.db.models import Model, QuerySet

from audit.models import Door
from audit.origin import Origin
from conversations.messages import Card, revise
from conversations.models import Message
from integrations import outbox
from integrations.notion.client import NOTION, is_set_up
from records.notion.models import LinkedPage, Mirror

SYNC = "notion.sync"

Standing = dict[str, str]
SYNCING = {"state": "syncing"}
_JUST_QUEUED = "_queued_for_notion"


def subject_of(row: Model) -> str:
    """Names the row's cards, and its line of jobs."""
    return f"{row._meta.model_name}:{row.pk}"


def mirror_of(row: Model) -> QuerySet[Mirror]:
    """At most one."""
    return Mirror.objects.filter(**_home_of(row))


def _home_of(row: Model, prefix: str = "") -> dict[str, object]:
    """The only way from a row to a database, which is what keeps the sandbox apart."""
    return {
        f"{prefix}table": row._meta.model_name,
        f"{prefix}sandbox": getattr(row, "sandbox", False),
        f"{prefix}state": Mirror.State.ON,
    }


def changed(by: Origin, row: Model) -> None:
    """Call it in the transaction that wrote the row."""
    if is_set_up() and by.door != Door.NOTION and mirror_of(row).exists():
        outbox.enqueue(SYNC, subject_of(row), label=str(row))
        vars(row)[_JUST_QUEUED] = True  # which spares the reply's card a query


def all_changed(rows: Sequence[Model]) -> None:
    """For many rows of one kind and one environment, in a few queries."""
    if rows and is_set_up() and mirror_of(rows[0]).exists():
        outbox.enqueue_many(SYNC, {subject_of(row): str(row) for row in rows})


def sync_soon(row: Model) -> None:
    outbox.enqueue_once(SYNC, subject_of(row), label=str(row))


def live_keys(row: Model) -> Card:
    """What a card about the row needs in order to go from 同步中 to a link."""
    return {"subject": subject_of(row), "notion": standing_of(row)}


def standing_of(row: Model) -> Standing | None:
    if not is_set_up():
        return None
    if _JUST_QUEUED in vars(row):
        return SYNCING
    jobs = outbox.Job.objects.filter(service=NOTION.name, key=subject_of(row))
    if reasons := dict(jobs.values_list("state", "reason")):
        parked = reasons.pop(outbox.Job.State.PARKED, "")
        return SYNCING if reasons else failed(parked)
    linked_pages = LinkedPage.objects.filter(row_id=row.pk, **_home_of(row, "mirror__"))
    return next(map(synced, linked_pages.only("url", "trashed")), None)


def synced(linked: LinkedPage) -> Standing | None:
    return {"state": "synced", "url": linked.url} if linked.url and not linked.trashed else None


def failed(reason: str) -> Standing:
    return {"state": "failed", "reason": reason}


def show(subject: str, standing: Standing | None) -> None:
    """Changes the cards that still wait. An older one keeps the link that it was given."""
    cards = Message.objects.filter(subject=subject, card__notion__state__in=["syncing", "failed"])
    revise(cards.exclude(card__notion=standing) if standing else cards, notion=standing)
