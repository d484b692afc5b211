"""Finding people and modules by what was typed, and naming the nearest when there is none."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TypeVar

from django.utils.text import Truncator

from accounts.errors import Invalid, NotFound
from accounts.models import Developer, Module
from audit.folding import fold, narrow

T = TypeVar("T")


class Misnamed(NotFound):
    """Nothing has the name that was typed, but `nearest` is close to it."""

    def __init__(self, sentence: str, typed: str, nearest: str) -> None:
        super().__init__(sentence)
        self.typed = typed
        self.nearest = nearest


def name_key(text: str) -> str:
    """Drops what does not tell names apart: separators and leading zeros too."""
    plain = fold(text)
    return "".join(re.sub(r"^0+(?=\d)", "", part) for part in re.findall(r"\d+|[^\W\d_]+", plain))


def plain_id(typed: str) -> str:
    """DEV-001 or ZY-OPS-2027-0102-001, in whatever width, case and dashes it was typed."""
    return re.sub(r"[\s_‐-―−-]+", "-", narrow(typed).strip()).upper()


def quoted(text: object) -> str:
    return f"「{Truncator(str(text)).chars(40)}」"


def _find(kind: str, typed: str, rows: Mapping[T, Iterable[str]]) -> T:
    names = [(name, row) for row, its_names in rows.items() for name in its_names]
    wanted = name_key(typed[:200])
    found = {row for name, row in names if name == typed}
    found = found or {row for name, row in names if wanted and name_key(name) == wanted}
    if len(found) > 1:
        raise Invalid(f"{quoted(typed)}可能是{'、'.join(sorted(map(str, found)))}，请说得具体些。")
    if found:
        return found.pop()
    missing = f"没有找到{kind}{quoted(typed)}。"
    by_key = {name_key(name): (name, row) for name, row in names}
    for nearest in get_close_matches(wanted, by_key, n=1, cutoff=0.3):
        name, row = by_key[nearest]
        raise Misnamed(f"{missing}你是说 {row} 吗？", typed, name)
    raise NotFound(missing)


def find_developer(
    typed: str, among: Iterable[Developer] | None = None, kind: str = "成员"
) -> Developer:
    """By number or name; among everyone, agents too, unless told otherwise."""
    developers = Developer.objects.all() if among is None else among
    return _find(kind, typed, {each: (each.number, each.name) for each in developers})


def find_module(typed: str) -> Module:
    return _find("模块", typed, {each: (each.name, *each.aliases) for each in Module.objects.all()})
