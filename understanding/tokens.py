"""A message as the network sees it: characters, words and numbers, with the team's names hidden."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from understanding.folding import fold_in_place
from understanding.marks import OPERATIONS
from understanding.types import Directory

HEAD, TAIL = 110, 40  # of a longer message only these tokens are read
GAP = "<gap>"
ASKED = (
    *("", "title", "content", "ticket", "module", "person", "time"),
    *("priority", "change", "other"),
)
_ASKED_AS = {
    **dict.fromkeys(("note", "description"), "content"),
    **dict.fromkeys(("assignee", "dev_id", "target", "owners", "approvers"), "person"),
    **dict.fromkeys(("at", "due"), "time"),
}


class Token(NamedTuple):
    word: str
    start: int
    end: int
    in_module: bool = False

    @property
    def is_character(self) -> bool:
        """A Chinese one outside any name: no value ends and another begins between two."""
        return not (self.word.isascii() or self.in_module)


def tokenise(text: str, directory: Directory) -> list[Token]:
    tokens: list[Token] = []
    for found in _pattern(directory).finditer(fold_in_place(text)):
        kind, word, start = found.lastgroup, found[0], found.start()
        if kind == "module" and not word.isascii():  # 云盘 is also a word like any other
            tokens += [Token(each, start + n, start + n + 1, True) for n, each in enumerate(word)]
        else:
            shown = f"<{kind}>" if kind else word
            tokens.append(Token(shown, start, found.end(), kind == "module"))
    if len(tokens) > HEAD + TAIL + 1:
        tokens[HEAD:-TAIL] = [Token(GAP, tokens[HEAD].start, tokens[-TAIL - 1].end)]
    return tokens


@lru_cache(maxsize=128)
def _pattern(directory: Directory) -> re.Pattern[str]:
    def any_of(names: list[str]) -> str:
        spelled = sorted(
            {fold_in_place(name) for name in names if len(name) > 1}, key=len, reverse=True
        )
        loose = [re.escape(name).replace(r"\-", "[-_ ]?") for name in spelled]
        return "|".join(f"{name}(?:(?<![a-z])|(?!-?[a-z]))" for name in loose) or "(?!)"

    kinds = {
        "link": r"https?://[!-~]+",
        "file": r"[a-z0-9_-]{0,80}\.(?:html?|md|txt|docx?|pdf|xlsx?|csv|png|jpe?g|zip)(?![a-z])",
        "person": any_of([name for _, name in directory.people]) + r"|(?:dev|tcs)-?\d+",
        "agent": any_of([name for pair in directory.agents for name in pair]),
        "module": any_of([each for name, more in directory.modules for each in (name, *more)]),
        "code": r"[a-z]{2,12}(?:-[a-z0-9]{1,20}){0,6}-\d+",
        "long_number": r"\d{4,}",
        "number": r"\d{2,3}",
        "line": r"\s*\n\s*",
        "space": r" +",
    }
    named = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items())
    return re.compile(rf"{named}|[a-z]+(?:-[a-z]+)*|.")


@dataclass(frozen=True)
class Vocabulary:
    """Numbers for what the network was trained on. 0 stands for anything else."""

    words: dict[str, int]
    pairs: dict[str, int]
    sounds: dict[str, int]  # by character: homophones share one

    def encode(self, tokens: Sequence[Token], last: str, asked: str) -> list[list[int]]:
        """For each token: word, pair with the next, sound, module, last operation, question."""
        asked = _ASKED_AS.get(asked, asked)
        context = [
            OPERATIONS.index(last) + 1 if last in OPERATIONS else 0,
            ASKED.index(asked if asked in ASKED else "other"),
        ]
        return [
            [
                self.words.get(token.word) or self.words["<word>"] * token.word.isascii(),
                self.pairs.get(pair, 0),
                self.sounds.get(token.word, 0),
                token.in_module,
                *context,
            ]
            for token, pair in zip(tokens, pairs_of(tokens), strict=True)
        ]


def pairs_of(tokens: Sequence[Token]) -> list[str]:
    words = [token.word for token in tokens]
    return [word + following for word, following in zip(words, [*words[1:], "<end>"], strict=True)]
