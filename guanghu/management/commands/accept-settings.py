from typing import Any

from guanghu import sameness
from guanghu.installation import InstallationCommand


class Command(InstallationCommand):
    help = "多进程运行时，有意换了 secret.key 或存文件的文件夹之后运行一次。"

    def handle(self, *args: Any, **options: Any) -> str:
        sameness.forget()
        return "好了。下一个启动的进程的密钥和文件夹，就是以后的标准。"
