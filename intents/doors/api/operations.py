"""Operations over REST. The views and their routes are made from the declarations."""

from collections import defaultdict
from difflib import get_close_matches
from typing import Any

from django.urls import URLPattern, path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actor import signed_in
from accounts.api import body_of
from accounts.errors import Denied, Invalid, NotFound
from accounts.idempotency import once
from accounts.names import name_key, quoted
from accounts.refusals import record_refusal
from audit.models import Door
from conversations.models import Status
from intents import gate
from intents.doors.api.envelope import EnvelopeView, answer, refuse
from intents.doors.api.schema import ANSWERS, documented
from intents.registry import OPERATIONS, Call, Operation, open_to, tool_of


def call(request: Request, operation: Operation, from_path: dict[str, str]) -> Response:
    developer = signed_in(request)
    arguments: dict[str, Any] = {k: v for k, v in request.query_params.dict().items() if v}
    if request.method != "GET":
        arguments |= body_of(request)
    token = arguments.pop("confirmToken", None)
    if token is not None and not isinstance(token, str):
        raise Invalid("confirmToken 应该是一段文字。")
    # Some clients name their caller. That changes nothing, but a write must not go ahead as if
    # it were for the person named.
    claimed = arguments.pop("devId", None)
    if operation.writes and claimed and name_key(str(claimed)) != name_key(developer.number):
        denied = Denied("只能以令牌主人的身份操作，devId 不能指定别人。")
        raise record_refusal(Call.of(developer, Door.API), operation.name, denied)
    arguments |= from_path

    def run() -> tuple[Response, bool]:
        verdict = gate.run(Call.of(developer, Door.API), operation, arguments, token)
        return _respond(verdict), verdict.status == Status.DONE

    return run()[0] if request.method == "GET" else once(request, arguments, run)


def _respond(verdict: gate.Verdict) -> Response:
    result = verdict.result
    if verdict.refusal:
        return refuse(verdict.refusal)
    if verdict.confirm_token:
        return answer(
            f"{result.reply}带上 confirmToken 再请求一次即可执行。",
            result.data,
            success=False,
            requireConfirmation=True,
            confirmToken=verdict.confirm_token,
        )
    return answer(result.reply, result.data)


def _method(operation: Operation, method: str, route: str) -> Any:
    def handle(self: EnvelopeView, request: Request, **from_path: str) -> Response:
        return call(request, operation, from_path)

    return documented(operation, method, route)(handle)


def operation_routes() -> list[URLPattern]:
    methods: dict[str, dict[str, Any]] = defaultdict(dict)
    for operation in OPERATIONS.values():
        for method, route in filter(
            None, [operation.route, ("POST", f"api/operations/{operation.name}")]
        ):
            methods[route][method.lower()] = _method(operation, method, route)
    # Fixed paths go first, so that tickets/create is not taken for a ticket's number.
    return [
        path(route, type("OperationView", (EnvelopeView,), methods[route]).as_view())  # type: ignore[attr-defined]
        for route in sorted(methods, key=lambda route: "<" in route)
    ]


class UnknownOperation(EnvelopeView):
    @extend_schema(exclude=True)
    def post(self, request: Request, name: str) -> Response:
        nearest = get_close_matches(name[:80], OPERATIONS, n=1)
        hint = f"你是说 {nearest[0]} 吗？" if nearest else "可用的操作见 /api/tools。"
        raise NotFound(f"没有{quoted(name)}这个操作。{hint}")


class OneDeveloper(EnvelopeView):
    @extend_schema(summary="看一位成员的情况", tags=["常用接口"], responses=ANSWERS)
    def get(self, request: Request, dev_id: str) -> Response:
        me = signed_in(request)
        if name_key(dev_id) in (name_key(me.number), name_key(me.name)):
            return call(request, OPERATIONS["query_my_status"], {})
        response = call(request, OPERATIONS["query_developers"], {"dev_id": dev_id})
        if response.data["success"]:
            response.data["data"] = response.data["data"]["results"][0]
        return response


class Tools(EnvelopeView):
    @extend_schema(summary="我现在可以用的操作", tags=["常用接口"], responses=ANSWERS)
    def get(self, request: Request) -> Response:
        tools = [tool_of(each) for each in open_to(signed_in(request))]
        return answer(
            f"你现在可以用 {len(tools)} 个操作。", {"count": len(tools), "results": tools}
        )
