from importlib import import_module

from django.apps import AppConfig


class MindSpaceConfig(AppConfig):
    name = "mindspace"
    verbose_name = "文件"

    def ready(self) -> None:
        import_module("mindspace.sharing")  # connects its receiver
