"""Bytes under keys, in a folder or a bucket. A store's failures all come out as `Unavailable`."""

import errno
import logging
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import storages

from accounts.errors import Invalid, Unavailable
from accounts.names import quoted

CHUNK = 256 * 1024
UNAVAILABLE = "文件服务暂时不可用，请稍后再试。"
FULL = "文件服务暂时不可用：服务器的磁盘满了，文件没有保存。请告诉管理者。"
MISSING = "文件服务暂时不可用：存储里找不到这个文件的内容。请告诉管理者。"
_ADVICE = {
    "PublicEndpointForbidden": (
        "阿里云不让这个账号用默认的公网域名。管理者可以把 endpoint 换成内网地址，"
        "或者给存储桶绑定自定义域名，填作 endpoint，再加上 addressing=domain。"
    )
}

logger = logging.getLogger(__name__)


def checked(key: str) -> str:
    if ".." in key or re.search(r"^[A-Za-z]:|[\\\0]", key) or {"", "."} & set(key.split("/")):
        raise Invalid(f"存储键{quoted(key)}无效：必须是相对路径，不能含有 ..。")
    return key


def explain(error: OSError) -> Unavailable:
    logger.warning("Storage failed: %r", error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return Unavailable(FULL)
    return Unavailable(MISSING if isinstance(error, FileNotFoundError) else UNAVAILABLE)


@contextmanager
def _store() -> Iterator[Any]:
    store: Any = storages["default"]
    try:
        yield store
    except OSError as error:
        raise explain(error) from error
    except store.errors as error:
        raise _refusal(error) from error


def _refusal(error: Exception) -> Unavailable:
    """A bucket's own code for it, if it gave one, is what its manual explains."""
    general = explain(OSError(error))
    code = (getattr(error, "response", None) or {}).get("Error", {}).get("Code")
    return (
        Unavailable(f"{UNAVAILABLE}（存储回答了 {code}）{_ADVICE.get(code, '')}")
        if code
        else general
    )


def put(key: str, content: IO[bytes]) -> None:
    with _store() as store:
        store.save(checked(key), content if isinstance(content, File) else File(content))


def stream(key: str, part: range | None = None) -> Generator[bytes]:
    """The whole object, or the bytes of `part`, which must not be empty."""
    with _store() as store:
        yield from store.chunks(checked(key), CHUNK, part)


def get(key: str) -> bytes:
    return b"".join(stream(key))


def stat(key: str) -> int | None:
    """The object's size, or None if there is none."""
    with _store() as store:
        try:
            return int(store.size(checked(key)))
        except FileNotFoundError:
            return None


def copy(source: str, target: str) -> None:
    with _store() as store:
        store.copy(checked(source), checked(target))


def delete(key: str) -> None:
    with _store() as store:
        store.delete(checked(key))


def keys_under(prefix: str) -> Iterator[str]:
    with _store() as store:
        try:
            folders, names = store.listdir(checked(prefix))
        except FileNotFoundError:
            return
    yield from (f"{prefix}/{name}" for name in sorted(names))
    for folder in sorted(folders):
        yield from keys_under(f"{prefix}/{folder}")


def absent(keys: Iterable[str], under: str) -> set[str]:
    """Those that name no object. One listing spares a request for each."""
    unlisted = set(keys)
    if unlisted:
        unlisted.difference_update(keys_under(under))
    return {key for key in unlisted if stat(key) is None}
