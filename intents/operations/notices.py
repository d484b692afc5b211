from typing import Any

from django.utils.timezone import localtime

from conversations.messages import mark_read
from conversations.models import Message
from intents.listing import Paged, badge, page_of, table
from intents.registry import Call, Result, operation


@operation("看新消息", examples=["有啥新消息吗"])
def query_notices(by: Call, args: Paged) -> Result:
    """查看铸渊发给我的通知，最新的在前。"""
    inbox = by.developer.conversations.filter(is_inbox=True).first()
    unread = inbox.unread if inbox else 0
    notices = inbox.messages.filter(speaker=None, status="") if inbox else Message.objects.none()
    shown, data = page_of(notices.order_by("-number"), args.page, args.page_size, _notice_data)
    for place, notice in enumerate(data["results"], args.skip):
        notice["unread"] = place < unread
    new = [each for each, row in zip(shown, data["results"], strict=True) if row["unread"]]
    card = table(
        ["消息", "状态", "时间"],
        ([each.text, badge("未读" if new else "已读"), each.at] for each in new or shown[:5]),
        more=inbox.get_absolute_url() if inbox else "",
    )
    if inbox and by.conversation and len(new) == unread > 0:  # a script's look is not a person's
        mark_read(inbox)
    older = "这是之前的几条。" if shown else ""
    reply = f"有 {unread} 条新消息。" if unread else f"没有新消息。{older}"
    return Result(reply, data | {"unread": unread}, card)


def _notice_data(notice: Message) -> dict[str, Any]:
    return {"text": notice.text, "at": localtime(notice.at).isoformat(timespec="seconds")}
