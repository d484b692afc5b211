from typing import Any

from guanghu.celery import app
from guanghu.installation import InstallationCommand, require_redis


class Command(InstallationCommand):
    help = "运行后台任务。需要 Redis；可以同时运行多个。"
    is_service = True

    def prepare(self) -> None:
        require_redis()
        super().prepare()

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write("后台任务已启动。")
        self.stdout.flush()
        app.Worker(quiet=True).start()
