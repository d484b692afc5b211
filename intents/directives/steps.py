"""What one written step asks for: its orders, and whatever of it 铸渊 cannot do."""

import re
from dataclasses import dataclass
from typing import Any

from accounts.errors import Refusal
from accounts.names import name_key
from intents.arguments import Missing
from intents.directives.reader import LABELLED, Written
from intents.directives.recognition import read_sentence
from intents.registry import OPERATIONS
from understanding.types import Directory, Reading

# A read shows things and judges none, so 检查备份是否成功 or 清理日志 would get a false ✅.
_ONLY_LOOKS = re.compile(r"请?(?:查|看|列出|显示)(?!.*(?:是否|并|然后|再|后|[，,；;、])).{0,40}")
# These only put words on record, so any further line can be more of those words.
_TAKES_DETAILS = {
    "create_ticket": "description",
    "submit_syslog": "content",
    "log_maintenance": "content",
    "submit_receipt": "content",
}
_FREE_TEXT = {"title", "description", "content", "note", "keyword"}


@dataclass(frozen=True)
class Asked:
    """With no orders, the whole step is for people to do, and `why` says so."""

    orders: tuple[Reading, ...] = ()
    undone: tuple[str, ...] = ()
    why: str = "这不是我能直接办的操作。"


def asked_by(written: Written, directory: Directory) -> Asked:
    heard = read_sentence(written.text, directory)
    operations = [OPERATIONS.get(order.operation) for order in heard.orders]
    if not operations or not all(each and each.name != "help" for each in operations):
        return Asked()
    writes = any(each and each.writes for each in operations)
    if not writes and (heard.undone or not _ONLY_LOOKS.fullmatch(written.text)):
        return Asked()
    *others, last = heard.orders
    words = []
    for detail in written.details:
        if named := _labelled(last, detail) or _spoken(written, detail, heard.orders, directory):
            last = Reading(last.operation, last.arguments | named)
        else:
            words.append(detail)
    if words:
        if others or not (field := _field_for_words(last)):
            return Asked(why=f"「{words[0]}」可能是个条件，我办不了，所以这一步不执行。")
        text = "\n".join(filter(None, [last.arguments.get(field), *words]))
        last = Reading(last.operation, last.arguments | {field: text})
    return Asked((*others, last), heard.undone)


def _labelled(order: Reading, detail: str) -> dict[str, Any]:
    """负责人：肥猫, if the operation has such an argument and takes this value for it."""
    if not (line := LABELLED.fullmatch(detail)):
        return {}
    kind = OPERATIONS[order.operation].arguments
    titled = {name_key(field.title or ""): name for name, field in kind.model_fields.items()}
    name = titled.get(name_key(line["label"]))
    if name is None or (name in _FREE_TEXT and order.arguments.get(name)):
        return {}
    try:
        kind.parse({name: line["value"]})
    except Missing:
        pass  # another argument, which the step itself may give
    except Refusal:
        return {}
    return {name: line["value"]}


def _spoken(
    written: Written, detail: str, orders: tuple[Reading, ...], directory: Directory
) -> dict[str, Any]:
    """The arguments that 周五前 or 给肥猫 adds to the last order, if it does nothing else."""
    heard = read_sentence(f"{written.text}，{detail}", directory)
    if heard.undone or [o.operation for o in heard.orders] != [o.operation for o in orders]:
        return {}
    before, after = orders[-1].arguments, heard.orders[-1].arguments
    added = {name: value for name, value in after.items() if before.get(name) != value}
    return {} if added.keys() & {*_FREE_TEXT, *before} else added


def _field_for_words(order: Reading) -> str | None:
    """A step such as 发个广播： has its words under it."""
    fields = OPERATIONS[order.operation].arguments.model_fields
    lacks_words = (
        "content" in fields and fields["content"].is_required() and "content" not in order.arguments
    )
    return "content" if lacks_words else _TAKES_DETAILS.get(order.operation)
