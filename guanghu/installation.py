"""Bringing an installation up to date, which each of our commands does first."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import DatabaseError, OperationalError, connection, connections
from django.db.migrations.executor import MigrationExecutor

from accounts.errors import Refusal
from accounts.models import Developer
from accounts.outages import is_disk_full
from audit import chain
from audit.masking import mask
from audit.origin import the_system
from audit.search.indexing import build_if_far_behind
from guanghu import sameness
from guanghu.backup import scratch
from guanghu.demo.backlog import offer_backlog
from guanghu.demo.seed import is_demo, seed
from guanghu.locks import alone, running
from records.agents import add_standing_agents
from records.models import Agent


def migrate(database: str = "default") -> None:
    executor = MigrationExecutor(connections[database])
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):  # far quicker than a no-op run
        call_command("migrate", database=database, verbosity=0, skip_checks=True)


def prepare() -> None:
    with alone("prepare"):
        migrate()
        if not chain.fits_key():
            raise CommandError(
                "审计密钥和这个数据库对不上。同一个数据库的所有进程要用同一个密钥：共用数据文件夹，"
                "或设置相同的 GUANGHU_AUDIT_KEY 和 GUANGHU_SECRET_KEY。"
            )
        build_if_far_behind()
        if not Agent.objects.exists():
            add_standing_agents(the_system())
        if settings.DEMO_PASSWORD and not is_demo():
            if Developer.objects.filter(is_agent=False).exists():
                raise CommandError(
                    "这个数据库里是一个真实的团队，不能用来演示。"
                    "请去掉 --demo，或把 GUANGHU_DATA_DIR 指到别的文件夹。"
                )
            seed(settings.DEMO_PASSWORD)
            offer_backlog()


def require_data() -> None:
    if Developer._meta.db_table not in connection.introspection.table_names():
        raise CommandError(
            f"{settings.DATA_DIR} 里还没有数据。"
            "请到放着 .env 的文件夹里运行，或检查 GUANGHU_DATA_DIR；"
            "演示数据要加上 --demo。第一次用，请先运行 guanghu start。"
        )


def require_redis() -> None:
    if not settings.REDIS_URL:
        raise CommandError(
            "分开运行后台任务需要 GUANGHU_REDIS_URL。没有 Redis 时，guanghu start 已经包含它们了。"
        )
    import redis

    try:
        redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=5).ping()
    except (redis.RedisError, TypeError, ValueError) as error:
        raise CommandError(f"连不上 Redis，请检查 GUANGHU_REDIS_URL（{error}）") from None


def _is_damaged(error: DatabaseError) -> bool:
    name: str = getattr(error.__cause__, "sqlite_errorname", "")
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


@contextmanager
def _kept_open() -> Iterator[None]:
    """SQLite drops its shared index with the last connection, and a full disk bars a new one."""
    with closing(sqlite3.connect(settings.EMBEDDED_DATABASE["NAME"])) as database:
        database.execute("PRAGMA schema_version").fetchall()
        yield


class InstallationCommand(BaseCommand):
    """A command that finds the installation ready, and shows a refusal as its error."""

    requires_system_checks: list[str] = []
    is_service = False  # it keeps running, and may be the installation's first process
    runs_beside_others = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser(
            prog_name, subcommand, epilog="加上 --demo 则用演示数据。", **kwargs
        )

    def prepare(self) -> None:
        may_found = self.is_service or settings.DEMO_PASSWORD or connection.vendor != "sqlite"
        if not may_found:  # it is being run from the wrong folder
            require_data()
        prepare()
        if self.is_service:
            with alone("prepare"):
                sameness.require_same()

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            scratch.clear_leftovers()
            with ExitStack() as held:
                if self.runs_beside_others:
                    held.enter_context(running())
                with connection.wrap_database_errors:
                    self.prepare()
                if self.is_service and connection.vendor == "sqlite":
                    held.enter_context(_kept_open())
                return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from None
        except OperationalError as error:
            cause = (
                "磁盘满了" if is_disk_full(error) else "请检查 GUANGHU_DATABASE_URL 或数据文件夹"
            )
            problem = f"数据库不可用，{cause}（{error}）"
            raise CommandError(mask(problem)) from None
        except DatabaseError as error:
            if not _is_damaged(error):
                raise
            raise CommandError(
                f"数据库文件损坏了（{error}）。请停掉光湖，把 {settings.EMBEDDED_DATABASE['NAME']} "
                "连同它的 -wal、-shm 文件挪到别处留着，再用 guanghu restore 从备份恢复。"
            ) from None
