"""Where bytes become text, for every reader of people's files."""

from typing import NamedTuple


class Decoded(NamedTuple):
    text: str
    charset: str


def decode(content: bytes) -> Decoded:
    """A byte order mark decides, then UTF-8, then GB18030, which is what Chinese Windows saves."""
    from bs4 import UnicodeDammit

    found = UnicodeDammit(content, user_encodings=["utf-8", "gb18030"])
    return Decoded(found.unicode_markup or "", found.original_encoding or "utf-8")
