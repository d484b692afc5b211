"""The admin as a door: every change in it passes the same rules as a spoken one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial, wraps
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase, QueryDict
from django.shortcuts import redirect

from accounts import access
from accounts.actor import Actor, acting, signed_in
from accounts.admin import doings_of
from accounts.errors import Refusal
from accounts.guard import guarded_write
from accounts.refusals import record_refusal
from accounts.views.entrance import sign_out
from approvals.decisions import end_outdated
from audit.masking import mask
from audit.models import Door
from audit.trail import record_request

View = Callable[..., HttpResponseBase]

APP_ORDER = ["accounts", "onboarding", "approvals", "records", "integrations", "audit"]


class TeamSite(admin.AdminSite):
    site_header = site_title = "光湖管理后台"
    index_title = "管理后台"
    empty_value_display = "—"

    def admin_view(self, view: View, cacheable: bool = False) -> Any:
        checked = super().admin_view(view, cacheable)
        return checked if view == self.logout else _guarded(checked)

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        order = {label: place for place, label in enumerate(APP_ORDER)}
        apps = super().get_app_list(request, app_label)
        return sorted(apps, key=lambda app: order.get(app["app_label"], len(order)))

    # Django's own versions of these two would leave no audit entry.

    def logout(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return sign_out(request)

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("account")


def _guarded(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            return view(request, *args, **kwargs)  # which leads to the sign-in form
        by = acting(signed_in(request), Door.ADMIN)
        is_write = request.method not in ("GET", "HEAD")
        try:
            with (_writing if is_write else _reading)(request, by):
                return view(request, *args, **kwargs)
        except Refusal as refusal:
            if not by.developer.is_manager:
                raise PermissionDenied(str(refusal)) from None
            messages.error(request, str(refusal))
            if not is_write:
                return redirect("admin:index")
            return _as_typed(request, partial(view, request, *args, **kwargs))

    return guarded


def _as_typed(request: HttpRequest, show: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    """The page whose form was refused, with what was typed still in it."""
    typed, request.method, request.POST = request.POST, "GET", QueryDict()
    with suppress(Refusal):
        page = show()
        context = getattr(page, "context_data", {})
        if form := context["adminform"].form if "adminform" in context else context.get("form"):
            form.is_bound, form.data = True, typed
            return page
    return redirect(request.get_full_path())


@contextmanager
def _reading(request: HttpRequest, by: Actor) -> Iterator[None]:
    try:
        access.require(by.developer, "permission:manage")
    except Refusal as refusal:
        raise record_refusal(by, "use_admin", refusal, arguments=_where(request)) from None
    yield


@contextmanager
def _writing(request: HttpRequest, by: Actor) -> Iterator[None]:
    admit = partial(access.require_write, by.developer, "permission:manage", has_sandbox_form=False)
    held_secret = _mask_typed(request)
    with guarded_write(by, "use_admin", admit=admit, arguments=_where(request)):
        yield
        if held_secret:
            messages.warning(request, "里面有像密码或令牌的内容，已经遮住了。")
        for doing in doings_of(request):
            if doing.entries:
                record_request(doing, "，".join(entry.summary for entry in doing.entries))
        end_outdated()  # a change of people, owners or channel may void a request


def _mask_typed(request: HttpRequest) -> bool:
    """Before any form reads it, as the gate does for arguments. Says whether it found a secret."""
    typed, masked = request.POST, request.POST.copy()
    for name in typed.keys() - {"csrfmiddlewaretoken"}:
        masked.setlist(name, [mask(value) for value in typed.getlist(name)])
    request.POST = masked  # type: ignore[assignment]
    return masked != typed


def _where(request: HttpRequest) -> dict[str, str]:
    return {"path": request.path[:200]}
