"""The guarded write: how a person changes anything, whichever door they came through."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import transaction

from accounts import rates
from accounts.actor import Actor
from accounts.errors import Refusal
from accounts.models import Developer
from accounts.refusals import record_refusal
from audit.transactions import exclusive

T = TypeVar("T")


@contextmanager
def guarded_write(
    by: Actor,
    operation: str | None,
    *,
    admit: Callable[[], T],
    allowance: Callable[[Developer], None] | None = rates.require_write_allowance,
    **details: Any,
) -> Iterator[T]:
    """Takes the lock, reads the person afresh, and checks access and then the rate.

    The block is given what `admit` returns.

    A refusal, from those or from the block, takes back what was written, is audited under
    `operation` with `details` (see `record_refusal`), and is raised. With no `operation` the
    caller audits it, as a door must that also refuses before it comes to write.
    """
    with exclusive():
        by.developer.read_afresh()
        try:
            with transaction.atomic():
                admitted = admit()
                if allowance:
                    allowance(by.developer)
                yield admitted
            return
        except Refusal as raised:
            refusal = record_refusal(by, operation, raised, **details) if operation else raised
    raise refusal
