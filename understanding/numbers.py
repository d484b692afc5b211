"""Numbers in digits or in Chinese."""

import re

from cn2an import cn2an

from understanding.folding import fold_in_place

_CHINESE = re.compile("[零一二两三四五六七八九十百千]+")
_ROUGH = re.compile("一两|两三")


def in_digits(words: str) -> str:
    """Folded, with 十二 as 12."""
    return _CHINESE.sub(_digits, fold_in_place(words))


def numbers_in(words: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d{1,12}", in_digits(words))]


def _digits(found: re.Match[str]) -> str:
    try:
        return found[0] if _ROUGH.fullmatch(found[0]) else str(int(cn2an(found[0][:12], "smart")))
    except ValueError:
        return found[0]
