from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.actor import signed_in
from accounts.admin import manager_doing
from accounts.errors import Refusal
from approvals import review, rules
from approvals.models import Approval, Approver, Finding, ProtectedPath, Release
from audit.admin import ReadOnlyAdmin


class RuleAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Audits each change. The admin site then voids any request whose approvers it changed."""

    def save_model(self, request: HttpRequest, obj: Model, form: Any, change: bool) -> None:
        rules.save_rule(manager_doing(request, f"save_{self.opts.model_name}"), obj)

    def delete_model(self, request: HttpRequest, obj: Model) -> None:
        rules.remove_rule(manager_doing(request, f"delete_{self.opts.model_name}"), obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in queryset:
            self.delete_model(request, row)


@admin.register(Approver)
class ApproverAdmin(RuleAdmin):
    list_display = ["channel", "developer"]
    list_select_related = ["developer"]


@admin.register(ProtectedPath)
class ProtectedPathAdmin(RuleAdmin):
    list_display = ["pattern", "reason"]


@admin.register(Release)
class ReleaseAdmin(ReadOnlyAdmin):
    list_display = [
        "id",
        "folder",
        "kind",
        "state",
        "subject",
        "requester",
        "sandbox",
        "created_at",
    ]
    list_filter = ["kind", "state", "sandbox", "module"]
    list_select_related = ["requester"]
    search_fields = ["folder", "commit", "subject"]
    exclude = ["conversation"]


@admin.register(Approval)
class ApprovalAdmin(ReadOnlyAdmin):
    list_display = ["release", "approver", "decision", "reason", "decided_at"]
    list_filter = ["decision"]
    list_select_related = ["release", "approver"]
    ordering = ["-id"]


class WaiverForm(forms.ModelForm):  # type: ignore[type-arg]
    waiver = forms.CharField(
        label="豁免理由", help_text="授权人会看到这段话", max_length=500, widget=forms.Textarea
    )
    alone = forms.BooleanField(label="只豁免这一项", required=False)


@admin.register(Finding)
class FindingAdmin(ReadOnlyAdmin):
    form = WaiverForm
    readonly_fields = ["release", "kind", "path", "line", "problem", "fix", "waived_by", "alike"]
    fields = [*readonly_fields, "waiver"]
    list_display = ["problem", "path", "release", "waiver"]
    list_select_related = ["release"]
    ordering = ["-id"]

    @admin.display(description="一起豁免的同类问题")
    def alike(self, finding: Finding) -> str:
        return "\n".join(map(str, review.alike(finding).exclude(pk=finding.pk))) or "没有"

    def get_fields(self, request: HttpRequest, obj: Finding | None = None) -> Any:
        has_company = obj and self.has_change_permission(request, obj) and review.alike(obj)[1:2]
        return [*super().get_fields(request, obj), *(["alone"] if has_company else [])]

    def has_change_permission(self, request: HttpRequest, obj: Finding | None = None) -> bool:
        try:
            if obj:
                review.require_waivable(obj)
        except Refusal:
            return False
        return signed_in(request).is_manager

    def save_model(self, request: HttpRequest, obj: Finding, form: Any, change: bool) -> None:
        by, given = manager_doing(request, "waive_finding"), form.cleaned_data
        review.waive(by, obj, given["waiver"], alone=given["alone"])

    def response_change(self, request: HttpRequest, obj: Finding) -> HttpResponse:
        return redirect(obj.release)
