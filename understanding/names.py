"""Which person, agent or module some words name."""

from collections.abc import Iterable

from understanding.folding import fold_in_place, sound, squeeze
from understanding.types import Directory

Named = tuple[str, str]  # what the operation takes, and what people call it


def named(words: str, rows: Iterable[tuple[str, Iterable[str]]]) -> list[Named]:
    """Those that fit best: by the whole name, by its sound, or by a part (草莓, 肥猫哥)."""
    typed = squeeze(words[:60])
    names = [(key, name, squeeze(name)) for key, its in rows for name in (key, *its)]
    tests = (
        lambda name: name == typed,
        lambda name: min(len(name), len(typed)) > 1 and _is_part(name, typed),
        lambda name: len(name) == len(typed) and list(map(sound, name)) == list(map(sound, typed)),
    )
    for fits in tests:
        if found := {key: name for key, name, plain in names if fits(plain)}:
            return list(found.items())
    return []


def _is_part(name: str, typed: str) -> bool:
    if typed.isascii():  # status-bord is a slip, to be asked about
        return len(typed) > 3 and typed.isalpha() and typed in name
    return typed in name or (name in typed and len(typed) - len(name) <= 2)


def last_named(text: str, directory: Directory, but: str | None) -> str | None:
    """The member whom a 他 or 她 after `text` would mean."""
    folded = fold_in_place(text[-200:])
    places = {
        number: folded.rfind(fold_in_place(name))
        for number, name in directory.people
        if number != but
    }
    return max((n for n in places if places[n] >= 0), key=places.__getitem__, default=None)
