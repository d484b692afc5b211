"""What every route shares: who calls, how a body is read, and the shape of an error."""

from collections.abc import Callable
from typing import IO, Any, ClassVar, TypeVar

from django.core.exceptions import SuspiciousOperation
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse, multipartparser
from django.shortcuts import render
from rest_framework import exceptions, parsers
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actor import Actor, acting, signed_in
from accounts.api import JsonView
from accounts.authentication import BearerAuthentication, BearerScheme
from accounts.errors import Denied, Invalid, Refusal
from accounts.idempotency import once
from accounts.refusals import record_refusal
from audit.models import Door
from mindspace import access, filetypes, sharing, storage
from mindspace.api.fields import Paging
from mindspace.manifest import Json
from mindspace.models import Tool

M = TypeVar("M", bound=Model)

CODES = {
    400: "invalid",
    401: "unauthenticated",
    403: "denied",
    404: "not_found",
    405: "wrong_method",
    409: "conflict",
    413: "too_large",
    415: "wrong_type",
    429: "too_fast",
    503: "unavailable",
}


def error_body(status: int, sentence: str) -> Json:
    return {"error": CODES.get(status, "failed"), "message": sentence}


def wants_page(request: HttpRequest) -> bool:
    return "text/html" in request.headers.get("Accept", "")


def refusal_page(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    context = {"sentence": refusal}
    return render(request, "mindspace/refusal.html", context, status=refusal.http_status)


def no_such_route(request: HttpRequest) -> JsonResponse:
    return JsonResponse(error_body(404, "没有这个接口。所有接口见 /api/docs。"), status=404)


class PersonOrAgent(BearerAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[Any, Any]:
        if not sharing.AGENT_TOKEN.fullmatch(key):
            return super().authenticate_credentials(key)
        if run := sharing.run_with(key, Door.API):
            return run.developer, run
        raise exceptions.AuthenticationFailed("这个令牌已经过期或者被收回了。")


class PersonOrAgentScheme(BearerScheme):
    target_class = PersonOrAgent
    name = "personOrAgentToken"
    priority = 1


class _NamesKept(multipartparser.MultiPartParser):
    def sanitize_file_name(self, file_name: str) -> str | None:
        """Django's own drops full-width spaces, and reads `&copy` in a name as an entity."""
        name = filetypes.as_name(filetypes.base_name(file_name.replace("\\", "/")))
        return filetypes.checked_name(name)


class FileBody(parsers.MultiPartParser):
    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        request = parser_context["request"]
        try:
            form = _NamesKept(request.META, stream, request.upload_handlers, "utf-8")
            return parsers.DataAndFiles(*form.parse())
        except (multipartparser.MultiPartParserError, SuspiciousOperation):
            raise Invalid("上传的内容不完整，或者不是 multipart 表单。请重新上传。") from None


def paged(rows: QuerySet[M], query: Paging, shape: Callable[[M], Json]) -> Response:
    end = query.page * query.page_size
    results = [shape(row) for row in rows[end - query.page_size : end]]
    return Response({"count": rows.count(), "results": results})


class MindSpaceView(JsonView):
    authentication_classes = (PersonOrAgent, SessionAuthentication)
    error_body = staticmethod(error_body)
    # For each method that writes: its name in the audit, and the tool that an agent needs for it.
    writes: ClassVar[dict[str, tuple[str, Tool | None]]] = {}
    by: Actor

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        door = Door.API if request.auth else Door.PAGE
        run: Any = request.auth
        self.by = run if isinstance(run, access.AgentRun) else acting(signed_in(request), door)
        access.require_tool(self.by, self._purpose()[1])

    def _purpose(self) -> tuple[str, Tool | None]:
        return self.writes.get(str(self.request.method), ("read_file", Tool.READ))

    def once(self, asked: Any, write: Callable[[], Json]) -> Response:
        return once(
            self.request, [asked, access.run_of(self.by)], lambda: (Response(write()), True)
        )

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, OSError):  # an upload is spooled to disk before it is stored
            exc = storage.explain(exc)
        is_audited = self.request.method in self.writes or isinstance(exc, Denied)
        if isinstance(exc, Refusal) and is_audited and hasattr(self, "by"):
            exc = record_refusal(self.by, self._purpose()[0], exc)
        if isinstance(exc, Refusal) and wants_page(self.request._request):
            return refusal_page(self.request._request, exc)
        return super().handle_exception(exc)
