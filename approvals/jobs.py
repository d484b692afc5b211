"""What the pipeline's jobs on the outbox have in common."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

from accounts.errors import Limited
from approvals.models import Release
from integrations import outbox
from integrations.child import in_child

T = TypeVar("T")

RELEASES = outbox.Service("releases", "发布", slots=3)

WARN_AFTER = timedelta(minutes=10)
OVERDUE_AFTER = timedelta(minutes=15)
BATCH = 250  # rows: other writers wait for one batch at most


@contextmanager
def waiting_out_limits() -> Iterator[None]:
    """One back end's rate limit holds up its own jobs, not every release."""
    try:
        yield
    except Limited as limit:
        raise outbox.Later(limit.retry_after) from None


def drop_parked(job: outbox.Job) -> None:
    """The release's own timeline says what happened, and a retry could add nothing."""
    outbox.cancel(RELEASES, job.key, parked_only=True)


def heavy(function: Callable[..., T], *arguments: Any, what: str) -> T:
    """Work that reads a whole module. Parsing one large bundle can take hundreds of MiB."""
    return in_child(function, *arguments, what=what, seconds=300, mib=1024)


def in_batches(rows: Sequence[T]) -> Iterator[Sequence[T]]:
    return (rows[start : start + BATCH] for start in range(0, len(rows), BATCH))


def ask_for_review(release: Release) -> None:
    payload = {"release": release.pk}
    outbox.enqueue("releases.review", f"review:{release.pk}", payload, label=f"天眼审核 {release}")
