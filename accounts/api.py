"""How both APIs read a body, and what they do when a request fails. Each has its own answer."""

import logging
from typing import Any

from django.core.exceptions import TooManyFieldsSent
from django.db import InterfaceError, OperationalError
from rest_framework import exceptions
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.errors import Invalid, Limited, Refusal, TooLarge, Unavailable
from accounts.outages import database_trouble
from accounts.parsing import parse_object

LARGEST_BODY = 1 << 20

_IN_OUR_WORDS: dict[type, str] = {
    exceptions.NotAuthenticated: "请先登录，或带上 Authorization: Bearer <令牌>。",
    exceptions.PermissionDenied: "CSRF 校验没有通过，请刷新页面再试。",
}

logger = logging.getLogger(__name__)


def body_of(request: Request, limit: int = LARGEST_BODY) -> dict[str, Any]:
    raw = request._request.read(limit + 1)
    if len(raw) > limit:
        raise TooLarge(f"请求内容太大了，最多 {limit >> 20} MiB。")
    return parse_object(raw.removeprefix(b"\xef\xbb\xbf"))


class LeftUnread(BaseParser):
    """A session's CSRF check parses the body. `body_of` reads it, whatever type it claims to be."""

    media_type = "*/*"

    def parse(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {}


class JsonView(APIView):
    parser_classes: Any = (LeftUnread,)

    @staticmethod
    def error_body(status: int, sentence: str) -> dict[str, Any]:
        raise NotImplementedError

    @classmethod
    def refuse(cls, refusal: Refusal) -> Response:
        response = Response(cls.error_body(refusal.http_status, str(refusal)), refusal.http_status)
        if isinstance(refusal, Limited):
            response["Retry-After"] = str(refusal.retry_after)
        return response

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, Refusal):
            return self.refuse(exc)
        if isinstance(exc, OperationalError | InterfaceError):
            logger.warning("The database is away: %s", exc)
            return self.refuse(Unavailable(database_trouble(exc)))
        if isinstance(exc, TooManyFieldsSent):
            return self.refuse(Invalid("请求里的参数太多了。"))
        if not isinstance(exc, exceptions.APIException):
            logger.error("%s failed", self.request.path, exc_info=exc)
            exc = exceptions.APIException("服务器出了点问题，请稍后再试。")
        response = super().handle_exception(exc)
        sentence = _IN_OUR_WORDS.get(type(exc), str(exc))
        response.data = self.error_body(response.status_code, sentence)
        return response
