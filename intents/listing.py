"""Lists as operations return them: one page of data, and a table card."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Annotated, Any, TypeVar

from django.db.models import Model, QuerySet
from django.utils.text import Truncator
from django.utils.timezone import localtime
from pydantic import Field

from audit.paging import count_of, stretch
from conversations.messages import Card
from intents.arguments import AS_TYPED, Arguments, Number

M = TypeVar("M", bound=Model)

PageSize = Annotated[int, Field(ge=1, le=100), AS_TYPED]
LONGEST_CELL = 160


class Paged(Arguments):
    page: Number = Field(1, title="页码")
    page_size: PageSize = Field(20, title="每页条数")

    @property
    def skip(self) -> int:
        return (self.page - 1) * self.page_size


def page_of(
    rows: QuerySet[M],
    page: int,
    size: int,
    shape: Callable[[M], dict[str, Any]],
    is_search: bool = False,
) -> tuple[list[M], dict[str, Any]]:
    """One page of rows, and the same as the API's `data`."""
    shown = list(stretch(rows, (page - 1) * size, size))
    # A search that could not fill its first page has read every row, and once is enough.
    count = len(shown) if is_search and page == 1 and len(shown) < size else count_of(rows)
    return shown, {"count": count, "results": [shape(row) for row in shown]}


def table(columns: Sequence[str], rows: Iterable[Sequence[Any]], more: str = "") -> Card | None:
    """A cell is text, a time, `link(…)` or `badge(…)`. `more` is the page with the whole list."""
    cells = [[_cell(value) for value in row] for row in rows]
    return {"kind": "table", "columns": columns, "rows": cells, "more": more} if cells else None


def link(text: str, url: str) -> dict[str, str]:
    return {"text": text, "url": url}


def badge(text: str) -> dict[str, Any]:
    return {"text": str(text), "badge": True}


def _cell(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if isinstance(value, datetime):
        return {"text": f"{localtime(value):%m-%d %H:%M}", "quiet": True}
    return {"text": Truncator(str(value)[: 2 * LONGEST_CELL]).chars(LONGEST_CELL) if value else "—"}


def counted(data: dict[str, Any], noun: str, none: str) -> str:
    """Such as 共 31 个工单，这是最近的 20 个。 `noun` begins with its measure word."""
    count, shown = data["count"], len(data["results"])
    if not count:
        return none
    return f"共 {count} {noun}" + (f"，这里列出 {shown} {noun[0]}。" if shown < count else "。")


def scope_of(*conditions: object) -> str:
    """What a list was narrowed by, to say before its count."""
    said = " · ".join(str(each) for each in conditions if each)
    return f"{said}：" if said else ""
