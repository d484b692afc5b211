"""Labelled turns, each with the context that it was said in."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from understanding.marks import OPERATIONS, Part, Span
from understanding.training.days import Day
from understanding.types import Directory

PEOPLE = ("冰朔", "页页", "肥猫", "燕樊", "之之", "小草莓", "花尔", "桔子", "匆匆那年", "Awen")
AGENTS = (("AG-SY-01", "霜砚"), ("AG-ZY-01", "铸渊"))

Marked = TypeVar("Marked", Part, Span)


@dataclass(frozen=True)
class Example:
    text: str
    parts: tuple[Part, ...]
    directory: Directory
    last: str = ""  # the operation before it
    asked: str = ""
    opens: bool = True  # its dialogue, so that it can lean on nothing
    is_single: bool = False  # it comes from no dialogue

    def with_text(self, start: int, end: int, words: str) -> "Example":
        """The same with other words in one place, which lies in one span or in none."""
        shift = len(words) - (end - start)

        def moved(marked: Marked) -> Marked:
            begins = marked.start + shift * (marked.start >= end)
            return replace(marked, start=begins, end=marked.end + shift * (marked.end >= end))

        parts = (replace(moved(p), spans=[moved(s) for s in p.spans]) for p in self.parts)
        return replace(self, text=self.text[:start] + words + self.text[end:], parts=tuple(parts))


def examples_of(days: Iterable[Day]) -> list[Example]:
    examples = []
    for day in days:
        people = tuple((f"DEV-{n}", name) for n, name in enumerate(PEOPLE))
        directory = Directory(people, AGENTS, tuple(day.modules.items()))
        for dialogue in day.dialogues:
            last = asked = ""
            for place, turn in enumerate(dialogue):
                if day.is_single_sentences:
                    place, last, asked = 0, "", ""
                parts = tuple(turn.parts)
                examples.append(
                    Example(
                        turn.text, parts, directory, last, asked, not place, day.is_single_sentences
                    )
                )
                for part in parts:
                    if part.kind == "complaint":  # which is answered with a draft
                        last = "create_ticket"
                    elif part.kind in OPERATIONS:
                        last = "help" if part.is_how else part.kind
                asked = turn.asked or (asked if parts[0].kind in ("pause", "yes") else "")
    return examples
