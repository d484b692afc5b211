"""The shape of every answer, errors too."""

from typing import Any

from django.http import HttpRequest, JsonResponse
from rest_framework.response import Response

from accounts.api import JsonView


def answer(reply: str, data: Any = None, *, success: bool = True, **more: Any) -> Response:
    return Response({"success": success, "reply": reply, "data": data, **more})


def no_such_route(request: HttpRequest) -> JsonResponse:
    reply = "没有这个接口。路径末尾不带斜杠；所有接口见 /api/docs。"
    return JsonResponse(EnvelopeView.error_body(404, reply), status=404)


class EnvelopeView(JsonView):
    metadata_class = None  # its answer to OPTIONS would not be in the envelope

    @staticmethod
    def error_body(status: int, sentence: str) -> dict[str, Any]:
        return {"success": False, "reply": sentence, "data": None}


refuse = EnvelopeView.refuse
