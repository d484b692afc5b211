"""What each line of a directive is. Every pattern is anchored or bounded, so time is linear."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from cn2an import cn2an

_COUNT = "[一二三四五六七八九]?十[一二三四五六七八九]?|[一二三四五六七八九]"
_NUMBER = re.compile(
    rf"""(?P<dotted>\d{{1,2}})[.．]\d{{1,2}}(?:[.．、]|(?=\s))
    | (?:步骤|步驟|step)\s?(?P<named>\d{{1,3}}|{_COUNT})(?:\s?[:：.．、·]|(?=\s))
    | 第\s?(?P<nth>\d{{1,3}}|{_COUNT})\s?步[:：、，,.．]?
    | (?P<arabic>\d{{1,3}})[ 　]?[.．、。)）]
    | [(（]\s?(?P<bracketed>\d{{1,3}})\s?[)）][.．、]?
    | (?P<chinese>{_COUNT})[、.．]
    | [(（]\s?(?P<chinese_bracketed>{_COUNT})\s?[)）][、.．]?
    | (?P<circled>[①-⒛㈠-㈩])[、.．]?""",
    re.VERBOSE | re.IGNORECASE,
)
_BULLET = re.compile(r"[-*+－＊•·](?:\s+|(?=[\[［]))")
_BOX = re.compile(r"[\[［【]\s?(?P<tick>[xXｘＸ✓✔√])?\s?[\]］】]|[☐□⬜]|(?P<ticked>[☑☒✅])")
_HEADING = re.compile(r"[#＃]{1,6}(?![#＃\d])")  # #12 is a ticket
_RULE = re.compile(r"[-*_=—\s]{3,}|</?aside>")
_EMPHASIS = re.compile(r"\*\*([^*]+)\*\*|`([^`]+)`|\\([!-/:-@\[-`{-~])")
_INVISIBLE = str.maketrans("", "", "\ufeff\u200b")
_BREAKS = "；;。，,"


class Kind(Enum):
    ITEM = auto()
    HEADING = auto()
    RULE = auto()
    CODE = auto()
    PROSE = auto()


@dataclass(frozen=True)
class Line:
    kind: Kind
    text: str  # as typed, less its markup
    indent: int = 0
    is_bullet: bool = False
    # Of an item:
    style: str = ""  # how it is numbered
    count: int = 0
    is_heading: bool = False
    ticked: bool = False


def lines_of(text: str) -> Iterator[Line]:
    """Blank lines say nothing, so there are none."""
    rows = [row for row in text.translate(_INVISIBLE).splitlines() if row.strip()]
    if len(rows) > 2 and _is_fence(rows[0]) and _is_fence(rows[-1]):  # copied from a chat
        rows = rows[1:-1]
    fenced, count = False, 0
    for row in rows:
        if _is_fence(row):
            fenced = not fenced
        elif fenced:
            yield Line(Kind.CODE, row.strip())
        else:
            line = _line(row, expected=count + 1)
            count = line.count or count
            yield line


def _is_fence(row: str) -> bool:
    return row.lstrip().startswith("```") and row.count("```") == 1


def _line(row: str, expected: int) -> Line:
    margin = row[: len(row) - len(row.lstrip())]
    indent = len(margin.replace("　", "  ").expandtabs(4))
    text = row.strip()
    if _RULE.fullmatch(text):
        return Line(Kind.RULE, "")
    text = _EMPHASIS.sub(lambda found: found[found.lastindex or 0], text)
    heading, text = _take(_HEADING, text)
    bullet, text = _take(_BULLET, text)
    box, text = _take(_BOX, text)
    number = _NUMBER.match(text)
    if number and _is_decimal(number) and _count(number) not in (1, expected):
        number = None
    if not (number or box):
        return Line(Kind.HEADING if heading else Kind.PROSE, text, indent, bool(bullet))
    if number:
        later_box, text = _take(_BOX, text[number.end() :].lstrip())
        box = box or later_box
    struck = len(text) > 4 and text.startswith("~~") and text.endswith("~~")
    return Line(
        Kind.ITEM,
        text[2:-2] if struck else text,
        indent,
        style=str(number.lastgroup) if number else "box",
        count=_count(number) if number else 0,
        is_heading=bool(heading),
        ticked=struck or bool(box and box.lastgroup),
    )


def _take(pattern: re.Pattern[str], text: str) -> tuple[re.Match[str] | None, str]:
    found = pattern.match(text)
    return found, text[found.end() :].lstrip(" \t　\xa0\ufe0f") if found else text


def _is_decimal(number: re.Match[str]) -> bool:
    """3.5倍 is no step, though 2.12号工单 after step 1 is."""
    return number[0][-1] in ".．" and number.string[number.end() : number.end() + 1].isdigit()


def _count(number: re.Match[str]) -> int:
    typed = number[number.lastindex or 0]
    if typed.isdecimal():
        return int(typed)
    return int(unicodedata.numeric(typed) if len(typed) == 1 else cn2an(typed))


def first_number_in(text: str) -> int | None:
    """Where steps begin in a line such as 执行指令 …：1. 生成周报."""
    firsts = (each for each in _numbers_in(text) if _count(each) == 1)
    return next((each.start() for each in firsts), None)


def run_together(item: Line) -> list[Line]:
    """The steps of 1. 生成周报 2. 关闭工单3, typed on one line."""
    cuts: list[re.Match[str]] = []
    for number in _numbers_in(item.text):
        if number.lastgroup == item.style and _count(number) == item.count + len(cuts) + 1:
            cuts.append(number)
        elif _count(number) == 1 and not cuts:  # a list within the step's own text
            return [item]
    starts = [0, *(each.end() for each in cuts)]
    ends = [*(each.start() for each in cuts), len(item.text)]
    texts = [item.text[start:end].strip() for start, end in zip(starts, ends, strict=True)]
    return [replace(item, text=text.rstrip(_BREAKS) if cuts else text) for text in texts]


def _numbers_in(text: str) -> Iterator[re.Match[str]]:
    for number in _NUMBER.finditer(text):
        before = text[number.start() - 1 : number.start()]
        if not before.strip() or before in _BREAKS + "：:" or number[0][0] in "(（":
            yield number
