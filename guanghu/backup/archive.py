"""The backup file: a gzipped tar of the database, keys, stored files and site repository."""

import gzip
import shutil
import sqlite3
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage
from tqdm import tqdm

from accounts.errors import Invalid
from guanghu.backup.scratch import folder_in
from mindspace import orphans

DATABASE = "guanghu.sqlite3"
FILES = "files"
SITE = "site"
KEYS = {"secret.key": "SECRET_KEY", "audit.key": "AUDIT_KEY", "demo-password": "DEMO_PASSWORD"}


def copy_database(source: Path, target: Path) -> None:
    """One consistent state of it, even while others write."""
    with (
        closing(sqlite3.connect(source)) as old,
        closing(sqlite3.connect(target)) as new,
        tqdm(desc="复制数据库", unit="页", disable=None, leave=False) as bar,
    ):
        # An open read holds one state. Without it, every write would start the copy afresh.
        old.execute("BEGIN")
        (bar.total,) = old.execute("PRAGMA page_count").fetchone()
        old.backup(new, pages=4096, progress=lambda _, left, of: bar.update(of - left - bar.n))


def write(target: Path) -> None:
    """The file appears only once it is whole, and only its owner may read it."""
    scratch = folder_in(target.parent)
    with orphans.spared():
        staged = Path(scratch, "staged")
        staged.mkdir()
        # The database first: every file that it names is then there to be copied.
        copy_database(settings.EMBEDDED_DATABASE["NAME"], staged / DATABASE)
        for name, setting in KEYS.items():
            if value := getattr(settings, setting):
                (staged / name).write_text(value)
        folders = {"": staged, SITE: settings.DATA_DIR / SITE}
        if isinstance(default_storage, FileSystemStorage):
            folders[FILES] = Path(default_storage.location)

        packed = Path(scratch, "packed")
        packed.touch(mode=0o600)
        size = sum(_size(path) for path, _ in _contents(folders))
        with (
            gzip.open(packed, "wb", compresslevel=1) as stream,
            _progress("备份", stream, "write", size) as counted,
            tarfile.open(fileobj=counted, mode="w") as archive,
        ):
            for path, name in _contents(folders):
                with suppress(FileNotFoundError):  # a draft, or one of git's own files
                    archive.add(path, name, recursive=False)
                archive.members.clear()  # type: ignore[attr-defined]  # keeps memory flat
        packed.replace(target)
    shutil.rmtree(scratch)


def _contents(folders: dict[str, Path]) -> Iterator[tuple[Path, str]]:
    for name, folder in folders.items():
        for path in folder.rglob("*"):
            yield path, str(name / path.relative_to(folder))


def _progress(label: str, stream: Any, method: Any, size: int) -> AbstractContextManager[Any]:
    return tqdm.wrapattr(stream, method, size, desc=label, disable=None, leave=False)


def _size(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.lstat().st_size
    return 0


def unpack(source: Path, folder: Path) -> None:
    try:
        with (
            source.open("rb") as raw,
            _progress("解包", raw, "read", source.stat().st_size) as counted,
            gzip.open(counted) as stream,
        ):
            with tarfile.open(fileobj=stream, mode="r|") as archive:
                archive.extractall(folder, filter=_within_the_folder)
            while stream.read(1 << 20):  # gzip checks its sum only at the very end
                pass
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise Invalid(f"{source} 不是完整的光湖备份（{error}），什么都没有改。") from None
    if not (folder / DATABASE).is_file():
        raise Invalid(f"{source} 里没有光湖的数据库，什么都没有改。")


def _within_the_folder(member: tarfile.TarInfo, folder: str) -> tarfile.TarInfo | None:
    # A site's work tree may hold a link that leads out. Git still has it.
    with suppress(tarfile.AbsoluteLinkError, tarfile.LinkOutsideDestinationError):
        return tarfile.data_filter(member, folder)
    return None
