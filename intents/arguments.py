"""The types of operations' arguments, and the one check that values from every door pass.

A field's `title` names it in errors and cards; a required field's `description` is the question
that 铸渊 asks when it is missing.
"""

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetPydanticSchema,
    StringConstraints,
)
from pydantic.fields import FieldInfo
from pydantic_core import PydanticKnownError, core_schema

from accounts.errors import Invalid
from accounts.models import Developer, Module
from accounts.names import find_developer, find_module, name_key, quoted
from accounts.parsing import Fields, without_nul
from audit import days
from audit.folding import narrow

LONGEST_MESSAGE = 20_000
LONGEST_TITLE = 200


class Missing(Invalid):
    """A required argument was not given. In a conversation this is a question, not an error."""

    is_question = True

    def __init__(
        self, argument: str, sentence: str, question: str, choices: Iterable[str] = ()
    ) -> None:
        super().__init__(sentence)
        self.argument = argument
        self.choices = tuple(choices)
        self.question = question + "、".join(self.choices)


class Arguments(Fields):
    @classmethod
    def _missing(cls, name: str, field: FieldInfo, sentence: str) -> Invalid:
        return Missing(name, sentence, field.description or f"请告诉我{field.title}。")

    @classmethod
    def titled(cls, values: Mapping[str, Any]) -> dict[str, str]:
        """Argument values under their Chinese names."""
        fields = cls.model_fields
        return {str(fields[k].title): str(v) for k, v in values.items() if k in fields}


def _visible(text: str) -> str:
    if all(unicodedata.category(each) in ("Cf", "Zs") for each in text):  # zero-width and the like
        raise ValueError("不能是空的")
    return without_nul(text)


def _text(shortest: int, longest: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=shortest, max_length=longest)


def _as_typed(value: object) -> object:
    if isinstance(value, bool):
        raise PydanticKnownError("int_type")
    if isinstance(value, str):
        return narrow(value).strip().removeprefix("#")
    return value


Title = Annotated[str, _text(1, LONGEST_TITLE), AfterValidator(_visible)]
Name = Annotated[str, _text(1, 40), AfterValidator(_visible)]
Text = Annotated[str, _text(1, LONGEST_MESSAGE), AfterValidator(_visible)]
TextOrBlank = Annotated[str, _text(0, LONGEST_MESSAGE), AfterValidator(without_nul)]
AS_TYPED = BeforeValidator(_as_typed)  # for whole numbers: １２ and #12 are 12
Number = Annotated[int, Field(ge=1, le=10**12), AS_TYPED]


def one_of(values: Iterable[str]) -> GetPydanticSchema:
    """One of a few words, in any width or letter case."""
    choices = {name_key(value): value for value in values}

    def choose(typed: str) -> str:
        if choice := choices.get(name_key(typed)):
            return choice
        nearest = get_close_matches(name_key(typed), choices, n=1, cutoff=0.6)
        hint = f"，最接近的是「{choices[nearest[0]]}」" if nearest else ""
        raise ValueError(f"不能是{quoted(typed)}，可以选：{'、'.join(choices.values())}{hint}")

    return _read_by(choose, str, enum=list(choices.values()))


def named(find: Callable[[str], Any], name_of: Callable[[Any], str]) -> GetPydanticSchema:
    """A name on the way in and out; the handler gets the row that it stands for."""
    return _read_by(find, name_of)


def _read_by(
    read: Callable[[str], Any], write: Callable[[Any], str], **json: Any
) -> GetPydanticSchema:
    schema = core_schema.no_info_after_validator_function(
        read,
        core_schema.str_schema(strip_whitespace=True, min_length=1, max_length=LONGEST_TITLE),
        serialization=core_schema.plain_serializer_function_ser_schema(
            write, when_used="unless-none"
        ),
    )
    return GetPydanticSchema(lambda *_: schema, lambda *_: {"type": "string", **json})


def or_word(
    word: str, read: Callable[[str], Any], write: Callable[[Any], str], **json: Any
) -> GetPydanticSchema:
    """A value, or one word in its place, such as NONE. The handler gets that word as it is."""
    return _read_by(
        lambda typed: word if name_key(typed) == name_key(word) else read(typed),
        lambda value: word if value == word else write(value),
        **json,
    )


_PERIOD_FORMS = [*days.PERIODS, "2027-01-04..2027-01-10"]

Day = Annotated[date, _read_by(days.read_day, str, format="date")]
Moment = Annotated[
    datetime, _read_by(days.read_moment, days.write_moment, examples=["2027-01-08T15:00"])
]
Span = Annotated[days.Period, _read_by(days.read_period, str, examples=_PERIOD_FORMS)]
DayOrNone = Annotated[
    date | str, or_word("NONE", days.read_day, str, examples=["2027-01-08", "NONE"])
]
SpanOrOverdue = Annotated[
    days.Period | str,
    or_word("overdue", days.read_period, str, examples=["overdue", *_PERIOD_FORMS]),
]
ModuleName = Annotated[Module, named(find_module, lambda module: module.name)]
DeveloperName = Annotated[Developer, named(find_developer, lambda each: each.number)]


def _find_member(typed: str) -> Developer:
    return find_developer(typed, Developer.objects.people())


MemberName = Annotated[Developer, named(_find_member, lambda each: each.number)]  # active, no agent
MemberOrAll = Annotated[Developer | str, or_word("ALL", _find_member, lambda each: each.number)]
