"""Signing in and out, on record."""

import threading
from contextlib import suppress
from datetime import timedelta

from django.contrib import auth
from django.http import HttpRequest

from accounts import live, rates
from accounts.actor import acting, signed_in
from accounts.errors import Denied, Refusal
from accounts.models import Developer
from accounts.names import find_developer
from accounts.visitors import address_of
from audit.models import Door, Entry, Outcome
from audit.origin import Origin
from audit.trail import record

FAILURES_ALLOWED = 5
FAILURE_WINDOW = timedelta(minutes=10)

# Guesses are tried one at a time, so that a burst cannot slip past the count.
_attempt = threading.Lock()


def check_password(request: HttpRequest, typed_number: str, password: str) -> Developer:
    """Throttled by account and address together: a stranger cannot lock someone else out."""
    # What was typed is kept only if it is an account: it may be a password in the wrong box.
    by = Origin(number="UNKNOWN", name="未知账号", door=Door.PAGE)
    with suppress(Refusal):
        by = acting(find_developer(typed_number), Door.PAGE)
    address = address_of(request)
    failures = Entry.objects.filter(
        actor=by.number,
        counted__in=[False],
        outcome=Outcome.DENIED,
        operation="sign_in",
        arguments__address=address,
    )
    with _attempt:
        rates.require_fewer(failures, FAILURES_ALLOWED, "密码错了太多次，", FAILURE_WINDOW)
        developer = auth.authenticate(request, username=by.number, password=password)
        if not isinstance(developer, Developer):
            record(
                by, "sign_in", "登录失败", arguments={"address": address}, outcome=Outcome.DENIED
            )
            raise Denied("编号或密码不对。忘记密码的话，请管理者给你一个新的邀请链接。")
    return developer


def start(request: HttpRequest, developer: Developer, how: str) -> None:
    if request.user.is_authenticated and request.user != developer:
        end(request)
    auth.login(request, developer)
    address = address_of(request)
    record(acting(developer, Door.PAGE), "sign_in", f"用{how}登录", arguments={"address": address})


def end(request: HttpRequest) -> None:
    developer = signed_in(request)
    auth.logout(request)
    record(acting(developer, Door.PAGE), "sign_out", "退出登录")
    live.account_changed(developer)
