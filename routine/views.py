from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.actor import acting, signed_in
from audit.models import Door
from routine import mornings


@require_POST
@login_required
def set_morning(request: HttpRequest) -> HttpResponse:
    mornings.set_wanted(acting(signed_in(request), Door.PAGE), request.POST.get("wanted") == "yes")
    return redirect(reverse("account", fragment="morning"))
