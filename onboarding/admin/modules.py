from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts import modules
from accounts.admin import manager_doing
from accounts.models import Developer, Module
from approvals.backends import PRACTICE_MODULE
from onboarding.admin.forms import ModuleForm
from onboarding.ownership import save_with_owners


def save_as_manager(request: HttpRequest, module: Module, owners: Iterable[Developer]) -> None:
    save_with_owners(manager_doing(request, "save_module", module=module.name), module, owners)


@admin.register(Module)
class ModuleAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = ModuleForm
    fields = ["name", "aliases", "channel", "output", "owners"]
    list_display = ["name", "called", "channel", "owned_by"]
    list_filter = ["channel"]
    search_fields = ["name", "owners__name"]
    show_facets = admin.ShowFacets.NEVER
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Module]:
        every = super().get_queryset(request)
        return every.exclude(name=PRACTICE_MODULE).prefetch_related("owners")

    @admin.display(description="别名")
    def called(self, module: Module) -> str:
        return "、".join(module.aliases)

    @admin.display(description="负责人")
    def owned_by(self, module: Module) -> str:
        return "、".join(owner.name for owner in module.owners.all())

    def save_model(self, request: HttpRequest, obj: Module, form: Any, change: bool) -> None:
        save_as_manager(request, obj, form.cleaned_data["owners"])

    def save_related(self, *args: Any, **options: Any) -> None:
        """The owners were saved with the module, under its audit entry."""

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Its spent previews go with it, although nobody may delete one by itself."""
        listed, counts, _, protected = super().get_deleted_objects(objs, request)
        return listed, counts, set(), protected

    def delete_model(self, request: HttpRequest, obj: Module) -> None:
        modules.remove_module(manager_doing(request, "remove_module", module=obj.name), obj)
