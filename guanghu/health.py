import sys

from django.db import DatabaseError, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from accounts.outages import database_trouble
from audit import chain
from audit.transactions import exclusive


def healthz(request: HttpRequest) -> JsonResponse:
    try:
        with exclusive():  # a server that cannot write cannot serve a turn
            chain.length()
    except DatabaseError as error:
        return JsonResponse(
            {"success": False, "reply": database_trouble(error), "data": None}, status=503
        )
    return JsonResponse({"success": True, "reply": "一切正常。", "data": None})


def server_error(request: HttpRequest) -> HttpResponse:
    """The page for any failure. A database that is away will be back, so that one is a 503."""
    error = sys.exception()
    if isinstance(error, OperationalError | InterfaceError):
        page = render_to_string("500.html", {"sentence": database_trouble(error)})
        return HttpResponse(page, status=503)
    return defaults.server_error(request)
