"""The database, the disk and the file store."""

import logging
import shutil
import threading
import time
from datetime import timedelta

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from accounts.errors import Refusal
from autonomy import memos
from autonomy.watching.vital import Vital
from autonomy.wording import duration, span
from integrations.checkup import Finding, fault, fine, off
from mindspace import facade

DATABASE = Vital("database", "数据库", patience=timedelta(minutes=10))
DISK = Vital("disk", "磁盘")
STORAGE = Vital("storage", "文件存储", patience=timedelta(minutes=10))

SLOW_WRITE = 5  # seconds
PROBE_EVERY = timedelta(minutes=5)
PROBE_AGAIN = timedelta(minutes=1)  # after a failure
PROBE_PATIENCE = timedelta(minutes=3)

logger = logging.getLogger(__name__)

_probing = threading.Lock()


def time_a_write() -> float:
    """With the wait for other writers and for the disk, as a person's write has it."""
    began = time.monotonic()
    memos.remember("round")
    seconds = time.monotonic() - began
    memos.remember("database", write_seconds=seconds)
    return seconds


def observe_database() -> Finding:
    seconds = memos.values_of("database").get("write_seconds")
    if seconds is None:
        return fine("可以读取。")
    if seconds >= SLOW_WRITE:
        return fault(f"写入一次用了 {duration(seconds)}，太慢了。请检查磁盘和数据库的负载。")
    return fine(f"可以读写，写入一次用 {duration(seconds)}。")


def free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free


def observe_disk() -> Finding:
    free = free_bytes()
    room = f"还剩 {filesizeformat(free)}。"
    return fine(room) if free >= settings.LEAST_DISK_BYTES else fault(f"{room}请尽快清理。")


def probe_storage() -> None:
    """Apart from the round, since a store can hang. Then it holds one thread and no more."""
    if not _probing.acquire(blocking=False):
        return
    try:
        last = memos.recall("storage")
        known = last.value if last else {}
        wait = PROBE_AGAIN if known.get("trouble") else PROBE_EVERY
        if not last or known.get("probing") or timezone.now() - last.taken_at >= wait:
            memos.remember("storage", **known | {"probing": True})
            memos.remember("storage", trouble=_trouble_with_storage())
    finally:
        _probing.release()


def _trouble_with_storage() -> str:
    try:
        facade.check()
    except Refusal as refusal:
        return str(refusal)
    except Exception as error:
        logger.exception("The probe of the file store crashed")
        return f"程序出错了（{type(error).__name__}），详情在服务器日志里。"
    return ""


def observe_storage() -> Finding:
    last = memos.recall("storage")
    if last and last.value.get("probing") and timezone.now() - last.taken_at > PROBE_PATIENCE:
        return fault(f"已经 {span(last.taken_at)}没有回应了。")
    if not last or "trouble" not in last.value:
        return off("还没有检查过。")
    if trouble := last.value["trouble"]:
        return fault("读写不了。运行 guanghu doctor 可以看到要检查什么。", trouble)
    return fine(f"{span(last.taken_at)}前试过，可以读写。")
