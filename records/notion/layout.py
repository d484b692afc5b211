"""Which column holds which field in one database, and what its options mean."""

from dataclasses import dataclass
from functools import cached_property

from accounts.names import name_key
from audit.masking import mask
from integrations.notion.properties import WITH_OPTIONS, Column, Json
from records.models import SANDBOX_TAG
from records.notion.fields import Field, names_in
from records.notion.models import Mirror
from records.notion.tables import KEY, TABLES


def fits(field: Field, column: Column) -> bool:
    if field.type == "title" or field is KEY:
        return column.type == field.type
    if field.type == "date":
        return column.type in ("date", "created_time")
    if field.several:
        return column.type in ("multi_select", "rich_text")
    read_only = ("people", "created_by") if field.name in ("author", "assignee") else ()
    return column.type in ("rich_text", *WITH_OPTIONS, *read_only)


def guess_columns(fields: tuple[Field, ...], columns: list[Column]) -> dict[str, str]:
    """The title by its type, and the others by name, the likeliest alias first."""
    chosen: dict[str, str] = {}
    for field in fields:
        free = {
            name_key(column.name): column.id
            for column in columns
            if fits(field, column) and column.id not in chosen.values()
        }
        names = (
            free if field.type == "title" else map(name_key, [field.label, *field.aliases.split()])
        )
        if column_id := next((free[name] for name in names if name in free), None):
            chosen[field.name] = column_id
    return chosen


@dataclass
class Slot:
    """A field in its column. Both ways it deals in our words: `✅ 已完成` reads as `已完成`."""

    field: Field
    column: Column
    corrections: dict[str, str]
    tag: str

    @property
    def id(self) -> str:
        return f"{self.field.name}:{self.column.id}"

    @cached_property
    def meanings(self) -> dict[str, str]:
        """Each option that has one. Of several with the same, the first is the one to write."""
        options, choice_for = self.column.options, self.field.choice_for
        ranked: list[dict[str, str | None]] = [
            {name: name for name in options if name in self.field.choices},
            {name: choice_for(name) for name in options},
            {name: self.corrections.get(name) for name in options},
            {name: choice_for(group) for name, group in options.items()},
        ]
        found: dict[str, str] = {}
        for guesses in ranked:
            for name, value in guesses.items():
                if value and self.corrections.get(name, value) == value:
                    found.setdefault(name, value)
        return found

    def read(self, page: Json) -> str | None:
        text = self.column.read(page, self.field.several)
        return text and self.meaning_of(text)

    def meaning_of(self, text: str) -> str:
        if self.field.choices:
            return self.meanings.get(text) or self.field.choice_for(text) or text
        return mask(text.removeprefix(self.tag))

    def spelling_of(self, text: str) -> str:
        """The team's own option for our text, where the column has one."""
        if (
            not text
            or self.field.several
            or (text in self.column.options and not self.field.choices)
        ):
            return text
        if self.field.choices:
            fitting = [name for name, value in self.meanings.items() if value == text]
            if not fitting and self.column.type == "status" and text in self.field.stand_ins:
                return self.spelling_of(self.field.stand_ins[text])
        else:
            fitting = [name for name in self.column.options if _is_called(name, text)]
        return fitting[0] if fitting else self.tag + text


def _is_called(option: str, text: str) -> bool:
    if not name_key(text):
        return False
    # Among an option's words only a developer's number is certain to mean the same.
    numbers = [word for word in names_in(option) if "-" in text and text.isupper()]
    return name_key(text) in map(name_key, [option, *numbers])


class Layout:
    def __init__(self, mirror: Mirror) -> None:
        self.mirror = mirror
        self.table = TABLES[mirror.table]
        self.columns = {each["id"]: Column(**each) for each in mirror.schema}
        self.slots = {
            field.name: Slot(
                field,
                column,
                mirror.options.get(field.name, {}),
                f"{SANDBOX_TAG} " if mirror.sandbox and field.type == "title" else "",
            )
            for field in self.table.fields
            if (column := self.columns.get(mirror.columns.get(field.name))) and fits(field, column)
        }

    def read(self, page: Json) -> list[tuple[Slot, str]]:
        texts = ((slot, slot.read(page)) for slot in self.slots.values())
        return [(slot, text) for slot, text in texts if text is not None]

    def cells(self, page: Json) -> dict[str, str]:
        """By the name of the field."""
        return {slot.field.name: text for slot, text in self.read(page)}
