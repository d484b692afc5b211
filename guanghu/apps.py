import pkgutil
from importlib import import_module

from django.apps import AppConfig, apps
from django.utils.module_loading import module_has_submodule


class GuanghuConfig(AppConfig):
    name = "guanghu"

    def ready(self) -> None:
        import_module("guanghu.celery")
        load_declarations("operations")
        load_declarations("tasks")  # whoever enqueues must know the handlers, not only the workers


def load_declarations(name: str) -> None:
    """Fills a registry, by importing every app's module of this name or all in its package."""
    for app in apps.get_app_configs():
        if module_has_submodule(app.module, name):
            found = import_module(f"{app.name}.{name}")
            for module in pkgutil.iter_modules(getattr(found, "__path__", [])):
                import_module(f"{found.__name__}.{module.name}")
