"""Why the database does not answer, in words for whoever was waiting."""

import shutil

from django.conf import settings

FULL_BELOW = 1 << 20  # bytes


def database_trouble(error: BaseException | None) -> str:
    # SQLite reports a full disk under several codes, so the disk itself is asked.
    is_full = shutil.disk_usage(settings.DATA_DIR).free < FULL_BELOW
    if is_full or getattr(error and error.__cause__, "sqlstate", "") == "53100":  # disk_full
        return "服务器的磁盘满了，现在什么都存不进去。请告诉管理者，腾出空间就会恢复。"
    return "数据库暂时不可用，请稍后再试。"
