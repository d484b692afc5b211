"""The audit chain, a bounded stretch each round: what is new, and the old over and over."""

from dataclasses import asdict

from audit import chain
from autonomy import memos
from autonomy.watching.vital import Vital
from integrations.checkup import Finding, fault, fine, off

AUDIT = Vital("audit", "审计链")
NEW_EACH_ROUND = 2000
OLD_EACH_ROUND = 500


def verify_some() -> None:
    known = memos.values_of("audit")
    checked, again = known.get("checked", 0), known.get("again", 0)
    length = chain.length()
    # The last checked entry is read once more, so that a cut just before it shows.
    start = max(checked - 1, 0)
    broken = (
        (known.get("broken") and chain.first_break(known["broken"]["entry"] - 1, limit=2))
        or chain.first_break(again, limit=OLD_EACH_ROUND)
        or chain.first_break(start, limit=NEW_EACH_ROUND)
    )
    if not broken and length < checked:  # an older chain, whole in itself, was put in its place
        broken = chain.Break(length + 1, "从这条起的记录被截掉了")
    if not broken:
        checked = min(length, start + NEW_EACH_ROUND)
        again = again + OLD_EACH_ROUND if again + OLD_EACH_ROUND < checked else 0
    memos.remember("audit", checked=checked, again=again, broken=asdict(broken) if broken else None)


def observe() -> Finding:
    known = memos.values_of("audit")
    if not known:
        return off("还没有核对过。")
    if broken := known["broken"]:
        return fault(
            f"在第 {broken['entry']} 条断了：{broken['reason']}。"
            "可能有人直接改了数据库，请和备份比对。"
        )
    return fine(f"完整，核对到了第 {known['checked']} 条。")
