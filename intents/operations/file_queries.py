"""Listing one's files, searching them and reading one."""

from typing import Any

from pydantic import Field

from accounts.errors import Invalid
from accounts.names import quoted
from audit.models import Door
from intents.arguments import Number, Title
from intents.listing import Paged, counted
from intents.registry import Call, Result, operation
from mindspace import cards, facade

MOST_QUOTED = 3


class FileQuery(Paged):
    keyword: Title | None = Field(None, title="关键词", description="在文件名和正文里找")
    name: Title | None = Field(None, title="文件名", description="读这个文件的正文")
    part: Number = Field(1, title="第几段", description="正文每段约四千字")


def _listed(files: list[facade.File], count: int) -> dict[str, Any]:
    return {"count": count, "results": [file.model_dump(mode="json") for file in files]}


def _list(by: Call, args: FileQuery) -> Result:
    found = facade.listing(by.developer, by.session, args.page_size, args.skip)
    data = _listed(found.files, found.count)
    none = "这里还没有文件。可以把文件拖进对话，或者说「生成本周周报」。"
    return Result(counted(data, "个文件", none), data, cards.card_of(found.files))


def _search(by: Call, args: FileQuery, keyword: str) -> Result:
    """This conversation's files first. A model is shown no others."""
    hits, where = facade.search(by.developer, by.session, keyword, args.page_size, args.skip), ""
    if by.session and by.door != Door.MODEL:
        every = facade.search(by.developer, None, keyword, args.page_size, args.skip)
        if hits.count < every.count:
            where = f"你的空间里另有 {every.count - hits.count} 个。"
        if not hits.count:
            hits, where = every, "都不在这次对话里。" * bool(every.count)
    files = [each.file for each in hits.found]
    data = _listed(files, hits.count)
    data["not_searched"] = hits.not_searched
    for row, mention in zip(data["results"], hits.found, strict=True):
        row |= {"excerpt": mention.excerpt, "part": mention.part}
    said = f"有 {hits.count} 个文件" if hits.count else "没有文件"
    unread = f"有 {hits.not_searched} 个文件的正文没能读全，可能有遗漏。" * bool(hits.not_searched)
    quotes = [f"{each.file.name}：{each.excerpt}" for each in hits.found if each.excerpt]
    reply = "\n".join([f"{said}提到{quoted(keyword)}。{where}{unread}", *quotes[:MOST_QUOTED]])
    return Result(reply, data, cards.card_of(files))


def _read(by: Call, name: str, number: int) -> Result:
    file = facade.find(by.developer, by.session, name)
    part = facade.read_part(by.developer, file.asset_id, number)
    if not part.parts:
        raise Invalid(f"{quoted(file.name)}里读不出文字。我能读 txt、Markdown、Word 和 PDF。")
    if number > part.parts:
        raise Invalid(f"{quoted(file.name)}一共只有 {part.parts} 段。")
    data = {"part": number, **part.model_dump(), **_listed([file], 1)}
    which = f"，这是第 {number} 段，共 {part.parts} 段" if part.parts > 1 else ""
    return Result(f"找到{quoted(file.name)}了{which}。", data, cards.card_of([file]))


def _answer(by: Call, args: FileQuery) -> Result:
    if args.name and args.keyword:
        raise Invalid("文件名（name）和关键词（keyword）一次只能给一样。")
    if args.name:
        return _read(by, args.name, args.part)
    return _search(by, args, args.keyword) if args.keyword else _list(by, args)


@operation("查看文件", prepare=_answer, examples=["这次对话里有哪些文件", "哪个文件里提到夜间模式"])
def query_files(by: Call, args: FileQuery) -> Result:
    """列出这次对话里上传和生成的文件，按关键词找文件，或者读一个文件的正文。"""
    result: Result = by.prepared
    return result
