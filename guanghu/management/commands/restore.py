import sqlite3
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser, call_command
from django.db import OperationalError, connection
from django.utils.timezone import localtime

from accounts.models import Developer
from audit.models import Door, Entry
from audit.origin import the_system
from audit.trail import record
from guanghu import sameness
from guanghu.backup import archive, scratch
from guanghu.backup.restore import restore
from guanghu.installation import InstallationCommand, migrate
from guanghu.locks import nobody_running


class Command(InstallationCommand):
    help = "从备份恢复。设置了 GUANGHU_DATABASE_URL 时，就把备份迁入那个空的 PostgreSQL 数据库。"
    runs_beside_others = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="先备份现有的数据，再替换它")

    def prepare(self) -> None:
        migrate()

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        has_team = Developer.objects.filter(is_agent=False).exists()
        if connection.vendor == "postgresql" and Entry.objects.exists():
            raise CommandError("这个 PostgreSQL 数据库已经用过了。请恢复到一个新建的空数据库。")
        if has_team and not replace:
            raise CommandError(
                "这里已经有一个团队了。请换一个 GUANGHU_DATA_DIR，或加上 --replace。"
            )
        with nobody_running("光湖还在运行，请先停止它的所有进程。"), scratch.one_at_a_time():
            try:
                archive.unpack(file, unpacked := scratch.folder_in(settings.DATA_DIR))
                if has_team:
                    kept = settings.DATA_DIR / f"replaced-{localtime():%Y%m%d-%H%M%S}.tar.gz"
                    archive.write(kept)
                    self.stdout.write(f"原来的数据存在 {kept}。")
                restore(unpacked)
            except (OSError, sqlite3.Error, OperationalError) as error:
                raise CommandError(f"没有恢复成功（{error}），原来的数据没有动。") from None
            sameness.forget()
            record(the_system(Door.COMMAND), "restore", f"从备份 {file.name} 恢复了数据")
        self.stdout.write("已恢复。")
        call_command("audit", "verify")
