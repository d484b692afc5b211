"""Which tickets some words point at: by number, range, place in a list or words of the title."""

import re
from collections.abc import Sequence
from functools import lru_cache

from understanding.folding import squeeze
from understanding.numbers import in_digits
from understanding.types import Context, Titled

LONGEST_RANGE = 500
_NUMBERS = re.compile(r"(?:\W*(?:工单|单)?\W*\d{1,12}号?(?:工单|单)?[\W和跟与]*)+")
_RANGE = re.compile(r"\W*(\d{1,12})号?\s*[到至~-]\W*(\d{1,12})号?")
_PLACE = re.compile(r"(倒数|最后|[最后]?[前后]|头|最?[上下]面)?(第)?(\d{1,3})?[那这]?[个条张单项]?")
_PLACES = re.compile(r"第(\d{1,3})个?[、和,]?第?(\d{1,3})个?")
ENOUGH = 0.5  # of the words have to stand in the title
RETOLD = 0.6
MARGIN = 0.2  # by which the best title has to lead

_squeezed = lru_cache(maxsize=2000)(squeeze)  # the same titles are looked through again and again


def is_range(words: str) -> bool:
    return bool(_RANGE.fullmatch(in_digits(words)))


def counted(words: str, context: Context) -> list[int] | None:
    """None if the words are no number or place; empty if the list in view has no such place."""
    plain, shown = in_digits(words).strip(), list(context.listed or context.focus.tickets)
    if ends := _RANGE.fullmatch(plain):
        numbers = range(int(ends[1]), int(ends[2]) + 1)
        return list(numbers) if len(numbers) <= LONGEST_RANGE else []
    if len(plain) < 200 and _NUMBERS.fullmatch(plain):
        return [int(each) for each in re.findall(r"\d+", plain)]
    if both := _PLACES.fullmatch(plain):
        places = [int(each) for each in both.groups()]
        return [shown[n - 1] for n in places] if all(1 <= n <= len(shown) for n in places) else []
    if (place := _PLACE.fullmatch(plain)) and (place[1] or place[2]):
        count = int(place[3] or 1)
        if not 1 <= count <= len(shown):
            return []
        from_end = bool(re.search("[倒后下]", place[1] or ""))
        picked = shown[-count:] if from_end else shown[:count]
        return [picked[0 if from_end else -1]] if place[2] else picked
    return None


def titled(words: str, context: Context) -> tuple[list[Titled], bool]:
    """The tickets whose titles fit best, and whether they fit well."""
    fits = {each: fit(words[:200], each.title) for each in context.backlog.resembling(words)}
    best = max(fits.values(), default=0)
    close = sorted((t for t in fits if fits[t] > max(best - MARGIN, 0)), key=lambda t: -fits[t])
    return _likeliest(close, context), best >= ENOUGH and len(words) > 1


def retold(text: str, context: Context) -> Titled | None:
    """The open ticket whose title a complaint all but repeats."""
    fits = {t: fit(t.title, text[:200]) for t in context.backlog.resembling(text) if t.is_open}
    return max((each for each in fits if fits[each] >= RETOLD), key=fits.__getitem__, default=None)


def fit(words: str, title: str) -> float:
    """The share of the words' characters that stand in the title, more so beside a neighbour."""
    said, title = _squeezed(words), _squeezed(title)
    paired = {n + step for n in range(len(said) - 1) if said[n : n + 2] in title for step in (0, 1)}
    alone = sum(c in title for n, c in enumerate(said) if n not in paired and not c.isascii())
    return (len(paired) + alone / 2) / len(said) if paired else float(bool(said) and said in title)


def _likeliest(tickets: Sequence[Titled], context: Context) -> list[Titled]:
    """One that is in view comes before one that is not, and an open one before a closed one."""
    for in_view in (context.focus.tickets, context.listed):
        if seen := [each for each in tickets if each.number in in_view]:
            return seen
    return [each for each in tickets if each.is_open] or list(tickets)
