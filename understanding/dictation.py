"""Odd words in a dictated text should cast no doubt on the order that dictates them."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from understanding.marks import FREE_TEXT, Part, Span

# One clause after a colon or 标题是. After a pause, more may be said than the text.
_DICTATED = re.compile(r"(.{2,40}?(?:[：:]|(标题[是为叫])) *)(?:[^，,；;。\s]|(?<=[!-~]) )+")
_STAND_IN = "目录页白屏"


def reread(
    text: str, parts: list[Part], is_sure: bool, mark: Callable[[str], list[Part]]
) -> list[Part] | None:
    """The parts as marked with plain words in place of the text; None if that cannot help."""
    if not (said := _DICTATED.fullmatch(text)) or len(parts) != 1:
        return None
    start, heard = said.end(1), parts[0]
    inside = [span for span in heard.spans if span.end > start]
    texts = [span for span in inside if span.role in FREE_TEXT]
    is_overlooked = bool(said[2]) and (not texts or text[start : texts[0].start].isalnum())
    is_split = any(one.end == other.start for one, other in pairwise(texts))
    if not is_overlooked and (texts != inside or (is_sure and not is_split)):
        return None
    *earlier, plain = mark(said[1] + _STAND_IN)
    if earlier or plain.kind != heard.kind or (plain.flags != heard.flags and not is_overlooked):
        return None
    if not plain.spans or (last := plain.spans[-1]).role not in FREE_TEXT or last.start != start:
        return None
    spans = [*plain.spans[:-1], Span(last.role, start, len(text))]
    return [replace(plain, end=len(text), spans=spans)]
