"""In 提醒我看18号 the same words are the reminder's text and may name its ticket."""

import re
from dataclasses import replace

from understanding.marks import Part, Span

_WAVERING = 0.15
_BOTH = ("content", "ticket")
# A verb and a number. A preposition is no errand: 提醒我到18号 may mean until that day.
_ERRAND = re.compile(r"(?:提醒我?)?((?![我到至在从于])[一-鿿]\d+号?)\W*")


def with_errand(text: str, part: Part) -> Part:
    """A token has one role, so the network wavers between the two. The words are kept whole."""
    if part.kind != "set_reminder" or part.doubts.get("content", 0) < _WAVERING:
        return part
    others = [span for span in part.spans if span.role not in _BOTH]
    if not others or part.spans[: len(others)] != others:
        return part
    if not (errand := _ERRAND.fullmatch(text, others[-1].end, part.end)):
        return part
    tickets = [span for span in part.spans if span.role == "ticket"]
    doubts = {name: doubt for name, doubt in part.doubts.items() if name not in _BOTH}
    return replace(part, spans=[*others, Span("content", *errand.span(1)), *tickets], doubts=doubts)
