"""What 铸渊 can say without a model, from phrases.toml."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from accounts.models import Developer
from accounts.names import name_key
from intents.registry import OPERATIONS
from understanding.types import Talk

LONGEST_REMARK = 60  # a longer message is about more than any one word in it

_QUESTION = re.compile("什么|什麼|啥|怎么|怎麼|咋|如何|哪里|在哪|为何|意思|区别|干嘛")


class Phrase(NamedTuple):
    words: str
    answer: str


_phrases = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
TOPICS = [Phrase(**entry) for entry in _phrases["topics"]]
_REMARKS = [Phrase(**entry) for entry in _phrases["remarks"]]


def explain(question: str) -> str | None:
    """The answer to a question about 光湖 itself, such as 天眼是什么."""
    return _answer(question, TOPICS)


def explains(text: str) -> str | None:
    """The same, for any message."""
    return explain(text) if _QUESTION.search(text) else None


def phrase_for(text: str) -> str | None:
    return explains(text) or _answer(text, _REMARKS)


def small_talk(text: str, talk: Talk, developer: Developer) -> str:
    """The answer to a sentence that is no order."""
    answer = phrase_for(text) if talk in (Talk.OTHER, Talk.CANNOT) else None
    may_file = OPERATIONS["create_ticket"].is_open_to(developer)
    example = "建个工单：登录页白屏" if may_file else "我的进度"
    line: str = answer or _phrases["talk"].get(talk) or _phrases["talk"][Talk.OTHER]
    return line.format(name=developer.name, example=example)


def _answer(text: str, phrases: Iterable[Phrase]) -> str | None:
    plain = name_key(text) if len(text) <= LONGEST_REMARK else ""
    return next((each.answer for each in phrases if re.search(each.words, plain)), None)
