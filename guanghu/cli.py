"""The `guanghu` command: Django's own, with our help and `--demo` understood everywhere."""

import gc
import os
import sys
from importlib import import_module
from importlib.metadata import version

from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, ManagementUtility, get_commands, load_command_class

from guanghu.env_file import misspelt

# Django's habits that would go round the audit, or run half of the product.
INSTEAD = {
    "changepassword": "请用 guanghu login-link 编号 --invite，它会打印一个设置新密码的链接。",
    "createsuperuser": "请运行 guanghu start，它会打印创建第一位管理者的链接。",
    "flush": "光湖不清空数据。想从头开始，请把 GUANGHU_DATA_DIR 指到一个新的文件夹。",
    "runserver": "请用 guanghu start。",
}


class Utility(ManagementUtility):
    def fetch_command(self, subcommand: str) -> BaseCommand:
        command = super().fetch_command(subcommand)
        gc.freeze()  # what has been loaded stays, and no collection need walk it
        gc.enable()
        return command

    def main_help_text(self, commands_only: bool = False) -> str:
        if commands_only:
            return super().main_help_text(commands_only)
        ours = sorted(name for name, app in get_commands().items() if app == "guanghu")
        lines = [f"  {name:21}{load_command_class('guanghu', name).help}" for name in ours]
        return "\n".join(
            [
                "用法：guanghu 命令 [--demo]。第一次用，请运行 guanghu start。\n",
                *lines,
                "\n参数见 guanghu help 命令。Django 自带的命令见 guanghu help --commands。",
            ]
        )


def main() -> None:
    gc.disable()  # until the command has loaded, or a fifth of start-up is spent collecting
    # Which installation is meant has to be known before the settings load.
    if "--demo" in sys.argv:
        os.environ["GUANGHU_DEMO"] = "1"
    words = [word for word in sys.argv[1:] if word != "--demo"]
    if words in (["--version"], ["version"]):
        sys.stdout.write(f"{version('guanghu')}\n")
        return
    if words and words[0] in INSTEAD:
        sys.exit(INSTEAD[words[0]])
    try:
        _load_settings()
    except (ImproperlyConfigured, OSError) as problem:
        sys.exit(f"无法启动：{problem}")
    Utility(["guanghu", *words]).execute()


def _load_settings() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "guanghu.settings"
    read = import_module("guanghu.settings.environment")  # and with it the whole package
    if mistakes := list(misspelt(read.NAMES_IN_FILE, read.known_names(), read.PREFIX)):
        raise ImproperlyConfigured(f"{read.ENV_FILE} 写错了：{'；'.join(mistakes)}")
