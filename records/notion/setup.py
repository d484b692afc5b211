"""Creating the databases and importing their rows, while somebody waits at the command line."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from django.utils import timezone

from accounts.errors import Limited, Unavailable
from audit.origin import Origin
from audit.transactions import exclusive
from integrations.notion import client
from integrations.notion.properties import Json
from integrations.notion.sources import Source, read_on, source_at
from integrations.outbox import NotSent
from records.models import SANDBOX_TAG
from records.notion import mirrors, sync
from records.notion.intake import Intake
from records.notion.models import Mirror
from records.notion.polling import reconcile_soon
from records.notion.tables import TABLES, Table

T = TypeVar("T")

WAITS = (1, 2, 4, 8)  # seconds


def patiently(step: Callable[[], T]) -> T:
    """Outlasts a hiccup, as the outbox would. The step must look before it writes."""
    waits = list(WAITS)
    while True:
        try:
            return step()
        except Limited as limit:
            time.sleep(limit.retry_after)
        except Unavailable as failure:
            if not waits:
                raise
            wait = waits.pop(0)
            time.sleep(wait if isinstance(failure, NotSent) else sync.SETTLING.total_seconds())


def purposes() -> Iterator[tuple[Table, bool]]:
    """Each table, and whether for the sandbox."""
    yield from ((table, False) for table in TABLES.values())
    yield from ((table, True) for table in TABLES.values() if table.holds_records)


def database_under(page_id: str, table: Table, sandbox: bool) -> Source:
    """Creates it, unless an earlier attempt has."""
    title = f"{SANDBOX_TAG} " * sandbox + f"光湖 · {table.label}"

    def find_or_create() -> str:
        for block in client.children(page_id):
            if block["type"] == "child_database" and block["child_database"]["title"] == title:
                return str(block["id"])
        return str(client.create_database(page_id, title, _columns_of(table))["id"])

    return patiently(partial(source_at, patiently(find_or_create)))


def _columns_of(table: Table) -> Json:
    return {field.label: field.schema for field in table.fields}


def adopt(by: Origin, mirror: Mirror, on_read: Callable[[int], object]) -> Intake:
    """Imports the rows, a request's worth at a time, and starts the mirror. Safe to run again."""
    began = timezone.now()
    patiently(partial(mirrors.refresh, mirror))
    patiently(client.our_user_id)
    intake = Intake(mirror)
    position: Json | None = {}
    while position is not None:
        pages, position = patiently(partial(read_on, mirror.source_id, position))
        intake.take(pages)
        on_read(len(pages))
    with exclusive():
        if mirror.state != Mirror.State.ON:
            mirror.polled_at = began
            mirror.save(update_fields=["polled_at"])
            mirrors.switch(by, mirror, on=True)
        reconcile_soon(mirror)  # which sends the rows that were here before
    return intake
