"""A field of ours that has a column in Notion, and how its value becomes text and back."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import Enum, auto
from typing import Any

from django.utils import timezone

from accounts.errors import Invalid
from accounts.models import Developer, Module
from accounts.names import find_developer, find_module, name_key, plain_id, quoted


class Edits(Enum):
    """What becomes of an edit that is made in Notion."""

    TAKEN = auto()
    TAKEN_IF_UNSET = auto()  # a new row may be read before all its cells are filled in
    IGNORED = auto()
    PUT_BACK = auto()


@dataclass(frozen=True)
class Field:
    name: str
    label: str  # the name of the column that we would create
    type: str  # and its type
    aliases: str = ""
    edits: Edits = Edits.IGNORED
    show: Callable[[Any], str] | None = None  # of the row; by default, the value as it is
    take: Callable[[str], Any] = str
    choices: Mapping[str, str] = field(default_factory=dict)  # each value, with its aliases
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # for a choice that a status lacks
    optional: bool = False  # none of the choices is a value too
    added_if_missing: bool = False  # to a database that has no column for it
    only_shown: bool = False  # not read even from a new row

    @property
    def several(self) -> bool:
        return self.type == "multi_select"

    @property
    def schema(self) -> dict[str, Any]:
        """Of the column that we would create."""
        options = [{"name": name} for name in self.choices]
        return {self.type: {"options": options} if options else {}}

    def text_of(self, row: Any) -> str:
        return self.show(row) if self.show else str(getattr(row, self.name) or "")

    def takes_edits(self, row: Any) -> bool:
        if self.edits is Edits.TAKEN_IF_UNSET:
            return getattr(row, self.name) is None
        return self.edits is Edits.TAKEN

    def value_of(self, text: str) -> Any:
        if self.choices and text not in self.choices and (text or not self.optional):
            raise Invalid(f"{quoted(text)}还没有对应到光湖的哪一种{self.label}。")
        return self.take(text.strip())

    def choice_for(self, option: str) -> str | None:
        """The value that an option such as `✅ 已完成`, `Done` or `P0 紧急` stands for."""
        folded = name_key(option)
        for value, aliases in self.choices.items():
            if folded in map(name_key, [value, *aliases.split()]):
                return value
        return next((value for value in self.choices if folded.startswith(name_key(value))), None)


def names_in(text: str) -> list[str]:
    """`DEV-001 页页` and `页页（DEV-001）` each hold two."""
    return re.findall(r"[^\s()（）·|/]+", text)


def line(limit: int, *, required: bool = False) -> Callable[[str], str]:
    """Text for a field of ours that has a limit. Notion keeps the whole of it."""

    def take(text: str) -> str:
        if required and not text:
            raise Invalid("这一项不能是空的。")
        return text if len(text) <= limit else text[: limit - 1] + "…"

    return take


def person(text: str) -> Developer | None:
    if not text:
        return None
    everyone = list(Developer.objects.all())
    for each in everyone:
        if name_key(each.number) in map(name_key, names_in(text)):
            return each
    return find_developer(text, everyone)


def active_person(text: str) -> Developer | None:
    if (found := person(text)) and not found.is_active:
        raise Invalid(f"{found}已经停用了。")
    return found


def module(text: str) -> Module | None:
    return find_module(text) if text else None


def day(text: str) -> date | None:
    """Of a date, or of a time, which Notion gives in the zone that it was entered in."""
    return date.fromisoformat(text[:10]) if text else None


def moment(text: str) -> datetime:
    read = datetime.fromisoformat(text)
    return read if read.tzinfo else timezone.make_aware(read)


def instruction_id(text: str) -> str:
    plain = plain_id(text)
    return line(64)(plain if plain.isascii() else text)  # words in it keep their spaces
