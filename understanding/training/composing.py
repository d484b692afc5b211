"""Puts labelled turns together from the phrases in phrases.txt.

Days show how people talk, but few of the ways in which a ticket, a filter and a change combine.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

from understanding.training.days import read_turn
from understanding.training.examples import PEOPLE, Example
from understanding.types import Directory

_CHOICES = re.compile(r"\(([^()]*)\)")
_RULE = re.compile(r"\$([a-z_]+)")
_FLAG = re.compile(r"\[([^][]+)]")
_REPEATABLE = ("ticket", "except", "label", "module", "person")


def _read_rules() -> dict[str, list[str]]:
    text = Path(__file__).with_name("phrases.txt").read_text(encoding="utf-8")
    rules: dict[str, list[str]] = {}
    for line in text.splitlines():
        if line.startswith("= "):
            choices = rules[line[2:]] = []
        elif line and not line.startswith("//"):
            choices += line.split(" ¦ ")
    return rules


class Composer:
    def __init__(self, values: Mapping[str, Sequence[str]], random: Random) -> None:
        self.rules = {**values, **_read_rules(), "someone": PEOPLE}
        self.random = random

    def example(self, directory: Directory) -> Example:
        self.rules["part"] = [
            name for key, more in directory.modules for name in (key, *more, *more)
        ]
        while not (example := self._labelled(self._expanded("$turn").replace("\0", ""), directory)):
            pass
        return example

    def _expanded(self, line: str) -> str:
        while (chosen := _CHOICES.sub(self._one_of, line)) != line:
            line = chosen
        return _RULE.sub(self._by_rule, line)

    def _one_of(self, choices: re.Match[str]) -> str:
        # The NUL keeps a rule's name apart from letters that follow it.
        return f"\0{self.random.choice(choices[1].split('|'))}\0"

    def _by_rule(self, rule: re.Match[str]) -> str:
        if rule[1] == "n":
            return str(self.random.randint(1, self.random.choice([9, 40, 40, 99, 400])))
        return self._expanded(self.random.choice(self.rules[rule[1]]))

    def _labelled(self, line: str, directory: Directory) -> Example | None:
        """None if it says one thing twice."""
        marked, situation = "", {"last": "", "asked": ""}
        for kind, words in re.findall(r"<([a-z_]+)>([^<]*)", line):
            flags = _FLAG.findall(words)
            names = [flag.partition("=")[0] for flag in flags]
            names += [
                role for role in re.findall(r"\{([a-z_]+):", words) if role not in _REPEATABLE
            ]
            if len(names) > len(set(names)):
                return None
            for flag in flags[:]:
                if (name := flag.partition("=")[0]) in situation:
                    situation[name] = flag.partition("=")[2]
                    flags.remove(flag)
            marked += f"<{' '.join([kind, *flags])}>{_FLAG.sub('', words)}"
        turn = read_turn(marked.rstrip())
        last, asked = situation.values()
        return Example(turn.text, tuple(turn.parts), directory, last, asked, opens=not last)
