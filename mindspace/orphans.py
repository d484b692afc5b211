"""Keeps the store and the database in step, though no transaction spans both.

A key is listed as loose before its object is written, and unlisted in the transaction that starts
to use it. Deleting runs the other way. So a crash leaves at worst a listed key, and the sweep
never has to guess from the store's contents, which may not all be this database's.
"""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from filelock import BaseFileLock, FileLock, Timeout

from accounts.errors import Unavailable
from audit.self_repair import SelfRepair, record_repair
from audit.transactions import exclusive
from mindspace import storage
from mindspace.models import LooseObject

LONGEST_WRITE = timedelta(hours=1)
DELETED_AT_ONCE = 100  # the sweep takes the rest, so that nobody waits for thousands


def new_key(prefix: str) -> str:
    return storage.checked(f"{prefix}/{secrets.token_hex(12)}")


@contextmanager
def provisional(keys: list[str]) -> Iterator[None]:
    """Objects written under these keys are deleted on the way out, unless `keep` has committed."""
    due = timezone.now() + LONGEST_WRITE
    with exclusive():
        LooseObject.objects.bulk_create(LooseObject(key, due) for key in keys)
    try:
        yield
    finally:
        _try_to_delete(keys)


def keep(keys: list[str]) -> None:
    LooseObject.objects.filter(key__in=keys).delete()


def let_go(keys: Iterable[str]) -> None:
    """Deletes the objects if the open transaction commits."""
    rows = LooseObject.objects.bulk_create(LooseObject(key, timezone.now()) for key in keys)
    first = [row.key for row in rows[:DELETED_AT_ONCE]]
    transaction.on_commit(lambda: _try_to_delete(first), robust=True)


def spared() -> BaseFileLock:
    """While a backup holds this, objects stay for a later sweep: its database may name them."""
    return FileLock(settings.DATA_DIR / "objects.lock")


def _are_spared() -> bool:
    try:
        with spared().acquire(timeout=0.1, poll_interval=0.01):  # others only look, as we do
            return False
    except Timeout:
        return True


def sweep() -> int:
    due = LooseObject.objects.filter(delete_after__lte=timezone.now())
    count = 0
    while deleted := _delete(due[:DELETED_AT_ONCE]):
        count += deleted
    if count:
        summary, left = f"清理了 {count} 个没有用到的存储对象", due.count()
        reason = "上传或删除中途停止，留下了它们。"
        record_repair(
            SelfRepair.SWEEP_FILES, summary, reason=reason, before=count + left, after=left
        )
    return count


def _try_to_delete(keys: list[str]) -> None:
    with suppress(Unavailable):
        _delete(LooseObject.objects.filter(key__in=keys))


def _delete(rows: QuerySet[LooseObject]) -> int:
    keys = [row.key for row in rows]
    if keys and _are_spared():
        return 0
    for key in keys:
        storage.delete(key)
    if keys:
        with exclusive():
            LooseObject.objects.filter(key__in=keys).delete()
    return len(keys)
