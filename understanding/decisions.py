"""Replies that decide something pending. Their few forms are spelled out, and not learned."""

import re

from understanding.folding import fold_in_place, squeeze
from understanding.numbers import in_digits
from understanding.types import Consent, Directory

_CONSENT = re.compile(r"确认 *(?:执行|部署[: ]*(?P<module>[\w -]+?))[.。!~; ]*")
_YES = re.compile("(嗯+|好的?)?(是的?|对的?|没错|要的?|确认|确定|yes|y)+[啊呀哦哈吧]?")
_AFFIRMING = re.compile("^(嗯+|好的?)?(是|对|没错|需?要)|[建记报提改关做]上?吧$")
_NO = re.compile("(都?不是|不对|不要了?|不用了?|取消|算了|no|n)+[的啊呀哦啦吧]?")
_CHOICE = re.compile(r"(?:选|要)?第?(\d)[个项条]?[吧啊]?")
_LONGEST_DECISION = 200  # characters


def read_consent(text: str, directory: Directory) -> Consent | None:
    """确认执行 or 确认部署 <module>, when that is the whole message."""
    if len(text) > _LONGEST_DECISION or not (
        said := _CONSENT.fullmatch(fold_in_place(text).strip())
    ):
        return None
    if not said["module"]:
        return Consent()
    typed = squeeze(said["module"])
    found = (name for name, more in directory.modules if typed in map(squeeze, (name, *more)))
    return next(map(Consent, found), None)


def is_yes(text: str) -> bool:
    """是 or 对; but not a bare 好, and not 是吗 either."""
    return len(text) < 12 and "?" not in fold_in_place(text) and bool(_YES.fullmatch(squeeze(text)))


def affirms(text: str) -> bool:
    """Of words that are known to assent: 对，建吧 says yes to a guess, and 好的 only listens."""
    return is_yes(text) or bool(_AFFIRMING.search(squeeze(text)))


def is_no(text: str) -> bool:
    return len(text) < 12 and bool(_NO.fullmatch(squeeze(text)))


def read_choice(text: str, count: int) -> int | None:
    """Which of `count` options was picked, counting from zero."""
    picked = (
        len(text) < 12
        and "#" not in fold_in_place(text)
        and _CHOICE.fullmatch(in_digits(squeeze(text)))
    )
    return int(picked[1]) - 1 if picked and 1 <= int(picked[1]) <= count else None
