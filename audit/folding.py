"""The one way in which text is made comparable, however it was typed."""

import unicodedata
from functools import cache
from typing import Any

_FIRST_IDEOGRAPH = 0x3400


def narrow(text: str) -> str:
    """Full-width and other compatibility forms become the plain ones: ＡＰＩ is API."""
    return unicodedata.normalize("NFKC", text)


def fold(text: str) -> str:
    """Drops width, letter case and the difference of traditional from simplified characters."""
    return narrow(text).casefold().translate(_SIMPLIFIED)


class _Simplified(dict[int, str]):
    """Character by character, so that a part of a text folds to a part of the folded text."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        is_han = code >= _FIRST_IDEOGRAPH and character.isalpha()
        self[code] = _converter().convert(character) if is_han else character
        return self[code]


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


_SIMPLIFIED = _Simplified()
