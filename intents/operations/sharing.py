from django.conf import settings
from django.urls import reverse
from pydantic import Field

from accounts.errors import Invalid, NotFound
from accounts.names import quoted
from audit.trail import Image, image, record
from conversations.notices import tell
from intents import attachments
from intents.arguments import Arguments, DeveloperName, Missing, Title
from intents.registry import Call, Result, operation
from mindspace import handouts
from mindspace.models import Asset, Handout

MOST_OFFERED = 5


class FileToShare(Arguments):
    name: Title | None = Field(None, title="文件名")
    dev_id: DeveloperName = Field(title="发给", description="要发给谁？")


def _file_meant(by: Call, name: str | None) -> Asset:
    if name:
        return handouts.find(by.developer, by.session, name)
    files = attachments.just_uploaded(by) or handouts.newest(by.developer, by.session, MOST_OFFERED)
    if not files:
        raise NotFound("这里还没有文件。先把它拖进对话，再说发给谁。")
    if len(files) > 1:
        names = (file.name for file in files)
        raise Missing("name", "缺少文件名（name）。", "要发哪一个？", names)
    return files[0]


def _take_back(by: Call, handout: Handout, before: Image) -> None:
    record(by, "take_back_file", f"收回了发给{handout.recipient}的{quoted(handout)}", row=handout)
    handouts.take_back([handout.pk])


@operation(
    "发文件给同事",
    permission="ticket:update",
    writes=True,
    sandbox_form=False,
    undo=_take_back,
    examples=["把发版计划发给肥猫看看"],
)
def share_file(by: Call, args: FileToShare) -> Result:
    """把我的一个文件发给一位同事。对方只看得到这一个文件现在的样子。"""
    person = args.dev_id
    if person == by.developer or person.is_agent or not person.is_active:
        raise Invalid(f"文件只能发给在职的同事，发不了给{person}。")
    asset = _file_meant(by, args.name)
    handout = handouts.hand_out(asset, person)
    after = image(handout, ["name", "recipient_id", "sha256"])
    record(by, "share_file", f"把{quoted(asset)}发给了{person.name}", row=handout, after=after)
    path = reverse("handout", args=[handout.pk])
    file = {
        "id": handout.pk,
        "name": handout.name,
        "size_bytes": handout.size,
        "is_picture": bool(handout.thumbnail_key),
        "url": settings.PUBLIC_URL + path,
    }
    card = {"kind": "handout", "files": [file]}
    tell(person, f"{by.name}发给你一个文件{quoted(asset)}。", card, link=path)
    reply = f"{quoted(asset)}已经发给{person.name}了，只有你们两个能打开。"
    return Result(reply, file | {"dev_id": person.number}, card)
