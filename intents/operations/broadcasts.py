from typing import Annotated

from django.urls import reverse
from pydantic import Field

from accounts.models import Developer
from accounts.names import find_developer, name_key
from integrations.github.client import is_set_up
from intents.arguments import Arguments, Text, Title, named
from intents.listing import Paged, counted, page_of, table
from intents.registry import Call, Preview, Result, operation
from records import broadcasts
from records.shapes import record_data


def _find_target(typed: str) -> Developer | None:
    if name_key(typed) in (name_key(broadcasts.EVERYONE), "所有人", "全部", "全体", "大家"):
        return None
    return find_developer(typed, Developer.objects.people())


class NewBroadcast(Arguments):
    content: Text = Field(title="内容", description="广播里要说什么？")
    title: Title | None = Field(None, title="标题")
    target: Annotated[Developer | None, named(_find_target, lambda each: each.number)] = Field(
        None, title="发给", description="开发者编号；ALL 或不填是所有人"
    )


@operation("看广播", examples=["看广播", "最新广播"])
def query_broadcasts(by: Call, args: Paged) -> Result:
    """查看发给我的广播。"""
    mine = broadcasts.broadcasts_for(by.developer)
    shown, data = page_of(mine, args.page, args.page_size, record_data)
    card = table(
        ["内容", "标题", "来自", "时间"],
        ([b.tagged(b.content), b.title, b.author_name, b.created_at] for b in shown),
        more=reverse("broadcasts"),
    )
    return Result(counted(data, "条广播", none="还没有发给你的广播。"), data, card)


def _readers(target: Developer | None) -> str:
    readers = f"{target.name}，和查审计的管理者" if target else "所有成员"
    if not is_set_up():
        return readers
    unless = "仓库是公开的就不提交" if target else "仓库是公开的就是任何人"
    return f"{readers}；还有能读 GitHub 仓库的人（{unless}）"


def _preview(by: Call, args: NewBroadcast) -> Preview:
    recipients = broadcasts.recipients_of(args.target)
    names = "、".join(each.name for each in recipients)
    facts = ({"标题": args.title} if args.title else {}) | {"内容": args.content, "收件人": names}
    facts["谁能看到"] = _readers(args.target)
    whom = args.target.name if args.target else f"全部 {len(recipients)} 位成员"
    practice = "这是沙箱演练，不会有人真的收到。" if by.in_sandbox else ""
    question = f"将向{whom}发出广播「{args.content}」。{practice}"
    return Preview(question, facts, unseen=[each.number for each in recipients])


@operation(
    "发广播",
    permission="broadcast:create",
    writes=True,
    route=("POST", "api/broadcasts/create"),
    confirm=_preview,
    examples=["发个广播：今晚十点停机", "通知肥猫今晚停机"],
)
def create_broadcast(by: Call, args: NewBroadcast) -> Result:
    """给一个人或所有人发广播。"""
    broadcast = broadcasts.create_broadcast(by, args.content, args.title or "", args.target)
    whom = args.target.name if args.target else "所有人"
    reply = f"{broadcast} 记好了，沙箱里不会真的发出。" if by.in_sandbox else f"广播已发给{whom}。"
    return Result(reply, record_data(broadcast), broadcasts.broadcast_card(broadcast))
