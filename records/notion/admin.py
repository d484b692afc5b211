"""Where a manager corrects a mapping, and deals with pages that went missing in Notion."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from accounts.admin import as_form_error, manager_doing
from audit.admin import ReadOnlyAdmin
from audit.trail import record
from records.notion import mirrors
from records.notion.changes import sync_soon
from records.notion.layout import Layout, fits
from records.notion.models import LinkedPage, Mirror
from records.notion.polling import reconcile_soon
from records.notion.tables import KEY, TABLES


def _choosers(mirror: Mirror) -> tuple[dict[str, forms.Field], dict[str, tuple[str, str]]]:
    """A chooser for each field's column and each option's meaning, and which option is which."""
    layout = Layout(mirror)
    choosers: dict[str, forms.Field] = {}
    options = {}
    for field in layout.table.fields:
        if field is KEY or field.type == "title":
            continue
        slot = layout.slots.get(field.name)
        fitting = [
            (column.id, f"{column.name}（{column.type}）")
            for column in layout.columns.values()
            if fits(field, column) and column.id != mirror.columns.get(KEY.name)
        ]
        choosers[f"column_{field.name}"] = forms.ChoiceField(
            label=field.label,
            choices=[("", "不同步"), *fitting],
            initial=slot.column.id if slot else "",
            required=False,
        )
        if slot and field.choices:
            for option in slot.column.options:
                name = f"option_{field.name}_{option.encode().hex()}"
                options[name] = (field.name, option)
                meaning = slot.meanings.get(option, "")
                choosers[name] = forms.ChoiceField(
                    label=f"「{option}」算作",
                    choices=[("", "没有对应")] * (not meaning) + [(v, v) for v in field.choices],
                    initial=meaning,
                    required=False,
                )
    return choosers, options


class MappingForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean(self) -> None:
        self.columns = {
            name.removeprefix("column_"): value
            for name, value in self.cleaned_data.items()
            if name.startswith("column_")
        }
        self.options: dict[str, dict[str, str]] = {}
        for name, (field, option) in _choosers(self.instance)[1].items():
            if name in self.changed_data and self.cleaned_data.get(name):
                self.options.setdefault(field, {})[option] = self.cleaned_data[name]
        with as_form_error():
            mirrors.require_sound(self.instance, self.instance.columns | self.columns)


@admin.register(Mirror)
class MirrorAdmin(ReadOnlyAdmin):
    list_display = ["title", "purpose", "state", "polled_at", "link"]
    readonly_fields = ["purpose", "link", "state"]
    ordering = ["sandbox", "pk"]
    actions = ["reconcile", "switch_off"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        note = "左边是光湖的每一项，右边是它在 Notion 里的那一列。保存后会重新核对所有行。"
        return [
            (None, {"fields": self.readonly_fields}),
            ("列的对应关系", {"fields": list(_choosers(obj)[0]), "description": note}),
        ]

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **kwargs: Any) -> Any:
        form = type("MappingForm", (MappingForm,), _choosers(obj)[0])
        return forms.modelform_factory(Mirror, form=form, fields=[])

    def save_model(self, request: HttpRequest, obj: Mirror, form: Any, change: bool) -> None:
        by = manager_doing(request, "map_notion_columns")
        mirrors.correct(by, obj, form.columns, form.options)

    @admin.display(description="用来放")
    def purpose(self, mirror: Mirror) -> str:
        return mirrors.purpose_of(mirror)

    @admin.display(description="链接")
    def link(self, mirror: Mirror) -> str:
        return format_html('<a href="{}" rel="noreferrer">在 Notion 里打开</a>', mirror.url)

    @admin.action(description="全面核对所选的数据库")
    def reconcile(self, request: HttpRequest, chosen: QuerySet[Mirror]) -> None:
        in_use = list(chosen.filter(state=Mirror.State.ON))
        for mirror in in_use:
            by = manager_doing(request, "reconcile_notion_database")
            record(by, by.operation, f"要求全面核对 Notion 的{mirror}", row=mirror)
            reconcile_soon(mirror)
        self.message_user(request, f"开始核对 {len(in_use)} 个数据库。")

    @admin.action(description="停用所选的数据库（Notion 里的内容不变）")
    def switch_off(self, request: HttpRequest, chosen: QuerySet[Mirror]) -> None:
        in_use = list(chosen.exclude(state=Mirror.State.OFF))
        for mirror in in_use:
            mirrors.switch(manager_doing(request, "switch_notion_database"), mirror, on=False)
        self.message_user(request, f"停用了 {len(in_use)} 个数据库。")


@admin.register(LinkedPage)
class LostPageAdmin(ReadOnlyAdmin):
    list_display = ["row", "mirror", "url"]
    list_display_links = None
    actions = ["create_again"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[LinkedPage]:
        return LinkedPage.objects.filter(lost=True, mirror__state=Mirror.State.ON).order_by("pk")

    @admin.display(description="记录")
    def row(self, linked: LinkedPage) -> Any:
        return TABLES[linked.mirror.table].rows(linked.mirror.sandbox).get(pk=linked.row_id)

    @admin.action(description="在 Notion 里重新创建")
    def create_again(self, request: HttpRequest, chosen: QuerySet[LinkedPage]) -> None:
        linked_pages = list(chosen)
        for linked in linked_pages:
            row = self.row(linked)
            by = manager_doing(request, "recreate_notion_page", lost_page=linked.url)
            record(by, by.operation, f"在 Notion 里重新创建{row}", row=row)
            linked.delete()
            sync_soon(row)
        self.message_user(request, f"会重新创建 {len(linked_pages)} 个页面。")
