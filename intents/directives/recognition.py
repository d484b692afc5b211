"""Telling a directive from talk. Its steps must never be heard as orders of their own."""

import re

from accounts.names import plain_id
from intents.context import context_for
from intents.directives.reader import ID, Document, read
from understanding.reader import understand
from understanding.types import Directory, Reading, Talk, Understanding

RUN = "run_directive"
LONGEST_CALL = 200  # characters of a message that only names a directive

_TAKING_TEXT = {
    "submit_receipt",
    "submit_syslog",
    "log_maintenance",
    "create_ticket",
    "create_broadcast",
}
_PLEASE = r"(?:铸渊|请|麻烦|帮我|你|[，,\s]){0,8}"
_CALL = re.compile(
    rf"{_PLEASE}(?:(?:继续|恢复|接着)(?:执行)?|执行)(?:一下)?\s*"
    r"(?:(?:(?:刚才|刚)?(?:附件|上传|文件)[里中]?的|这[个条份])?指令|附件)?[\s:：]*"
    rf"(?:(?P<file>[^\n]+\.(?:md|markdown|txt))\s*(?:[里中]的指令)?|(?P<id>{ID}))?\s*吧?[。！!]?",
    re.IGNORECASE,
)
_ASKING = re.compile(
    rf"(?:查一?下?|看看|看一?下)?\s*(?:指令|执行指令)?\s*(?P<id>{ID})\s*的?(?:执行|跑|做|进行)?"
    r"(?:进度|进展|状态|情况|到哪\w{0,3}|得?怎么样了?|[完好]?了[吗没]有?)[？?。]?"
)
_STOPPING = re.compile(rf"停止指令\s*(?P<id>{ID})")  # what the card's button says
# What follows an id and is no title.
_FILLER = re.compile(
    r"(?:立即|立刻|马上|现在|请|按?顺序|依次|执行|步骤|内容|如下|以下|下面|一下|[吧是的]|\W)*"
)
_MEMBER = re.compile(r"(?:DEV|TCS|AG-[A-Z]{2})-\d+|\D+")  # a person, an agent or a module


def _read(text: str, directory: Directory) -> Understanding:
    """The one place where directives call the reader."""
    return understand(text, context_for(directory))


def read_sentence(text: str, directory: Directory) -> Understanding:
    """One step's words, alone: 它 refers to nothing."""
    return recognise(text, directory) or _read(text, directory)


def recognise(text: str, directory: Directory) -> Understanding | None:
    """None if the message is ordinary talk."""
    if len(text) <= LONGEST_CALL and (reading := _naming(text)):
        return Understanding((reading,))
    document = read(text)
    opening, _, body = text.lstrip("\ufeff").partition("\n")
    opening = opening[:LONGEST_CALL]
    announced = re.search("[执執]行.{0,6}指令", opening)
    has_steps = document.steps and (announced or document.instruction_id or opening[:2] == "# ")
    # One whose steps cannot be found is told so, since its lines are still no orders.
    if not (has_steps or (body and (announced or "指令编号" in text))):
        return None
    if _is_dictation(opening, text, directory):
        return None
    if announced:
        said = re.split(r"[:：]|\s1\W", opening[announced.start() :], maxsplit=1)[0]
        heard = _read(opening[: announced.start()] + said, directory)
        if heard.talk == Talk.NOT_NOW:
            return Understanding(talk=Talk.NOT_NOW)
    named = {"instruction_id": document.instruction_id} if document.instruction_id else {}
    return Understanding((Reading(RUN, named | {"content": _content(text, document)}),))


def _content(text: str, document: Document) -> str:
    """The steps alone, if nothing but 执行指令 and its id stands before them."""
    steps = re.search(r"(?<=[:：\n])\s*1\W.*", text, re.DOTALL)
    if steps and document.instruction_id and _FILLER.fullmatch(document.title):
        return steps[0].strip() if read(steps[0]).steps == document.steps else text
    return text


def _naming(text: str) -> Reading | None:
    if (asking := _ASKING.fullmatch(text)) and not _MEMBER.fullmatch(plain_id(asking["id"])):
        return Reading("query_receipts", {"instruction_id": plain_id(asking["id"])})
    if stopping := _STOPPING.fullmatch(text):
        return Reading("stop_directive", {"instruction_id": plain_id(stopping["id"])})
    call = _CALL.fullmatch(text)
    if call and call["file"]:
        return Reading(RUN, {"file": call["file"].strip()})
    if call and call["id"]:
        return Reading(RUN, {"instruction_id": plain_id(call["id"])})
    return Reading(RUN) if call and re.search("指令|附件", text) else None


def _is_dictation(opening: str, text: str, directory: Directory) -> bool:
    """A receipt names a directive, and a ticket or a log may quote one."""
    opened, in_all = (
        [order.operation for order in _read(part, directory).orders] for part in (opening, text)
    )
    takes_text = len(opened) == 1 and opened[0] in _TAKING_TEXT and not opening.startswith("#")
    return takes_text and in_all in ([], opened)
