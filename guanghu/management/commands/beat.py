from typing import Any

from guanghu.celery import app
from guanghu.installation import InstallationCommand, require_redis
from guanghu.locks import alone
from intents.doors.messengers.intake import listening


class Command(InstallationCommand):
    help = "按时发出定时任务，并接收飞书和钉钉的消息。需要 Redis；只运行一个。"
    is_service = True

    def prepare(self) -> None:
        require_redis()
        super().prepare()

    def handle(self, *args: Any, **options: Any) -> None:
        with alone("beat", otherwise="已经有一个 guanghu beat 在运行了，只需要一个。"), listening():
            self.stdout.write("定时任务已启动。")
            self.stdout.flush()
            app.Beat(quiet=True).run()
