"""From what a caller sent to checked values, for every door. Each fault is named in Chinese."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails, from_json

from accounts.errors import Invalid
from accounts.names import quoted

_PROBLEMS = {
    "string_type": "应该是一段文字",
    "string_too_short": "不能是空的",
    "string_too_long": "太长了，最多 {max_length} 个字",
    "greater_than_equal": "不能小于 {ge}",
    "less_than_equal": "不能大于 {le}",
    "int_type": "应该是一个整数",
    "int_parsing": "应该是一个整数",
    "int_from_float": "应该是一个整数",
    "bool_type": "应该是 true 或 false",
    "bool_parsing": "应该是 true 或 false",
    "list_type": "应该是一个列表",
    "too_short": "至少要有 {min_length} 项",
    "too_long": "最多 {max_length} 项",
    "value_error": "{error}",
}


class Fields(BaseModel):
    """A field's `title` names it in errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate({k: v for k, v in given.items() if v is not None})
        except ValidationError as error:
            # Something wrong is said before something missing is asked for.
            problem = min(error.errors(), key=lambda each: each["type"] == "missing")
            raise cls._explain(problem) from None

    @classmethod
    def _explain(cls, problem: ErrorDetails) -> Invalid:
        name = str(problem["loc"][0])
        fields = {field.alias or key: field for key, field in cls.model_fields.items()}
        field = fields.get(name)
        if field is None or problem["type"] == "extra_forbidden":
            known = "、".join(fields) or "无"
            return Invalid(f"不认识参数{quoted(name)}，可用的参数：{known}。")
        if problem["type"] == "missing":
            return cls._missing(name, field, f"缺少{field.title}（{name}）。")
        sentence = _PROBLEMS.get(problem["type"], "格式不对").format(**problem.get("ctx", {}))
        return Invalid(f"{field.title}（{name}）{sentence}。")

    @classmethod
    def _missing(cls, name: str, field: FieldInfo, sentence: str) -> Invalid:
        return Invalid(sentence)


def parse_object(raw: bytes | str) -> dict[str, Any]:
    """Unlike the standard parser, this one refuses lone surrogates and endless nesting."""
    try:
        value = from_json(raw or "{}", allow_inf_nan=False)
    except ValueError as error:
        raise Invalid(f"请求内容不是有效的 JSON（{error}）。") from None
    if not isinstance(value, dict):
        raise Invalid("请求内容应该是一个 JSON 对象。")
    return value


def without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("里有不能保存的空字符")
    return text
