"""What every app's admin shares: who is acting, and buttons that ask before they act."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from accounts import people, tokens
from accounts.actor import Actor, acting, signed_in
from accounts.errors import Invalid, Refusal
from accounts.idempotency import require_first_submission
from accounts.models import Developer
from audit.models import Door


def manager_doing(request: HttpRequest, operation: str, **arguments: Any) -> Actor:
    """However much a request changes, it counts as one write, as a directive does."""
    earlier = doings_of(request)
    details = {"operation": operation, "arguments": arguments, "counted": not earlier}
    earlier.append(acting(signed_in(request), Door.ADMIN, **details))
    return earlier[-1]


def doings_of(request: HttpRequest) -> list[Actor]:
    doings: list[Actor] = vars(request).setdefault("doings", [])
    return doings


class AccountAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """For people and agents: never deleted, and with buttons above the form.

    A button is a method `(request, row)`. On GET it asks; on POST it acts.
    """

    change_form_template = "admin/with_buttons.html"
    show_facets = admin.ShowFacets.NEVER

    def buttons(self, request: HttpRequest, row: Any) -> dict[str, str]:
        """The label of each method that applies to this row now."""
        raise NotImplementedError

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        press = self.admin_site.admin_view(self.press)
        name = f"{self.opts.app_label}_{self.opts.model_name}_button"
        return [path("<int:pk>/do/<button>/", press, name=name), *super().get_urls()]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **options: Any
    ) -> HttpResponse:
        if row := context["original"]:
            context["buttons"] = self.buttons(request, row)
        context |= {"show_save_and_add_another": False, "show_save_and_continue": False}
        return super().render_change_form(request, context, *args, **options)

    def press(self, request: HttpRequest, pk: int, button: str) -> HttpResponse:
        row = self.get_object(request, str(pk))
        if row is None:
            raise Http404
        if button not in self.buttons(request, row):
            raise Invalid(f"现在不能对{row}做这件事，也许它刚刚已经做过了。")
        response: HttpResponse = getattr(self, button)(request, row)
        return response

    def ask(
        self,
        request: HttpRequest,
        row: Model,
        title: str,
        text: str,
        form: forms.Form | None = None,
    ) -> HttpResponse:
        return self._page(request, "admin/question.html", row, title=title, text=text, form=form)

    def show_once(
        self, request: HttpRequest, row: Model, title: str, text: str, secret: str
    ) -> HttpResponse:
        """In the answer itself: a message would carry the secret through a cookie."""
        require_first_submission(request)
        return self._page(request, "admin/secret.html", row, title=title, text=text, secret=secret)

    def done(self, request: HttpRequest, by: Actor) -> HttpResponse:
        self.message_user(request, f"{'，'.join(e.summary for e in by.entries)}。", "success")
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")

    def revoke_tokens_of(self, request: HttpRequest, row: Model, holder: Developer) -> HttpResponse:
        form = TokenChoice(holder, request)
        if not form.is_valid():
            return self.ask(request, row, "吊销令牌", "吊销后立即失效，不能恢复。", form)
        by = manager_doing(request, "revoke_token", dev_id=holder.number)
        for token in form.cleaned_data["tokens"]:
            tokens.revoke_token(by, token)
        return self.done(request, by)

    def _page(self, request: HttpRequest, name: str, row: Model, **context: Any) -> HttpResponse:
        context |= {"opts": self.opts, "original": row, "subtitle": str(row)}
        return TemplateResponse(request, name, self.admin_site.each_context(request) | context)


def posted(request: HttpRequest) -> Any:
    """A form's data. An empty POST is an answer too."""
    return request.POST if request.method == "POST" else None


@contextmanager
def as_form_error() -> Iterator[None]:
    """Shows a refusal beside its field, where nothing that was typed is lost."""
    try:
        yield
    except Refusal as refusal:
        raise forms.ValidationError(str(refusal)) from None


class NewAccountForm(forms.ModelForm):  # type: ignore[type-arg]
    number = forms.CharField(label="编号", max_length=20, help_text="像 DEV-001 这样，以后不能改")
    name = forms.CharField(label="名字", max_length=40, help_text="大家在对话里怎么称呼")

    def clean_number(self) -> str:
        with as_form_error():
            return people.free_number(self.cleaned_data["number"])


class TokenChoice(forms.Form):
    def __init__(self, holder: Developer, request: HttpRequest) -> None:
        super().__init__(posted(request))
        held = holder.tokens.all()
        self.fields["tokens"] = forms.ModelMultipleChoiceField(
            held, label="要吊销的令牌", initial=held, widget=forms.CheckboxSelectMultiple
        )
