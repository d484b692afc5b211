from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from accounts import access
from accounts.actor import acting, signed_in
from accounts.errors import Denied
from accounts.refusals import record_refusal
from audit.models import Door
from autonomy import history, memos
from autonomy.trends import PERIODS, trends_over
from autonomy.watching.vitals import as_rows, observe_all

LISTED = 20


@require_safe
@login_required
def dashboard(request: HttpRequest, span: str = "day") -> HttpResponse:
    by = acting(signed_in(request), Door.PAGE)
    try:
        access.require(by.developer, "permission:manage")
    except Denied as denied:
        raise PermissionDenied(str(record_refusal(by, "view_health", denied))) from None
    if not (period := PERIODS.get(span)):
        raise Http404
    starts, now = period.starts(), timezone.now()
    checks = as_rows(observe_all(), for_manager=True)
    context = {
        "checks": checks,
        "faults": sum(check["state"] == "fault" for check in checks),
        "round": memos.recall("round"),
        "periods": PERIODS,
        "period": period,
        "start": starts[0],
        "trends": trends_over(starts, period.step),
        "problems": history.problems_between(starts[0], now)[:LISTED],
        "repairs": [history.Repair.of(e) for e in history.repairs_between(starts[0], now)[:LISTED]],
    }
    return render(request, "autonomy/dashboard.html", context)


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token, settings.METRICS_TOKEN):
        return HttpResponse(
            "请带上 Authorization: Bearer <GUANGHU_METRICS_TOKEN>。\n",
            content_type="text/plain; charset=utf-8",
            status=401,
            headers={"WWW-Authenticate": "Bearer"},
        )
    from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

    from autonomy.metrics import Collector

    return HttpResponse(generate_latest(Collector()), content_type=CONTENT_TYPE_PLAIN_0_0_4)
