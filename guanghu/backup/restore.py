"""Putting a backup into this installation's database and file store, whichever they are."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection, connections
from django.db.migrations.loader import MigrationLoader

from accounts.errors import Conflict
from guanghu.backup import archive
from guanghu.backup.postgres import copy_rows
from guanghu.installation import migrate
from mindspace import storage

BACKUP = "backup"


def restore(unpacked: Path) -> None:
    """All or nothing. The database's one commit decides; what follows it needs no room."""
    if settings.CHOSEN_AUDIT_KEY not in (None, (unpacked / "audit.key").read_text()):
        raise Conflict("GUANGHU_AUDIT_KEY 和备份里的 audit.key 不一样。什么都没有改。")
    with _opened(unpacked / archive.DATABASE), ExitStack() as undo:
        _add_files(unpacked / archive.FILES, undo)
        if connection.vendor == "postgresql":
            copy_rows(BACKUP)
        else:
            archive.copy_database(unpacked / archive.DATABASE, settings.EMBEDDED_DATABASE["NAME"])
        undo.pop_all()
        _restore_keys(unpacked)
    if (unpacked / archive.SITE).is_dir():
        shutil.rmtree(settings.DATA_DIR / archive.SITE, ignore_errors=True)
        (unpacked / archive.SITE).rename(settings.DATA_DIR / archive.SITE)


@contextmanager
def _opened(database: Path) -> Iterator[None]:
    """The backup's database as a second connection, migrated to this release."""
    embedded = {"default": settings.EMBEDDED_DATABASE | {"NAME": database}}
    connections.settings[BACKUP] = connections.configure_settings(embedded)["default"]
    try:
        loader = MigrationLoader(connections[BACKUP])
        if set(loader.applied_migrations) - set(loader.disk_migrations):
            raise Conflict("这份备份来自更新的版本，请先升级光湖。什么都没有改。")
        migrate(BACKUP)
        yield
    finally:
        connections[BACKUP].close()


def _restore_keys(unpacked: Path) -> None:
    for name, setting in archive.KEYS.items():
        if (key := unpacked / name).exists():
            setattr(settings, setting, key.read_text())
            key.chmod(0o600)
            key.replace(settings.DATA_DIR / name)


def _add_files(folder: Path, undo: ExitStack) -> None:
    """A key always names the same bytes, so an object that is there whole is left alone."""
    for path in filter(Path.is_file, folder.rglob("*")):
        key = path.relative_to(folder).as_posix()
        if storage.stat(key) != path.stat().st_size:
            storage.delete(key)
            undo.callback(storage.delete, key)
            with path.open("rb") as content:
                storage.put(key, content)
