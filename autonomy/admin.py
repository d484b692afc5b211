from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path

from accounts.admin import manager_doing
from audit.admin import ReadOnlyAdmin
from autonomy.learning import misses, wordings
from autonomy.models import Wording

COLUMNS = ("sentence", "meaning", "writes", "speaker", "reach", "learned_at")


@admin.register(Wording)
class WordingAdmin(ReadOnlyAdmin):
    list_display = fields = COLUMNS
    list_filter = ["reach", "writes"]
    list_select_related = ["speaker"]
    search_fields = ["sentence", "meaning"]
    actions = ["accept_for_speaker", "accept_for_everyone", "forget"]

    @admin.action(description="采纳：只对本人生效")
    def accept_for_speaker(self, request: HttpRequest, chosen: QuerySet[Wording]) -> None:
        self._accept(request, chosen, Wording.Reach.SPEAKER)

    @admin.action(description="采纳：对所有人生效")
    def accept_for_everyone(self, request: HttpRequest, chosen: QuerySet[Wording]) -> None:
        self._accept(request, chosen, Wording.Reach.EVERYONE)

    def _accept(
        self, request: HttpRequest, chosen: QuerySet[Wording], reach: Wording.Reach
    ) -> None:
        for wording in chosen:
            wordings.accept(manager_doing(request, "accept_wording"), wording, reach)
        self.message_user(request, f"{len(chosen)} 条说法现在{reach.label}。")

    @admin.action(description="删掉所选的说法")
    def forget(self, request: HttpRequest, chosen: QuerySet[Wording]) -> None:
        for wording in chosen:
            wordings.forget(manager_doing(request, "forget_wording"), wording)
        self.message_user(request, f"删掉了 {len(chosen)} 条说法。")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.not_understood)
        return [path("misses/", view, name="autonomy_wording_misses"), *super().get_urls()]

    def not_understood(self, request: HttpRequest) -> HttpResponse:
        context = self.admin_site.each_context(request) | {
            "title": "最常没听懂的话",
            "opts": self.opts,
            "days": misses.DAYS,
            "misses": misses.commonest(),
        }
        return render(request, "admin/autonomy/wording/misses.html", context)
