from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.views.main import PAGE_VAR, SEARCH_VAR, ChangeList
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.http import content_disposition_header
from django.utils.text import Truncator
from django.utils.timezone import localdate

from audit.export import COLUMNS, csv_of
from audit.filters import ActorFilter, OperationFilter, PeriodFilter
from audit.models import Entry
from audit.paging import Pages, pages_of, rows_needed
from audit.search import matching, newest_matching


class PagedList(ChangeList):
    paginator: Pages

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        if not self.multi_page:  # Django would search a second time
            self.result_list = self.paginator.page(1).object_list
        if self.paginator.has_more:  # this hides the total beside the search box
            self.full_result_count = self.result_count


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    list_max_show_all = 0

    def get_changelist(self, request: HttpRequest, **options: Any) -> type[ChangeList]:
        return PagedList

    def get_paginator(
        self, request: HttpRequest, queryset: QuerySet[Any], per_page: int, *_: Any, **__: Any
    ) -> Pages:
        if self.get_actions(request):  # 全选 must say how many it takes
            return Pages(queryset, per_page)
        asked = request.GET
        return pages_of(queryset, per_page, asked.get(PAGE_VAR), bool(asked.get(SEARCH_VAR)))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class IndexedAdmin(ReadOnlyAdmin):
    """Searches the text index. `search_fields` only makes the box appear."""

    search_fields = ["pk"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        return queryset.filter(matching(self.model, search_term[:200])), False


@admin.register(Entry)
class EntryAdmin(IndexedAdmin):
    list_display = ["id", "what", "actor_name", "outcome", "environment", "door", "at"]
    list_display_links = ["id", "what"]
    list_filter = [PeriodFilter, "outcome", "environment", "door", ActorFilter, OperationFilter]
    search_help_text = "搜说明、原话、名字或成员编号"
    sortable_by = []
    fields = [*COLUMNS, "seal"]

    @admin.display(description="说明")
    def what(self, entry: Entry) -> str:
        return Truncator(entry.summary[:200]).chars(60)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Entry], search_term: str
    ) -> tuple[QuerySet[Entry], bool]:
        """The list looks only as far back as its page needs. An export takes every match."""
        if request.path.endswith("/export/"):
            return super().get_search_results(request, queryset, search_term)
        enough = rows_needed(self.list_per_page, request.GET.get(PAGE_VAR))
        return newest_matching(queryset, search_term[:200], enough), False

    def get_urls(self) -> list[URLPattern]:
        export = self.admin_site.admin_view(self.export)
        return [path("export/", export, name="audit_entry_export"), *super().get_urls()]

    def export(self, request: HttpRequest) -> HttpResponseBase:
        """Whatever the list shows under the same filters, all its pages."""
        try:
            entries = self.get_changelist_instance(request).queryset
        except IncorrectLookupParameters:
            self.message_user(request, "筛选条件不对，没有导出。请重新筛选。", "error")
            return redirect("admin:audit_entry_changelist")
        disposition = content_disposition_header(True, f"光湖审计 {localdate()}.csv")
        return StreamingHttpResponse(
            csv_of(entries),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": disposition},
        )
