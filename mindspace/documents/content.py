"""What a report says, and the colours that every format says it in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils.text import Truncator

INK, MUTED, ACCENT, TINT, RULE = "#1b2a33", "#5d6f79", "#0d7482", "#edf6f7", "#dbe5e8"
SERIES_COLOURS = (ACCENT, "#6fc2b4", "#f0b04f", "#8277c9", "#dd7a66")

# These keep a long image to a height that phones can open.
MOST_ROWS = 40
LONGEST_CELL = 100


@dataclass(frozen=True)
class Figure:
    label: str
    value: int | str
    note: str = ""


@dataclass(frozen=True)
class Chart:
    """Bars, grouped by label."""

    title: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Section:
    title: str
    columns: Mapping[str, float]  # heading, relative width
    rows: Sequence[Sequence[object]]
    note: str = ""
    total: int = 0  # how many there are, if `rows` holds only the first
    text: str = ""  # in place of a table

    @property
    def paragraphs(self) -> list[str]:
        return [_printable(line) for line in self.text.splitlines() if line.strip()]

    @property
    def cells(self) -> list[list[str]]:
        return [[_one_line(cell) for cell in row] for row in self.rows[:MOST_ROWS]]

    @property
    def shares(self) -> list[float]:
        return [width / sum(self.columns.values()) for width in self.columns.values()]

    @property
    def remark(self) -> str:
        total = max(self.total, len(self.rows))
        cut = f"共 {total} 条，这里列出前 {MOST_ROWS} 条。" if total > MOST_ROWS else ""
        return self.note + cut or ("" if total or self.text else "没有记录。")


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    figures: Sequence[Figure] = ()
    chart: Chart | None = None
    sections: Sequence[Section] = ()


def _one_line(value: object) -> str:
    return Truncator(_printable(str(value))).chars(LONGEST_CELL, truncate="…")


def _printable(text: str) -> str:
    words = " ".join(text.split())
    return "".join(filter(str.isprintable, words))  # a Word file may hold no control character
