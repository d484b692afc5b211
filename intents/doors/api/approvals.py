"""The two routes of approval. Neither is an operation, so no sentence or model can reach them."""

from collections.abc import Callable
from typing import Annotated, Any

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actor import Actor, acting, signed_in
from accounts.api import body_of
from accounts.errors import Refusal
from accounts.idempotency import once
from approvals import decisions
from approvals.cards import release_data
from approvals.models import Approval, Release
from audit.models import Door
from intents.arguments import Arguments, Number, TextOrBlank, one_of
from intents.doors.api.envelope import EnvelopeView, answer, refuse
from intents.doors.api.schema import ANSWERS, IDEMPOTENCY_KEY


class Decision(Arguments):
    decision: Annotated[str, one_of(Approval.Decision.values)] = Field(title="决定")
    reason: TextOrBlank = Field("", title="理由")


class Resending(Arguments):
    deploy_id: Number = Field(title="发布编号", alias="deployId")


def _schema(arguments: type[Arguments]) -> dict[str, Any]:
    return {
        "tags": ["常用接口"],
        "parameters": [IDEMPOTENCY_KEY],
        "request": {"application/json": arguments.model_json_schema()},
        "responses": ANSWERS,
    }


def _run(
    request: Request, args: Arguments, act: Callable[[Actor], Release], reply: str
) -> Response:
    by = acting(signed_in(request), Door.API if request.auth else Door.PAGE)

    def attempt() -> tuple[Response, bool]:
        try:
            return answer(reply, release_data(act(by))), True
        except Refusal as refusal:  # answered, not raised, so that its audit entry is kept
            return refuse(refusal), False

    return once(request, [by.door, args.model_dump()], attempt)


class Decide(EnvelopeView):
    @extend_schema(summary="授权通过或拒绝（只接受浏览器登录，不接受令牌）", **_schema(Decision))
    def post(self, request: Request, release_id: int) -> Response:
        args = Decision.parse(body_of(request))
        decision = Approval.Decision(args.decision)
        return _run(
            request,
            args,
            lambda by: decisions.decide(by, release_id, decision, args.reason),
            f"已记下：{decision.label}。",
        )


class Resend(EnvelopeView):
    @extend_schema(summary="重发授权请求（只接受 Agent 的令牌）", **_schema(Resending))
    def post(self, request: Request) -> Response:
        args = Resending.parse(body_of(request))
        reply = "授权请求已经重新发给还没答复的授权人。"
        return _run(request, args, lambda by: decisions.resend(by, args.deploy_id), reply)
