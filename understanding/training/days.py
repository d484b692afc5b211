"""Reads labelled days, in the form that LABELS.md describes. Run it on files to check them."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from understanding.marks import FLAGS, FLAGS_OF, ROLES_OF, Part, Span

FOLDER = Path(__file__).with_name("days")

_MARK = re.compile(r"<([a-z_]+)((?: [^ <>]+)*)>|\{([a-z_]+):([^{}]+)\}")


@dataclass
class Turn:
    text: str
    parts: list[Part]
    asked: str = ""  # what 铸渊 asks for next


@dataclass
class Day:
    name: str
    modules: dict[str, tuple[str, ...]] = field(default_factory=dict)
    backlog: dict[int, str] = field(default_factory=dict)
    dialogues: list[list[Turn]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    @property
    def is_single_sentences(self) -> bool:
        return self.name.startswith("sentences")


def read_turn(line: str) -> Turn:
    turn, position = Turn("", []), 0
    for mark in _MARK.finditer(line := line.replace("⏎", "\n")):
        turn.text += line[position : mark.start()]
        position, here = mark.end(), len(turn.text)
        kind, flags, role, words = mark.groups()
        if not turn.parts and (here or not kind):
            raise ValueError("a message begins with <…>")
        if kind:
            turn.parts.append(_part(turn, kind, flags.split()))
        elif role in ROLES_OF[turn.parts[-1].kind]:
            turn.parts[-1].spans.append(Span(role, here, here + len(words)))
            turn.text += words
        else:
            raise ValueError(f"{turn.parts[-1].kind} has no role {role}")
    turn.text += line[position:]
    if not turn.parts or re.search(r"\{[a-z_]+[:}]|<[a-z]+_[a-z]", turn.text):
        raise ValueError("a mark is missing, nested or unclosed")
    for part, end in zip(
        turn.parts, [p.start for p in turn.parts[1:]] + [len(turn.text)], strict=True
    ):
        part.end = end
        if not turn.text[part.start : end].strip():
            raise ValueError("each <…> needs words of its own")
    return turn


def _part(turn: Turn, kind: str, flags: list[str]) -> Part:
    if kind not in ROLES_OF:
        raise ValueError(f"no operation {kind}")
    part = Part(kind, len(turn.text), 0, is_how="how" in flags, urge=0.5 if "maybe" in flags else 1)
    for flag in set(flags) - {"how", "maybe"}:
        name, _, value = flag.partition("=")
        if flag.startswith("?"):
            turn.asked = flag[1:]
            if "wants" in FLAGS_OF[kind] and turn.asked in FLAGS["wants"]:
                part.flags["wants"] = turn.asked
        elif name in FLAGS_OF[kind] and (value or "yes") in FLAGS[name]:
            part.flags[name] = value or "yes"
        else:
            raise ValueError(f"{kind} has no flag {flag}")
    return part


def read_day(path: Path) -> Day:
    day = Day(path.stem)
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("modules:"):
            entries = (entry.partition("=") for entry in line.split()[1:])
            day.modules = {name: tuple(filter(None, rest.split("/"))) for name, _, rest in entries}
        elif line.startswith("--"):
            day.dialogues.append([])
        elif not day.dialogues and (ticket := re.match(r"#(\d+) (.+)", line)):
            day.backlog[int(ticket[1])] = ticket[2]
        elif line.strip():
            try:
                day.dialogues[-1].append(read_turn(line.strip()))
            except ValueError as fault:
                day.faults.append(f"{path.name}:{number}: {fault}: {line}")
    return day


if __name__ == "__main__":
    days = [read_day(Path(path)) for path in sys.argv[1:]]
    faults = [fault for day in days for fault in day.faults]
    turns = sum(len(dialogue) for day in days for dialogue in day.dialogues)
    print(*faults, f"{turns} turns, {len(faults)} faults", sep="\n")
    sys.exit(bool(faults))
