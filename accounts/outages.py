"""Why the database does not answer, in words for whoever was waiting."""

import shutil

from django.conf import settings

from audit.transactions import Busy

FULL_BELOW = 1 << 20  # bytes


def is_disk_full(error: BaseException) -> bool:
    if getattr(error.__cause__, "sqlstate", "") == "53100":  # PostgreSQL's disk_full
        return True
    # SQLite reports it under several codes, so the disk itself is asked.
    return shutil.disk_usage(settings.DATA_DIR).free < FULL_BELOW


def database_trouble(error: BaseException) -> str:
    if isinstance(error, Busy):
        return str(error)
    if is_disk_full(error):
        return "服务器的磁盘满了，现在什么都存不进去。请告诉管理者，腾出空间就会恢复。"
    return "数据库暂时不可用，请稍后再试。"
