"""Folding that keeps each character in its place, and how a character sounds."""

import unicodedata
from functools import cache, lru_cache

from audit.folding import fold

_SAME_AS = {"’": "'", "–": "-", "‑": "-", "〇": "零", "妳": "你", "著": "着", "\n": "\n"}


def fold_in_place(typed: str) -> str:
    """As long as `typed`, so that a place in one is the same place in the other."""
    return "".join(map(_fold_character, typed))


def squeeze(typed: str) -> str:
    """Only the letters and digits, for comparing names."""
    return "".join(filter(str.isalnum, fold_in_place(typed)))


@cache
def sound(character: str) -> str:
    """A character's pinyin without its tone, which is all that an input method goes by."""
    from pypinyin import lazy_pinyin  # its dictionaries take a fifth of a second to load

    return lazy_pinyin(character)[0]


@lru_cache(maxsize=20_000)
def _fold_character(character: str) -> str:
    if character in _SAME_AS:
        return _SAME_AS[character]
    if character.isspace() or unicodedata.category(character) in ("Cc", "Cs", "Cf", "Mn"):
        return " "
    return fold(character)[0]
