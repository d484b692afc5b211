"""Putting a refusal on record, whichever door it was given at."""

import json
from typing import Any

from accounts import rates
from accounts.actor import Actor
from accounts.errors import Limited, Refusal
from audit.trail import record
from audit.transactions import exclusive

LARGEST_ARGUMENTS = 50_000  # characters; larger ones are left out


def record_refusal(
    by: Actor,
    operation: str,
    refusal: Refusal,
    *,
    about: str = "",
    arguments: dict[str, Any] | None = None,
) -> Refusal:
    """Gives the refusal to answer with: another one, and no entry, if there have been too many.

    Call it once what the attempt wrote has been rolled back. `about` opens the entry's summary.
    """
    by.entries.clear()
    if refusal.is_question:
        return refusal
    if len(json.dumps(by.arguments, ensure_ascii=False)) > LARGEST_ARGUMENTS:
        by.arguments = {}
    try:
        with exclusive():
            rates.require_refusal_allowance(by.developer)
            record(by, operation, f"{about}{refusal}", arguments=arguments, outcome=refusal.outcome)
    except Limited as flood:
        return flood
    return refusal
