"""Processes on one database must share its secret key and its folder of files.

The first one notes what it has, and each later one compares. A lone process may change either.
"""

import io
import secrets

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage
from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts.errors import Conflict
from audit.transactions import exclusive
from integrations.models import Snapshot
from mindspace import storage

KEY, FOLDER = "installation:key", "installation:folder"
IF_MEANT = "如果是有意更换的，请停掉所有进程，运行一次 guanghu accept-settings。"


def require_same() -> None:
    if not settings.REDIS_URL:
        return forget()
    key = salted_hmac("installation", "", algorithm="sha256").hexdigest()
    if (_noted(KEY) or _note(KEY, key)) != key:
        raise Conflict(
            "这个进程的 secret.key 和其他进程的不一样，登录和链接会时灵时不灵。"
            f"请共用数据文件夹，或设置相同的 GUANGHU_SECRET_KEY。{IF_MEANT}"
        )
    if isinstance(default_storage, FileSystemStorage) and not settings.MINDSPACE_URL:
        _require_same_folder(str(default_storage.location))
    return None


def _require_same_folder(location: str) -> None:
    if not (mark := _noted(FOLDER)):
        mark = f"installations/{secrets.token_hex(12)}"
        storage.put(mark, io.BytesIO(b"This folder holds a Guanghu installation's files.\n"))
        _note(FOLDER, mark)
    if storage.stat(mark) is None:
        raise Conflict(
            f"{location} 不是其他进程存文件的那个文件夹。"
            f"请共用数据文件夹，或把 GUANGHU_STORAGE_URL 指到同一处。{IF_MEANT}"
        )


def forget() -> None:
    if (noted := Snapshot.objects.filter(name__in=[KEY, FOLDER])).exists():
        with exclusive():
            noted.delete()


def _noted(name: str) -> str | None:
    return Snapshot.objects.filter(name=name).values_list("value", flat=True).first()


@exclusive()
def _note(name: str, value: str) -> str:
    Snapshot.objects.create(name=name, value=value, taken_at=timezone.now())
    return value
