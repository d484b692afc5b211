"""The audit, to read: one's own entries, or everyone's for a manager."""

from datetime import date
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import audit_visible_to
from accounts.actor import signed_in
from accounts.listing import FilterForm, choice, list_page
from accounts.models import Developer
from audit.filters import during
from audit.models import Door, Entry, Environment, Outcome


class OwnFilters(FilterForm):
    outcome = choice("结果", Outcome.choices)
    environment = choice("环境", Environment.choices)
    door = choice("入口", Door.choices)
    day = forms.DateField(label="日期", required=False, widget=forms.DateInput({"type": "date"}))

    def clean_day(self) -> date | None:
        day: date | None = self.cleaned_data["day"]
        if day and not 2000 <= day.year <= 9000:
            raise forms.ValidationError("请选择 2000 年以后的日期。")
        return day


class ManagerFilters(OwnFilters):
    actor = forms.ModelChoiceField(
        Developer.objects.all(),
        label="成员",
        required=False,
        to_field_name="number",
        empty_label="全部成员",
    )
    field_order = ["keyword", "actor"]


@login_required
def audit(request: HttpRequest) -> HttpResponse:
    reader = signed_in(request)

    def search(
        actor: Developer | None = None, day: date | None = None, **exact: Any
    ) -> QuerySet[Entry]:
        entries = audit_visible_to(reader).filter(**exact).defer("before", "after", "arguments")
        if actor:
            entries = entries.filter(actor=actor.number)
        return during(entries, day, day) if day else entries

    filters = ManagerFilters if reader.is_manager else OwnFilters
    return list_page(request, "audit/list.html", filters, search, indexed=True)


@login_required
def entry(request: HttpRequest, number: int) -> HttpResponse:
    found = get_object_or_404(audit_visible_to(signed_in(request)), id=number)
    before, after = found.before or {}, found.after or {}
    changes = [
        (field, before.get(field), after.get(field))
        for field in after | before
        if before.get(field) != after.get(field)
    ]
    context = {"entry": found, "arguments": found.arguments.items(), "changes": changes}
    return render(request, "audit/entry.html", context)
