"""From a directive's text to its id, title and steps, as Notion exports it or as people type it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from accounts.names import plain_id
from intents.directives.lines import Kind, Line, first_number_in, lines_of, run_together

_LETTER = "A-Za-zＡ-Ｚａ-ｚ"
_SIGN = f"[{_LETTER}0-9０-９]"
ID = rf"[{_LETTER}]{_SIGN}{{0,15}}(?:[-_－‐-―−]{_SIGN}{{1,20}}){{1,7}}(?!{_SIGN})"
_ID_LINE = re.compile(
    rf"(?:.{{0,20}}?(?:[执執]行指令|run directive)"
    r"|\W{0,6}(?:指令)?(?:[编編][号號]|id)|\W{0,6}指令)"
    rf"[\s:：|｜]{{0,9}}(?P<id>{ID})?",
    re.IGNORECASE,
)
_ID_IN_TITLE = re.compile(rf"(?<!{_SIGN})(?={_SIGN}{{2,8}}(?:\W{_SIGN}{{1,20}}){{2}}\W\d){ID}")
_TITLE_LINE = re.compile(r"\W{0,6}(?:指令)?(?:标题|標題|名称|主题)\s{0,3}[:：|｜]")
_PHASE = re.compile(
    r"\W{0,3}(?:第.{1,3}(?:[阶階]段|部分)|[阶階]段\s?[\d一二三四五六七八九十]|phase\s?\w{1,2}\b)",
    re.IGNORECASE,
)
# What is listed under such a heading is there to be read, and not to be done.
_TOPIC = re.compile(
    r"\W{0,3}(?:指令|任务|项目|补充)?(?:背景|目的|目标|说明|注意|注意事项|备注|验收标准|完成标准"
    r"|附录|参考|参考资料|风险|回滚方案|应急预案|前提){1,2}\W{0,3}$"
)
_ASIDE = re.compile(
    rf"{_TOPIC.pattern}|.{{0,6}}(?:如果|万一|不要|不做|禁止|严禁|暂不|暂缓)|若(?!干)"
)
_SIGNING_OFF = re.compile(r"——|--|以上|谢谢|辛苦|(?:签发|签发人|发起人|署名|日期)\s?[:：]")
LABELLED = re.compile(r"(?P<label>\w{1,8})\s?[:：]\s*(?P<value>.+)")
_CONDITION = re.compile(r".{0,2}(?:先|等|前提|除非|只有|确认)|.{0,20}[后前][再才]")
_EDGES = " \t　:：|｜·-—，,。[]【】"


@dataclass
class Written:
    """One step, as it stands in the text."""

    text: str
    phase: str = ""
    details: list[str] = field(default_factory=list)
    ticked: bool = False

    @property
    def whole(self) -> str:
        return "\n".join([self.text, *self.details])


@dataclass
class Document:
    instruction_id: str = ""
    title: str = ""
    steps: list[Written] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # lines that are part of no step


def read(text: str) -> Document:
    document = Document()
    lines = list(_less_the_head(list(lines_of(text)), document))
    items = [place for place, line in enumerate(lines) if line.kind == Kind.ITEM]
    if len(items) == 1:
        lines[items[0] : items[0] + 1] = run_together(lines[items[0]])
    _gather(lines, document)
    document.steps = [step for step in document.steps if step.text]
    return document


def _less_the_head(lines: list[Line], document: Document) -> Iterator[Line]:
    """Takes the id and the title from the lines before the first step."""
    titles: dict[int, str] = {}  # by how surely each is one
    in_head = True
    id_at = next((place for place, line in enumerate(lines) if "指令编号" in line.text[:9]), 0)
    for place, line in enumerate(lines):
        in_head = in_head and line.kind != Kind.ITEM
        named = _ID_LINE.match(line.text) if line.kind in (Kind.PROSE, Kind.HEADING) else None
        if named and (in_head or (named["id"] and not document.instruction_id)):
            if not named["id"] and "行指令" not in named[0]:
                yield line
                continue
            document.instruction_id = document.instruction_id or plain_id(named["id"] or "")
            rest = line.text[named.end() :]
            start = first_number_in(rest)
            if title := rest[:start].strip(_EDGES):
                titles.setdefault(2, title)
            if start is not None:
                in_head = False
                yield from lines_of(rest[start:])
        elif in_head and (label := _TITLE_LINE.match(line.text)):
            titles.setdefault(0, line.text[label.end() :].strip(_EDGES))
        elif (
            in_head and not titles.keys() & {0, 1, 2} and _may_be_title(line, titles, place < id_at)
        ):
            titles[1 if line.kind == Kind.HEADING else 3] = line.text
        else:
            yield line
    title = titles[min(titles)] if titles else ""
    if within := _ID_IN_TITLE.search(title):
        document.instruction_id = document.instruction_id or plain_id(within[0])
        title = (title[: within.start()] + title[within.end() :]).strip(_EDGES)
    document.title = title[:200]


def _may_be_title(line: Line, titles: dict[int, str], is_above_id: bool) -> bool:
    if not is_above_id and (_PHASE.match(line.text) or _ASIDE.match(line.text)):
        return False
    is_plain = line.kind == Kind.PROSE and not titles and not re.search("[:：|]", line.text)
    return line.kind == Kind.HEADING or is_plain


def _gather(lines: list[Line], document: Document) -> None:
    phase, opener = "", None  # `opener` is the line of the step that is still taking details
    last = max(
        (place for place, line in enumerate(lines) if line.kind in (Kind.ITEM, Kind.CODE)),
        default=0,
    )
    for place, (line, following) in enumerate(zip(lines, _following(lines), strict=True)):
        is_under = opener and (line.indent > opener.indent + 1 or line.kind == Kind.CODE)
        if line.kind == Kind.RULE:
            opener = None
        elif is_under and line.kind != Kind.HEADING:
            document.steps[-1].details.append(line.text)
        elif _heads_a_section(line, following, phase):
            phase, opener = line.text.rstrip(":："), None
            document.unread.append(phase)
        elif line.kind == Kind.ITEM and not _ASIDE.match(phase):
            document.steps.append(Written(line.text, phase, ticked=line.ticked))
            opener = line
        elif opener and not _is_remark(line, opener, closes=place > last):
            document.steps[-1].details.append(line.text)
        else:
            document.unread.append(line.text)
            opener = None
    phases = {step.phase for step in document.steps}
    document.unread = [text for text in document.unread if text not in phases]


def _is_remark(line: Line, step: Line, closes: bool) -> bool:
    """After the last step a plain line speaks of the whole, unless it is plainly that step's."""
    belongs = (
        line.is_bullet
        or step.text.endswith((":", "："))
        or any(kind.match(line.text) for kind in (LABELLED, _CONDITION))
    )
    return bool(_SIGNING_OFF.match(line.text)) or (closes and not belongs)


def _depth(item: Line) -> tuple[bool, int]:
    """Outlines nest as 一、（一） 1. and then the rest, with headings outermost."""
    return not item.is_heading, {"chinese": 0, "chinese_bracketed": 1, "arabic": 2}.get(
        item.style, 3
    )


def _following(lines: list[Line]) -> list[Line | None]:
    """What comes after each line. An item looks past the prose that explains it."""
    found: list[Line | None] = []
    next_line = next_marked = None
    for line in reversed(lines):
        found.append(next_marked if line.kind == Kind.ITEM else next_line)
        next_line = line
        next_marked = next_marked if line.kind == Kind.PROSE else line
    return found[::-1]


def _heads_a_section(line: Line, following: Line | None, phase: str) -> bool:
    if line.kind == Kind.HEADING or (line.kind == Kind.PROSE and _PHASE.match(line.text)):
        return True
    if line.kind == Kind.ITEM and _TOPIC.match(line.text):  # 一、背景
        return line.is_heading or line.style.startswith("chinese")
    if following is None or following.kind != Kind.ITEM:
        return False
    if line.kind == Kind.PROSE:
        is_label = line.text.endswith((":", "：")) or _ASIDE.match(line.text)
        return bool(is_label and following.count <= 1 and following.indent <= line.indent + 1)
    if _depth(following) <= _depth(line):
        return False
    if _PHASE.match(line.text) or following.style == "dotted":
        return True
    is_outer = line.is_heading or (line.style.startswith("chinese") and (line.count == 1 or phase))
    return bool(is_outer and not re.search("[:：].", line.text))
