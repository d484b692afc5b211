"""Notion's columns, and the cells in them as plain text."""

from dataclasses import dataclass
from typing import Any, Self

from accounts.errors import Invalid
from accounts.names import quoted

Json = dict[str, Any]

TEXT_ITEM_LIMIT = 2000  # UTF-16 units
OPTION_LIMIT = 100
BETWEEN = ", "  # several options in one text; no option can hold a comma
WITH_OPTIONS = ("select", "status", "multi_select")
WRITABLE = ("title", "rich_text", "date", *WITH_OPTIONS)


@dataclass(frozen=True)
class Column:
    id: str  # outlives a renaming
    name: str
    type: str
    options: dict[str, str]  # each option's name, with that of its group if it is a status

    @classmethod
    def described_by(cls, schema: Json) -> Self:
        details = schema[schema["type"]] if schema["type"] in WITH_OPTIONS else {}
        groups = {
            option_id: group["name"]
            for group in details.get("groups", [])
            for option_id in group["option_ids"]
        }
        options = {each["name"]: groups.get(each["id"], "") for each in details.get("options", [])}
        return cls(schema["id"], schema["name"], schema["type"], options)

    @property
    def writable(self) -> bool:
        return self.type in WRITABLE

    def read(self, page: Json, several: bool = False) -> str | None:
        """None if the column was dropped or retyped. Unless `several`, only the first option."""
        for cell in page["properties"].values():
            if (cell["id"], cell["type"]) == (self.id, self.type):
                return _text_of(cell, several)
        return None

    def cell(self, text: str, several: bool = False) -> Json:
        if self.type in ("title", "rich_text"):
            return {self.type: rich_text(text)}
        if self.type == "date":
            return {"date": {"start": text} if text else None}
        names = [name for name in (text.split(BETWEEN) if several else [text]) if name]
        for name in names:
            if name not in self.options:
                self._require_possible_option(name)
        if self.type == "multi_select":
            return {"multi_select": [{"name": name} for name in names]}
        return {self.type: {"name": text} if text else None}

    def _require_possible_option(self, text: str) -> None:
        if self.type == "status":
            raise Invalid(f"「{self.name}」列没有{quoted(text)}这个选项，请在 Notion 里加上。")
        if "," in text or _units(text) > OPTION_LIMIT:
            raise Invalid(
                f"{quoted(text)}放不进「{self.name}」列：选项不能带英文逗号，也不能超过 "
                f"{OPTION_LIMIT} 个字。请换个说法，或在 Notion 里把这一列改成文本。"
            )


def rich_text(text: str) -> list[Json]:
    """Split between whole characters: an emoji counts twice towards Notion's limit."""
    items, start = [], 0
    while piece := text[start : start + TEXT_ITEM_LIMIT]:
        while (excess := _units(piece) - TEXT_ITEM_LIMIT) > 0:
            piece = piece[: -((excess + 1) // 2)]
        items.append({"type": "text", "text": {"content": piece}})
        start += len(piece)
    return items


def plain_text(items: list[Json]) -> str:
    """Without what no database of ours can store: NUL, and half of an emoji."""
    text = "".join(item["plain_text"] for item in items).replace("\0", "")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _text_of(cell: Json, several: bool) -> str:
    value = cell[cell["type"]]
    if value is None or value == []:
        return ""
    match cell["type"]:
        case "title" | "rich_text":
            return plain_text(value)
        case "select" | "status" | "created_by":
            return value.get("name") or ""
        case "multi_select" | "people":
            return BETWEEN.join(
                each.get("name") or "" for each in (value if several else value[:1])
            )
        case "date":
            return str(value["start"])
        case _:
            return str(value)
