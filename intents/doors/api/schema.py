"""An operation's declaration, as OpenAPI."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema

from intents.registry import Operation

_ENVELOPE = {
    "type": "object",
    "properties": {
        "success": {"type": "boolean"},
        "reply": {"type": "string", "description": "一句中文说明"},
        "data": {"description": "列表是 {count, results}"},
        "requireConfirmation": {"type": "boolean"},
        "confirmToken": {"type": "string"},
    },
    "required": ["success", "reply", "data"],
}
ANSWERS = {
    status: OpenApiResponse(_ENVELOPE, meaning)
    for status, meaning in {
        200: "已完成，或等待二次确认",
        400: "请求有误",
        401: "没有登录",
        403: "没有权限",
        404: "没有找到",
        409: "和现状冲突",
        413: "内容太大",
        429: "太快了，见 Retry-After",
        503: "服务暂时不可用",
    }.items()
}
IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key", str, "header", description="同一个键和请求只执行一次，重发得到第一次的回答"
)


def documented(operation: Operation, method: str, route: str) -> Any:
    schema = operation.arguments.model_json_schema()
    in_path = [name for name in schema["properties"] if f"<{name}>" in route]
    fields = {name: kind for name, kind in schema["properties"].items() if name not in in_path}
    required = [name for name in schema.get("required", []) if name not in in_path]
    parameters = [OpenApiParameter(name, str, "path") for name in in_path]
    body = None
    if method == "GET":
        parameters += [
            OpenApiParameter(name, kind, description=kind["title"]) for name, kind in fields.items()
        ]
    else:
        parameters.append(IDEMPOTENCY_KEY)
        if operation.confirm:
            fields["confirmToken"] = {"type": "string", "title": "第一次请求得到的确认令牌"}
        body = {"application/json": {"type": "object", "properties": fields, "required": required}}
    generic = route.startswith("api/operations/")
    return extend_schema(
        operation_id=f"run_{operation.name}" if generic else operation.name,
        summary=operation.label,
        description=operation.description,
        tags=["所有操作" if generic else "常用接口"],
        parameters=parameters,
        request=body,
        responses=ANSWERS,
    )
