from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from guanghu.installation import InstallationCommand
from guanghu.server import serve


class Command(InstallationCommand):
    help = "把文件服务 MindSpace 作为单独的进程运行。光湖那边把 GUANGHU_MINDSPACE_URL 指到它。"
    is_service = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8001)

    def prepare(self) -> None:
        # Both processes may read one .env file, in which the address is this process's own.
        settings.MINDSPACE_URL, settings.MINDSPACE_ALONE = "", True
        super().prepare()

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        # Requests bear the app's name or ours. No link is ever made from either.
        settings.ALLOWED_HOSTS = ["*"]

        if not serve(host, port, lambda chosen: self.greet(host, chosen)):
            raise CommandError(f"无法监听 {host}:{port}。请用 --host 或 --port 换一个地址。")

    def greet(self, host: str, port: int) -> None:
        self.stdout.write(f"文件服务已启动：http://{host}:{port}")
        self.stdout.flush()
