"""The values of one marked part: its people, modules, days and tickets."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, TypeVar

from understanding import tickets, times
from understanding.folding import fold_in_place, squeeze
from understanding.marks import FLAGS, FREE_TEXT, Part
from understanding.names import last_named, named
from understanding.numbers import in_digits, numbers_in
from understanding.types import Context, Unclear

Value = TypeVar("Value")

MOST_CANDIDATES = 5
_PRONOUNS = {
    **dict.fromkeys(("我", "自己", "我自己", "本人", "俺"), "me"),
    **dict.fromkeys(("大家", "所有人", "全员", "全体", "大伙", "全组"), "all"),
    **dict.fromkeys(("他", "她", "ta", "人家"), "other"),
}
_QUOTES = {"“": "”", "「": "」", '"': '"', "‘": "’", "『": "』", "《": "》"}
# Signs such as = [ % and 😀 belong to the text that they touch.
_SIGN = r"""[^\w\s,，.。:：;；、!！?？~～“”「」"‘’『』《》]"""
_SIGNS_BEFORE, _SIGNS_AFTER = re.compile(rf"{_SIGN}{{0,9}}$"), re.compile(rf"(?: ?{_SIGN})*")
_JUST_SAID = re.compile("(刚才|上面)?[这那]一?(句话?|段话|话)")
_SPELLED = {
    **dict.fromkeys(("priority", "prio"), r"(?<![a-z])p ?(\d)"),
    "level": r"(?:level ?|lv?)(\d)|(\d)级",
}


class Values:
    """What cannot be resolved stays as it was typed, and the first such is noted in `unclear`."""

    def __init__(self, text: str, part: Part, context: Context) -> None:
        self.message, self.part, self.context = text, part, context
        self.flags = part.flags | self._spelled()
        self.leans = bool(part.flags.keys() & {"again", "fix"})  # on the order before it
        self.unclear: Unclear | None = None
        self.surplus: list[str] = []  # marked, and yet in no argument
        self.skipped: list[str] = []  # what a group held, and the order rightly leaves alone

    def _spelled(self) -> dict[str, str]:
        """The network picks among the values that exist, so it would take P9 for one of them."""
        found = {}
        for flag in self.part.flags.keys() & _SPELLED:
            chosen, typed = self.part.flags[flag], self.digits(flag)
            if typed and chosen[-1].isdigit() and chosen[-1] not in typed:
                found[flag] = chosen[:-1] + typed[-1]
                if found[flag] not in FLAGS[flag]:  # the gate refuses it, and says what exists
                    self.part.doubts.pop(flag, None)
        return found

    def digits(self, flag: str) -> list[str]:
        """Of each priority or level that is spelled out, but not in free text."""
        plain = list(fold_in_place(self.message[: self.part.end]))
        for span in (each for each in self.part.spans if each.role in FREE_TEXT):
            plain[span.start : span.end] = " " * (span.end - span.start)
        words = in_digits("".join(plain[self.part.start :])[:400])
        return ["".join(each.groups("")) for each in re.finditer(_SPELLED[flag], words)]

    def before(self, role: str, length: int) -> str:
        """The words that lead up to a value."""
        start = next(span.start for span in self.part.spans if span.role == role)
        return self.message[max(self.part.start, start - length) : start]

    def all(self, role: str) -> list[str]:
        spans = (span for span in self.part.spans if span.role == role)
        return [words for span in spans if (words := self.message[span.start : span.end].strip())]

    def one(self, role: str) -> str | None:
        return self.only(list(dict.fromkeys(self.all(role))))

    def only(self, values: Sequence[Value]) -> Value | None:
        self.surplus += map(str, values[1:])
        return values[0] if values else None

    def text(self, role: str) -> str | None:
        """One stretch of the message: what stands between two marks is kept, or another value."""
        spans = [span for span in self.part.spans if span.role == role]
        if not spans:
            return None
        start, end = spans[0].start, spans[-1].end
        if any(start < other.start < end and other.role != role for other in self.part.spans):
            return " ".join(self.all(role))
        if role in FREE_TEXT:
            start -= len(_SIGNS_BEFORE.findall(self.before(role, 9))[0])
            end += len(_SIGNS_AFTER.findall(self.message[end : self.part.end])[0])
        words = self.message[start:end].strip().lstrip("：:，,").strip()
        for opening, closing in _QUOTES.items():  # a mark may stop just short of a quote
            if (
                words.count(opening) > words.count(closing)
                and self.message[end : end + 1] == closing
            ):
                words += closing
            if self.before(role, 1) == opening and closing not in self.message[end:]:
                words = opening + words
        return (self.context.remark if _JUST_SAID.fullmatch(words) else words) or None

    def number(self, role: str) -> int | str | None:
        words = self.one(role)
        return words and (self.only(numbers_in(words)) or words)

    def ask(self, argument: str, words: str, candidates: Sequence[tuple[Any, str]] = ()) -> str:
        self.unclear = self.unclear or Unclear(argument, words, tuple(candidates[:MOST_CANDIDATES]))
        return words

    def people(self, role: str, argument: str) -> list[str]:
        context = self.context
        meant = {"me": context.speaker, "all": "ALL", "nobody": "NONE"}
        found = [meant[self.flags[role]]] if role in self.flags else []
        rows = [(number, (name,)) for number, name in context.directory.people]
        for span in (each for each in self.part.spans if each.role == role):
            words = self.message[span.start : span.end].strip()
            if (pronoun := _PRONOUNS.get(squeeze(words))) == "other":
                before = last_named(self.message[: span.start], context.directory, context.speaker)
                found.append(before or self._in_view() or self.ask(argument, words))
            else:
                found.append(meant[pronoun] if pronoun else self._named(argument, words, rows))
        return list(dict.fromkeys(filter(None, found)))

    def _in_view(self) -> str | None:
        """他 may be whom the last answer named: a module's owner, or a ticket's assignee."""
        context, focus = self.context, self.context.focus
        if context.last and context.last.operation == "query_modules" and focus.module:
            owners = context.backlog.owners(focus.module)
            return owners[0] if len(owners) == 1 else None
        if context.person or len(focus.tickets) != 1:
            return context.person
        assignee = context.backlog.present(focus.tickets[0], "assignee")
        return assignee if assignee != context.speaker else None

    def person(self, role: str, argument: str) -> str | None:
        first, *others = self.people(role, argument) or [""]
        self.surplus += [dict(self.context.directory.people).get(each, each) for each in others]
        return first or None

    def modules(self, role: str) -> list[str]:
        rows = self.context.directory.modules
        return list(dict.fromkeys(self._named("module", words, rows) for words in self.all(role)))

    def agent(self) -> str | None:
        rows = [(number, (name,)) for number, name in self.context.directory.agents]
        return (words := self.one("agent")) and self._named("agent_id", words, rows)

    def _named(self, argument: str, words: str, rows: Any) -> str:
        """An unknown name is left for the gate, which says what is nearest."""
        found = named(words, rows)
        if len(found) > 1:
            self.ask(argument, words, [(key, f"{name}（{key}）") for key, name in found])
        return found[0][0] if len(found) == 1 else words

    def day(self, role: str) -> str | None:
        if not (words := "".join(dict.fromkeys(self.all(role)))):
            return None
        day = times.day_of(words, self.context.now.date())
        return day.isoformat() if day else self.ask("due", words)

    def period(self, role: str, argument: str, vaguely: str = "") -> str | None:
        if not (words := "".join(dict.fromkeys(self.all(role)))):
            return None
        today, ahead = self.context.now.date(), argument == "due"
        period = times.period_of(words, today, ahead)
        if period == "" and vaguely:
            period = times.period_of(vaguely, today, ahead)
        return self.ask(argument, words) if period is None else period

    def time(self, earlier: datetime | None) -> str | None:
        if not (words := " ".join(dict.fromkeys(self.all("at")))):
            return None
        found = times.times_of(words, self.context.now, earlier)
        options = [(f"{at:%Y-%m-%dT%H:%M}", f"{at.month}月{at.day}日 {at:%H:%M}") for at in found]
        return options[0][0] if len(found) == 1 else self.ask("at", words, options)

    def tickets(self, role: str, argument: str) -> list[int | str]:
        found: list[int | str] = []
        for words in self.all(role):
            words = words.removeprefix("第") if f"{words}号" in self.message else words
            if (numbers := tickets.counted(words, self.context)) is not None:
                found += numbers or [self.ask(argument, words)]
                continue
            likely, fit_well = tickets.titled(words, self.context)
            if len(likely) == 1 and fit_well:
                found.append(likely[0].number)
            else:
                in_view = self.context.focus.tickets if len(self.context.focus.tickets) == 1 else ()
                candidates = [(each.number, f"#{each.number} {each.title}") for each in likely]
                candidates = candidates or [(each, f"#{each}") for each in in_view]
                found.append(self.ask(argument, words, candidates))
        return list(dict.fromkeys(found))
