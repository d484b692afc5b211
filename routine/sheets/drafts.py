"""From rows to the tickets that they would become. Runs in a child process.

A value that cannot be placed is a doubt. It is shown before the confirmation, and kept at the
end of the ticket's description.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from typing import Any

from accounts.names import name_key, quoted
from audit import days
from audit.folding import fold
from audit.masking import mask
from records.models import Ticket
from records.tickets import labels
from records.tickets.wording import headline
from routine.sheets import reading, values
from routine.sheets.columns import our_heading

LONGEST_TITLE = 200
LONGEST_DESCRIPTION = 40_000
_BULLET = re.compile(r"^(?:[-*•·]\s+(?:\[ ?\]\s*)?|[(（]?\d{1,4}(?:[、)）]|[.．](?!\d))\s*)")
_DATES = ("due", "created_at", "closed_at")

Names = Mapping[int, Sequence[str]]  # by a row's key, what it is called


@dataclass(slots=True)
class Draft:
    row: int
    values: dict[str, Any]  # of a ticket's fields
    fingerprint: str
    doubts: list[str]


@dataclass
class Batch:
    source: str
    drafts: list[Draft] = field(default_factory=list)
    left_out: list[tuple[int, str]] = field(default_factory=list)  # rows, and why
    mapping: list[str] = field(default_factory=list)
    unread_columns: list[str] = field(default_factory=list)
    unread_sheets: list[str] = field(default_factory=list)
    digest: str = ""  # of every draft, for a confirmation to hold on to


def fingerprint_of(title: str) -> str:
    return hashlib.blake2b("".join(fold(title).split()).encode(), digest_size=16).hexdigest()


def from_titles(titles: Sequence[str], today: date) -> Batch:
    rows = [(n, {"title": [_BULLET.sub("", title)]}) for n, title in enumerate(titles, 1)]
    return _Drafter({}, {}, today).fill(Batch(""), rows)


def from_file(name: str, content: bytes, people: Names, modules: Names, today: date) -> Batch:
    table = reading.read(content)
    mapping = [
        _paired("、".join(dict.fromkeys(table.header[at] for at in places)), our_heading(meaning))
        for meaning, places in sorted(table.columns.items(), key=lambda each: each[1])
    ]
    totals = [(number, "是合计") for number in table.totals]
    batch = Batch(name, [], totals, mapping, list(dict.fromkeys(table.unread)), table.other_sheets)
    return _Drafter(people, modules, today).fill(batch, table.rows)


def _paired(theirs: str, ours: str) -> str:
    return ours if theirs == ours else f"{theirs} → {ours}"


class _Drafter:
    def __init__(self, people: Names, modules: Names, today: date) -> None:
        self.people, self.modules, self.today = _by_name(people), _by_name(modules), today
        self.placed = cache(self._place)  # a column repeats a few values many times

    def fill(self, batch: Batch, rows: Sequence[tuple[int, dict[str, list[str]]]]) -> Batch:
        dates = (cell for _, cells in rows for name in _DATES for cell in cells.get(name, ()))
        self.day_first = values.is_day_first(dates, self.today)
        seen: dict[int, int] = {}
        for number, cells in rows:
            text = {
                name: mask("\n".join(filter(None, parts)).replace("\r\n", "\n"))
                for name, parts in cells.items()
            }
            if not (name_key(text["title"][:LONGEST_TITLE]) or text.get("description")):
                batch.left_out.append((number, "没有标题"))
            elif len(text["title"]) + len(text.get("description", "")) > LONGEST_DESCRIPTION:
                batch.left_out.append((number, f"内容超过 {LONGEST_DESCRIPTION:,} 个字"))
            elif (first := seen.setdefault(hash(tuple(text.values())), number)) != number:
                batch.left_out.append((number, f"和第 {first} 行一模一样"))
            else:
                batch.drafts.append(self._draft(number, text))
        batch.left_out.sort()
        whole = hashlib.sha256()
        for draft in batch.drafts:
            whole.update(repr(draft.values).encode())
        batch.digest = whole.hexdigest()
        return batch

    def _draft(self, number: int, text: dict[str, str]) -> Draft:
        title, description = text.pop("title"), text.pop("description", "")
        if 0 < len(title) <= LONGEST_TITLE:
            title = " ".join(title.splitlines())
        else:
            title, description = headline(title or description, description if title else "")
        placed: dict[str, Any] = {}
        unplaced: dict[str, object] = {}  # and why
        for name, cell in text.items():
            try:
                placed |= {} if values.is_blank(cell) else self.placed(name, cell)
            except ValueError as why:
                unplaced[name] = why
        if placed.get("status") != Ticket.Status.DONE and placed.pop("closed_at", None):
            unplaced["closed_at"] = "和状态对不上"
        doubts = [f"{our_heading(name)}{quoted(text[name])}{why}" for name, why in unplaced.items()]
        description += "".join(f"\n\n原表的{our_heading(name)}：{text[name]}" for name in unplaced)
        placed |= {"title": title, "description": description.strip()}
        return Draft(number, placed, fingerprint_of(title), doubts)

    def _place(self, name: str, cell: str) -> dict[str, Any]:
        if name in _DATES:
            day = values.day_in(cell, self.day_first, self.today)
            if name != "due" and day > self.today:
                raise ValueError("还没到")
            return {name: day if name == "due" else days.midnight(day)}
        if name == "labels":
            names = labels.split(cell)
            if len(names) > labels.MOST_LABELS or any(len(n) > labels.LONGEST_LABEL for n in names):
                raise ValueError("太多或太长")
            return {name: names}
        if name in ("assignee", "author", "module"):
            return {f"{name}_id": _one(cell, self.modules if name == "module" else self.people)}
        meaning = values.priority_in(cell) if name == "priority" else values.status_in(cell)
        if meaning is None:
            raise ValueError("不认识")
        if meaning in Ticket.Resolution.values:
            return {name: Ticket.Status.DONE.value, "resolution": meaning}
        return {name: meaning}


def _by_name(rows: Names) -> dict[str, set[int]]:
    keys = defaultdict(set)
    for key, names in rows.items():
        for name in names:
            keys[name_key(name)].add(key)
    return dict(keys)


def _one(cell: str, known: Mapping[str, set[int]]) -> int:
    """Also as 肥猫（DEV-002）, where each part names the same row."""
    whole: Iterable[set[int]] = [known[name_key(cell)]] if name_key(cell) in known else []
    parts = [name_key(part) for part in re.split(r"[()（）,，、;；/\s]+", cell) if name_key(part)]
    found = list(whole) or [known.get(part, set()) for part in parts]
    if not any(found):
        raise ValueError("没找到")
    if len(same := set.intersection(*found)) != 1:
        raise ValueError("不止一个")
    return same.pop()
