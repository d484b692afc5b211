"""The types of the API's values, and the OpenAPI schema that follows from them."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, TypeVar

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import AfterValidator, ConfigDict, Field, GetPydanticSchema, StringConstraints
from pydantic.alias_generators import to_camel
from pydantic_core import core_schema

from accounts import parsing
from accounts.names import quoted

F = TypeVar("F", bound=Callable[..., Any])

_NO_NUL = AfterValidator(parsing.without_nul)
TextOrBlank = Annotated[str, StringConstraints(strip_whitespace=True), _NO_NUL]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), _NO_NUL]
VersionNumber = Annotated[int, Field(ge=1, le=10**9)]


def one_of(values: Iterable[str]) -> GetPydanticSchema:
    choices = [str(value) for value in values]

    def choose(given: str) -> str:
        if given not in choices:
            raise ValueError(f"不能是{quoted(given)}，可以选：{'、'.join(choices)}")
        return given

    schema = core_schema.no_info_after_validator_function(choose, core_schema.str_schema())
    return GetPydanticSchema(lambda *_: schema, lambda *_: {"type": "string", "enum": choices})


class Fields(parsing.Fields):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    def sent(self, *but: str) -> dict[str, Any]:
        """What makes two requests under one Idempotency-Key the same."""
        return self.model_dump(by_alias=True, exclude_none=True, exclude=set(but))


class Paging(Fields):
    page: int = Field(1, ge=1, le=10**6, title="页码")
    page_size: int = Field(50, ge=1, le=200, title="每页条数")


def documented(
    name: str,
    summary: str,
    body: type[Fields] | None = None,
    query: type[Fields] | None = None,
    media_type: str = "application/json",
) -> Callable[[F], F]:
    asked = query.model_json_schema() if query else {"properties": {}}
    return extend_schema(
        operation_id=f"mindspace_{name}",
        summary=summary,
        tags=["MindSpace"],
        request={media_type: body.model_json_schema()} if body else None,
        parameters=[
            OpenApiParameter(key, kind, required=key in asked.get("required", []))
            for key, kind in asked["properties"].items()
        ],
        responses=dict.fromkeys([200, "4XX", 503], OpenApiTypes.OBJECT),
    )
