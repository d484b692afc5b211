"""Multiplies labelled turns: other values, typos, punctuation, contexts and frames."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from understanding.folding import sound
from understanding.marks import FREE_TEXT, OPERATIONS, Part, Span
from understanding.training.composing import Composer
from understanding.training.examples import PEOPLE, Example
from understanding.types import Directory

_WORDINGS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_NAMING = ("assignee", "of", "by", "person")
_QUESTIONS = [
    *[("create_ticket", "title")] * 4,
    *[("update_ticket", role) for role in ("ticket", "ticket", "note", "assignee", "due")],
    *[("submit_syslog", "content"), ("create_broadcast", "content"), ("delete_ticket", "ticket")],
    *[("set_reminder", "at"), ("set_reminder", "content"), ("deploy_to_preview", "module")],
]


def _is_write(part: Part) -> bool:
    return part.kind in OPERATIONS and not part.kind.startswith(("query_", "help"))


def _stands_alone(example: Example) -> bool:
    return not any(p.flags.keys() & {"again", "fix"} for p in example.parts) and not example.asked


class Varier:
    def __init__(self, examples: Sequence[Example], titles: Sequence[str], seed: int) -> None:
        self.random = Random(seed)
        self.examples = examples
        self.values: dict[tuple[str, str], list[str]] = defaultdict(list)
        for example in examples:
            for part in example.parts:
                for span in part.spans:
                    words = example.text[span.start : span.end]
                    self.values[self._pool(part.kind, span.role, words)].append(words)
        self.values["", "title"] += titles
        # Any stretch of a title may recall it, be searched for or be a label.
        for title in titles:
            start = self.random.randrange(max(1, len(title) - 3))
            self.values["words", "ticket"].append(title[: self.random.randint(2, 6)].strip())
            self.values["", "about"].append(
                title[start : start + self.random.randint(2, 4)].strip()
            )
        for role in ("label", "unlabel", "tagged"):
            self.values["", role] += _WORDINGS["labels"].split()
        single = [e for e in examples if len(e.parts) == 1 and _stands_alone(e) and e.opens]
        self.orders = [e for e in single if e.parts[0].kind in OPERATIONS and e.parts[0].urge == 1]
        self.orders = [e for e in self.orders if not e.parts[0].is_how]
        self.orders_of: dict[Directory, list[Example]] = defaultdict(list)
        for order in self.orders:
            self.orders_of[order.directory].append(order)
        chat = (each for each in examples if [part.kind for part in each.parts] == ["chat"])
        self.remarks = [e.text for e in chat if 3 < len(e.text) < 20 and not e.parts[0].spans]
        # Short and bare, so that a frame around it still makes sense.
        self.bare = [
            e
            for e in self.orders
            if _is_write(e.parts[0])
            and re.fullmatch(r"(?![我你请麻能可嗯呃那帮])[^，。,？?！!：:\n吗吧]{2,22}", e.text)
            and not re.search("[^ -~] [^ -~]|[啊哈喽呗谢]", e.text)
            and (len(e.text) < 14 or e.text[0] in "把给将")
            and not any(span.role in FREE_TEXT for span in e.parts[0].spans)
        ]
        pools = {
            "title": ("", "title"),
            "recalled": ("words", "ticket"),
            "note": ("", "note"),
            "log": ("submit_syslog", "content"),
            "news": ("create_broadcast", "content"),
            "errand": ("set_reminder", "content"),
            "tag": ("", "label"),
            "word": ("", "about"),
        }
        plain = re.compile(r"[^][(){}<>$|\n]+")  # so that no value is read as a mark
        values = {
            name: list(filter(plain.fullmatch, self.values[key])) for name, key in pools.items()
        }
        self.composer = Composer(values, self.random)
        common = Counter(c for e in examples for c in e.text if "一" <= c <= "鿿")
        self.homophones: dict[str, list[str]] = defaultdict(list)
        for character in common:
            self.homophones[sound(character)].append(character)

    def epoch(self) -> list[Example]:
        """Every example once, varied, and some that are made from them."""
        made = [self._framed, self._framed, self._joined, self._answer, *[self._composed] * 16]
        more = [self.random.choice(made)() for _ in range(len(self.examples) * 5 // 8)]
        # Single sentences are many, and less like working talk.
        kept = [each for each in self.examples if not each.is_single or self._chance(0.4)]
        plain = [*map(self._moved, kept), *more]
        return [self._retyped(self._with_remark(self._revalued(each))) for each in plain]

    def _with_remark(self, example: Example) -> Example:
        """People say why, or how they feel, around an order."""
        text, first, last = example.text, example.parts[0], example.parts[-1]
        if first.kind not in OPERATIONS or last.kind not in OPERATIONS or not self._chance(0.14):
            return example
        free = [span for part in example.parts for span in part.spans if span.role in FREE_TEXT]
        remark, pause = self.random.choice(self.remarks), self.random.choice("，，。 ")
        if self._chance(0.5) and all(span.end < len(text) - 1 for span in free):
            text += pause + remark
            parts = (*example.parts[:-1], replace(last, end=len(text)))
        elif all(span.start > 1 for span in free):
            text = remark + pause + text
            head, *rest = (_shifted(part, len(remark) + 1) for part in example.parts)
            parts = (replace(head, start=0), *rest)
        else:
            return example
        return replace(example, text=text, parts=parts)

    def _composed(self) -> Example:
        return self._moved(self.composer.example(self.random.choice(self.examples).directory))

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    @staticmethod
    def _pool(kind: str, role: str, words: str) -> tuple[str, str]:
        if role in ("ticket", "dup", "except"):  # what stands around a number differs
            is_place = re.search(r"[个条俩到至-]|^[\d零一二三四五六七八九十百]+$", words)
            return "number" if words.isdigit() else "place" if is_place else "words", "ticket"
        return kind if role in ("content", "name", "number") else "", role

    def _moved(self, example: Example) -> Example:
        """What opens a dialogue means the same after anything else."""
        if not example.opens or not self._chance(0.45):
            return example
        other = self.random.choice(self.examples)
        part = example.parts[0]
        could_answer = part.kind not in OPERATIONS or part.kind in (other.last, "create_ticket")
        asked = other.asked if not could_answer or part.kind in ("pause", "no", "yes") else ""
        return replace(example, last=other.last, asked=asked)

    def _revalued(self, example: Example) -> Example:
        if self._chance(0.3):
            return example
        for part in reversed(example.parts):
            for span in reversed(part.spans):
                if span.role != "unmet" and self._chance(0.6):
                    words = self._another(example, part, span)
                    example = example.with_text(span.start, span.end, words)
        return example

    def _another(self, example: Example, part: Part, span: Span) -> str:
        words, choose = example.text[span.start : span.end], self.random.choice
        if self._pool(part.kind, span.role, words)[0] == "place" or span.role in ("at", "number"):
            return words  # which flags and the words around it depend on
        if words.isdigit():
            return str(self.random.randint(1, choose([9, 99, 99, 999, 3000])))
        if span.role in _NAMING:  # mostly known; but a stranger's name has to be marked too
            stranger = choose("小阿老张王李陈刘") + choose(choose(self.values["", "title"]))
            return stranger if words in PEOPLE and self._chance(0.06) else words
        if span.role in ("module", "in"):
            name, aliases = choose(example.directory.modules or [(words, ())])
            return words if self._chance(0.1) else choose([name, *aliases, *aliases])
        is_dictated = example.text[: span.start].rstrip().endswith(("：", ":", "“", "「"))
        if span.role in FREE_TEXT and is_dictated and self._chance(0.2):
            return choose(self.examples).text  # whatever it says, it is only text here
        pool = self.values[self._pool(part.kind, span.role, words)]
        if span.role in FREE_TEXT and span.role != "title" and self._chance(0.04):
            return "，".join(choose(pool) for _ in range(self.random.randint(2, 14)))
        return choose(pool)

    def _retyped(self, example: Example) -> Example:
        if self._chance(0.35):
            edges = {n for part in example.parts for s in part.spans for n in (s.start, s.end - 1)}
            edges |= {part.start for part in example.parts}
            pause = self.random.choice(_WORDINGS["pauses"])
            gaps = re.finditer(r"(?<=.)(?<!\d)[ ，]|(?<=\d)[ ，](?!\d)", example.text)
            for gap in reversed([each for each in gaps if each.start() not in edges]):
                if self._chance(0.8):
                    example = example.with_text(*gap.span(), pause)
        place = self.random.randrange(len(example.text))
        if self._chance(0.15) and (alike := self.homophones.get(sound(example.text[place]))):
            typo = example.text[:place] + self.random.choice(alike) + example.text[place + 1 :]
            return replace(example, text=typo)
        return example

    def _framed(self) -> Example:
        order = self.random.choice(self.bare)
        ways = ["no_order"] * 7 + ["polite"] * 4 + ["how"]
        way = self.random.choice(ways + ["regret"] * 6 * bool(re.fullmatch("把.+了", order.text)))
        before, after = self.random.choice(_WORDINGS[way].split()).split("{}")
        text, part = before + order.text + after, order.parts[0]
        if way == "polite":
            part = replace(_shifted(part, len(before)), start=0, end=len(text))
        else:
            part = Part(part.kind if way == "how" else "not_now", 0, len(text), is_how=way == "how")
        return self._moved(replace(order, text=text, parts=(part,)))

    def _joined(self) -> Example:
        first = self.random.choice(self.orders)
        second = self.random.choice(self.orders_of[first.directory])
        joint = self.random.choice(_WORDINGS["joints"])
        here = len(first.text) + 1  # the pause goes with the first, a word with the second
        later = replace(_shifted(second.parts[0], len(first.text + joint)), start=here)
        parts = (replace(first.parts[0], end=here), later)
        return Example(first.text + joint + second.text, parts, first.directory)

    def _answer(self) -> Example:
        """A bare value, said when it was asked for."""
        kind, role = self.random.choice(_QUESTIONS)
        words = self.random.choice(self.values[self._pool(kind, role, "1")])
        part = Part(kind, 0, len(words), [Span(role, 0, len(words))], {"again": "yes"})
        directory = self.random.choice(self.examples).directory
        return Example(words, (part,), directory, kind, role, opens=False)


def _shifted(part: Part, by: int) -> Part:
    spans = [replace(span, start=span.start + by, end=span.end + by) for span in part.spans]
    return replace(part, start=part.start + by, end=part.end + by, spans=spans)
