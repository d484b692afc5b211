"""Text that stays text. Clients disagree about escapes, so full-width look-alikes are used."""

import re
from dataclasses import dataclass
from urllib.parse import quote

_FULL_WIDTH = 0xFEE0
_MENTIONS = {ord(mark): ord(mark) + _FULL_WIDTH for mark in "@<>"}
_MARKDOWN = {ord(mark): ord(mark) + _FULL_WIDTH for mark in "\\`*_~[]|&!"}
# Clients make a link of anything like a host. None of these suffixes is a top-level domain.
_FILE = "html?|css|js|json|txt|csv|xlsx?|docx?|pdf|png|jpe?g|gif|webp|svg|mp4|sql|log|ya?ml"
_LINK_LIKE = re.compile(
    rf":(?=//) | (?<=[a-z0-9]) \. (?=[a-z]{{2}}) (?!(?:{_FILE})\b) | (?<=\d) \. (?=\d+\.\d+\.\d)",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_NO_BLOCK = "\u200b"  # after it, a line cannot open a heading, a list, a rule or a code block


@dataclass(frozen=True)
class Span:
    text: str  # anybody's, on one line
    url: str = ""  # ours


Line = list[Span]


def as_plain(line: Line) -> str:
    """It mentions nobody and holds no link."""
    return _tamed("".join(span.text for span in line))


def as_markdown(line: Line) -> str:
    pieces = []
    for span in line:
        text = _tamed(span.text).translate(_MARKDOWN)
        pieces.append(f"[{text}]({quote(span.url, safe=':/?=&%#+')})" if span.url else text)
    return _NO_BLOCK + "".join(pieces)


def _tamed(text: str) -> str:
    unlinked = _LINK_LIKE.sub(lambda mark: chr(ord(mark[0]) + _FULL_WIDTH), text)
    return unlinked.translate(_MENTIONS)
