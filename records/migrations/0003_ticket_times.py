"""Takes from the audit when each ticket was last changed, and when and by whom it was closed."""

from typing import Any

from django.db import migrations
from django.db.models import F

DONE = "已完成"


def from_the_audit(apps: Any, schema_editor: Any) -> None:
    tickets, developers, entries = (
        apps.get_model(name).objects.using(schema_editor.connection.alias)
        for name in ("records.Ticket", "accounts.Developer", "audit.Entry")
    )
    people = dict(developers.values_list("number", "pk"))
    tickets.update(updated_at=F("created_at"))
    tickets.filter(status=DONE).update(closed_at=F("created_at"))
    changes = entries.filter(
        target__startswith="records.ticket:", outcome="done", before__isnull=False
    )
    columns = ("target", "at", "actor", "before__status", "after__status")
    updated, closed = {}, {}
    for target, at, actor, before, after in changes.order_by("id").values_list(*columns).iterator():
        number = int(target.partition(":")[2])
        updated[number] = at
        if after == DONE != before:
            closed[number] = (at, people.get(actor))
    done = set(tickets.filter(status=DONE).values_list("pk", flat=True))
    moment = schema_editor.connection.ops.adapt_datetimefield_value
    with schema_editor.connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE records_ticket SET updated_at = %s WHERE id = %s",
            [(moment(at), number) for number, at in updated.items()],
        )
        cursor.executemany(
            "UPDATE records_ticket SET closed_at = %s, closed_by_id = %s WHERE id = %s",
            [(moment(at), by, number) for number, (at, by) in closed.items() if number in done],
        )


class Migration(migrations.Migration):
    dependencies = [("audit", "0002_append_only"), ("records", "0002_ticket_fields")]
    operations = [migrations.RunPython(from_the_audit, migrations.RunPython.noop)]
