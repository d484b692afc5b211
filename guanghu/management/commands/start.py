from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from accounts.links import issue_link
from accounts.models import Developer, Link
from audit.models import Door
from audit.origin import the_system
from autonomy.outage_watch import watching_for_outages
from guanghu.demo.team import MANAGER
from guanghu.installation import InstallationCommand, require_redis
from guanghu.locks import alone
from guanghu.server import background_work, serve
from intents.doors.messengers.intake import listening

EVERY_ADDRESS = ("0.0.0.0", "::")
# Without Redis a second server would not hear the first one's live pushes.
ALREADY_RUNNING = "光湖已经在运行了。要同时运行多个进程，请设置 GUANGHU_REDIS_URL。"


class Command(InstallationCommand):
    help = "迁移数据库，然后运行网站；没有设置 Redis 时，后台任务和定时任务也在这个进程里。"
    is_service = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        with ExitStack() as held:
            if settings.REDIS_URL:
                require_redis()
            else:
                held.enter_context(alone("server", otherwise=ALREADY_RUNNING))
                held.enter_context(background_work())
                held.enter_context(listening())
            held.enter_context(watching_for_outages())
            if not serve(host, port, lambda chosen: self.greet(host, chosen)):
                raise CommandError(f"无法监听 {host}:{port}。请用 --host 或 --port 换一个地址。")

    def greet(self, host: str, port: int) -> None:
        if not settings.CHOSEN_URL:
            name = "localhost" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
            settings.PUBLIC_URL = f"http://{name}:{port}"
            settings.ADDRESS_FILE.write_text(settings.PUBLIC_URL)
            settings.ALLOWED_HOSTS.append("*" if host in EVERY_ADDRESS else name)
        lines = [f"光湖已启动：{settings.PUBLIC_URL}", f"数据文件夹：{settings.DATA_DIR}"]
        if settings.REDIS_URL:
            lines.append("这个进程只运行网站，请另外启动 guanghu worker 和 guanghu beat。")
        if settings.DEMO_PASSWORD:
            lines.append(f"演示团队的密码：{settings.DEMO_PASSWORD}")
            lines.append(f"用 {MANAGER[0]} 登录是管理者{MANAGER[1]}，用 DEV-005 登录是新人小草莓。")
        elif not Developer.objects.managers().exists():
            link = issue_link(the_system(Door.COMMAND), Link.Purpose.FIRST_MANAGER)
            lines.append(f"打开这个一次性链接，创建第一位管理者：{link}")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
