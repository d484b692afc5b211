"""Writing to the audit."""

import json
from collections.abc import Iterable
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from audit import chain
from audit.masking import mask, mask_within
from audit.models import Entry, Outcome
from audit.origin import Origin
from audit.transactions import exclusive

Image = dict[str, Any]


def record(
    by: Origin,
    operation: str,
    summary: str,
    *,
    row: models.Model | None = None,
    before: Image | None = None,
    after: Image | None = None,
    arguments: dict[str, Any] | None = None,
    outcome: Outcome = Outcome.DONE,
) -> Entry:
    """Adds one entry, in the caller's transaction. `summary` is a short sentence in Chinese."""
    target = target_of(row) if row else ""
    if target and target == by.undoing:
        operation = by.operation
    asked_for = operation == by.operation and by.request_entry is None
    entry = Entry(
        at=timezone.now(),
        actor=by.number,
        actor_name=by.name,
        door=by.door,
        environment=by.environment,
        sentence=mask(by.sentence),
        operation=operation,
        arguments=storable(by.arguments if asked_for else arguments or {}),
        outcome=outcome,
        summary=mask(summary),
        target=target,
        before=storable(before),
        after=storable(after),
        counted=asked_for and by.counted and outcome == Outcome.DONE,
    )
    with exclusive():
        chain.append(entry)
    by.entries.append(entry)
    return entry


def record_request(by: Origin, summary: str) -> Entry:
    """The entry for what was asked, added now if the work has left none of that name."""
    return by.request_entry or record(by, by.operation, summary)


def image(row: models.Model, fields: Iterable[str]) -> Image:
    """A row's values, for `before` and `after`."""
    return {field: getattr(row, field) for field in fields}


def target_of(row: models.Model) -> str:
    return f"{row._meta.label_lower}:{row.pk}"


def storable(value: Any) -> Any:
    """A value as the audit holds it: plain JSON with no secrets."""
    text = json.dumps(value, cls=DjangoJSONEncoder)
    return mask_within(json.loads(text, parse_float=_lasting_float, parse_constant=str))


def _lasting_float(text: str) -> float | str:
    """PostgreSQL would hand these back spelled otherwise, which would break the entry's seal."""
    return text if "e" in text or text == "-0.0" else float(text)
