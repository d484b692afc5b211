"""`Idempotency-Key`: the same request, sent again, gets its first answer and does nothing."""

import json
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest
from django.utils.encoding import escape_uri_path
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actor import signed_in
from accounts.errors import Conflict, Invalid
from accounts.models import KeptAnswer
from accounts.tokens import digest
from audit.transactions import StartOver, before_writing, exclusive, one_commit

LONGEST_KEY = 255


def once(request: Request, body: Any, answer: Callable[[], tuple[Response, bool]]) -> Response:
    """`answer` gives the response and whether anything ran; only then is the key used up.

    It runs as part of a `one_commit`, and so may be started over.
    """
    key = request.headers.get("Idempotency-Key")
    if not key:
        return answer()[0]
    if len(key) > LONGEST_KEY:
        raise Invalid(f"Idempotency-Key 太长了，最多 {LONGEST_KEY} 个字符。")
    return _once(_whose(request, key), digest(json.dumps(body, sort_keys=True)), answer)


@one_commit
def _once(
    whose: dict[str, Any], fingerprint: str, answer: Callable[[], tuple[Response, bool]]
) -> Response:
    answers = KeptAnswer.objects.filter(**whose)
    if kept := answers.first():
        if kept.fingerprint != fingerprint:
            raise Conflict("这个 Idempotency-Key 已经用在另一个请求上了，请换一个。")
        return Response(kept.body, kept.status)

    def check() -> None:
        if answers.exists():
            raise StartOver

    before_writing(check)
    response, ran = answer()
    if ran:
        with exclusive():
            answers.create(
                **whose, fingerprint=fingerprint, status=response.status_code, body=response.data
            )
    return response


def amend(request: Request, response: Response) -> None:
    """Replaces the kept answer, for a request whose work goes on after `once` has committed."""
    if key := request.headers.get("Idempotency-Key"):
        with exclusive():
            kept = KeptAnswer.objects.filter(**_whose(request, key))
            kept.update(status=response.status_code, body=response.data)


def _whose(request: Request, key: str) -> dict[str, Any]:
    route = f"{request.method} {escape_uri_path(request.path)}"  # PostgreSQL stores no NUL
    return {"developer": signed_in(request), "route": route, "key": key}


@exclusive()
def require_first_submission(request: HttpRequest) -> None:
    """Refuses a form that a reload sends again. Call it in the transaction that the form writes.

    Django masks the CSRF token anew for each page, which tells one showing of a form from another.
    """
    if shown_as := request.POST.get("csrfmiddlewaretoken"):
        key = digest(f"{shown_as} {request.path}")
        kept = {"fingerprint": "", "status": 200, "body": {}}
        whose = {"developer": signed_in(request), "route": "form", "key": key}
        if not KeptAnswer.objects.get_or_create(kept, **whose)[1]:
            raise Conflict("这一页刚才已经提交过了，没有再生成一个。刚才复制的那个还能用。")
