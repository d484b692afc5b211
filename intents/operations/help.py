from pydantic import Field

from accounts.access import LEVEL_OF
from accounts.errors import Denied
from accounts.models import Developer, Level
from intents.arguments import Arguments, Title
from intents.phrases import explain
from intents.registry import OPERATIONS, Call, Operation, Result, open_to, operation


class Topic(Arguments):
    topic: Title | None = Field(
        None, title="主题", description="某个操作的名字，或者沙箱、天眼、等级这样的词"
    )


def _how_to(wanted: Operation, developer: Developer) -> str:
    examples = "、".join(f"「{example}」" for example in wanted.examples)
    careful = "我会先告诉你将要发生什么，你说「确认执行」后才动手。" if wanted.is_dangerous else ""
    try:
        wanted.admit(developer)
        standing = "你现在就可以用。"
    except Denied as refusal:
        standing = str(refusal)
    return f"{wanted.label}：{wanted.description}可以这样说：{examples}。{careful}{standing}"


def _everyday_first(each: Operation) -> tuple[int, bool]:
    return LEVEL_OF.get(each.permission or "", Level.LEARNER), "ticket" not in each.name


@operation("帮助", examples=["你能做什么", "怎么建工单", "天眼是什么"])
def help(by: Call, args: Topic) -> Result:
    """看看现在可以让铸渊做什么，或者某件事怎么做。"""
    allowed = [
        {"name": each.name, "label": each.label, "example": each.examples[0], "writes": each.writes}
        for each in sorted(open_to(by.developer), key=_everyday_first)
    ]
    data = {"count": len(allowed), "results": allowed}
    if wanted := OPERATIONS.get(args.topic or ""):
        return Result(_how_to(wanted, by.developer), data)
    if explanation := explain(args.topic or by.sentence):
        return Result(explanation, data)
    writes = [each for each in allowed if each["writes"]]
    reads = [each for each in allowed if not each["writes"] and each["name"] != "help"]
    labels = "、".join(str(each["label"]) for each in writes)
    can_do = f"，也可以让我{labels}" if writes else ""
    reply = f"直接用中文告诉我就好。你现在可以问我工单、日志、进度这些情况{can_do}。"
    groups = [("办事", writes), ("查看", reads)]
    return Result(reply, data, {"kind": "help", "groups": groups})
