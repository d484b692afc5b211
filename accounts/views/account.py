"""One's own password and tokens."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts import people, rates, sessions, tokens
from accounts.actor import acting, signed_in
from accounts.errors import Denied, Limited, Refusal
from accounts.forms import ChangePasswordForm, TokenForm
from accounts.idempotency import require_first_submission
from accounts.refusals import record_refusal
from audit.models import Door
from audit.transactions import exclusive


@never_cache
@login_required
def account(request: HttpRequest, **shown: Any) -> HttpResponse:
    developer = signed_in(request)
    context = {
        "password_form": ChangePasswordForm(developer),
        "token_form": TokenForm(),
        "tokens": developer.tokens.all(),
    }
    return render(request, "accounts/account.html", context | shown)


@require_POST
@login_required
def change_password(request: HttpRequest) -> HttpResponse:
    developer = signed_in(request)
    form = ChangePasswordForm(developer, request.POST)
    if form.is_valid() and "current" in form.fields:
        try:
            sessions.check_password(request, developer.number, form.cleaned_data["current"])
        except Denied:
            form.add_error("current", "现在的密码不对。")
        except Limited as limited:
            form.add_error("current", str(limited))
    if not form.is_valid():
        return account(request, password_form=form)
    people.set_password(acting(developer, Door.PAGE), developer, form.hashed())
    update_session_auth_hash(request, developer)
    messages.success(request, "密码改好了，其他设备需要重新登录。")
    return redirect("account")


@require_POST
@login_required
def create_token(request: HttpRequest) -> HttpResponse:
    developer = signed_in(request)
    form = TokenForm(request.POST)
    if not form.is_valid():
        return account(request, token_form=form)
    by = acting(developer, Door.PAGE)
    try:
        with exclusive():
            rates.require_talk_allowance(rates.uncounted_writes(by.number, ["issue_token"]))
            require_first_submission(request)
            secret = tokens.issue_token(by, developer, form.cleaned_data["label"])
    except Refusal as refusal:
        form.add_error("label", str(record_refusal(by, "issue_token", refusal)))
        return account(request, token_form=form)
    return account(request, new_token=secret)


@require_POST
@login_required
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    developer = signed_in(request)
    token = get_object_or_404(developer.tokens, pk=token_id)
    tokens.revoke_token(acting(developer, Door.PAGE), token)
    messages.success(request, f"令牌 {token} 已吊销。")
    return redirect("account")
