import sqlite3
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import connection

from guanghu.backup import archive, scratch
from guanghu.installation import InstallationCommand, require_data


class Command(InstallationCommand):
    help = "把数据库、密钥、文件和站点仓库存成一个文件。光湖运行时也可以备份。"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="比如 guanghu.tar.gz")
        parser.add_argument("--replace", action="store_true", help="覆盖同名的文件")

    def prepare(self) -> None:
        """Nothing is migrated: a backup made just before an upgrade is of the old release."""

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> str:
        if connection.vendor != "sqlite":
            raise CommandError("PostgreSQL 请用 pg_dump 备份，并保存好 audit.key 和 secret.key。")
        require_data()
        try:
            with scratch.one_at_a_time():
                if file.exists() and not replace:
                    raise CommandError(
                        f"{file} 已经存在了。请换一个名字，或加上 --replace 覆盖它。"
                    )
                archive.write(file.absolute())
        except (OSError, sqlite3.Error) as error:
            raise CommandError(f"无法写入 {file}（{error}）。") from None
        return f"已备份到 {file}。里面有密钥，请妥善保管。"
