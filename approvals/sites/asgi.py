"""Requests for a site's own host never reach the app: no middleware, session or route of it."""

from typing import Any

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponseBase

from approvals.sites import origins, views


class _Sites(ASGIHandler):
    def load_middleware(self, is_async: bool = False) -> None:
        self.view = sync_to_async(convert_exception_to_response(views.at_own_origin))

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        response: HttpResponseBase = await self.view(request)  # type: ignore[assignment]
        return response


def with_sites(app: Any) -> Any:
    sites = _Sites()

    async def route(scope: Any, receive: Any, send: Any) -> None:
        host = dict(scope["headers"]).get(b"host", b"").decode("latin-1")
        await (sites if origins.label_in(host) else app)(scope, receive, send)

    return route
