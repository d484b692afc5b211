"""Files on tickets and reports: where records and MindSpace meet."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from pydantic import BeforeValidator, Field

from accounts.actor import signed_in
from accounts.errors import NotFound
from accounts.models import Developer
from accounts.tokens import holder_of
from conversations.models import Status
from intents.arguments import Title
from intents.registry import Call
from mindspace import handouts, serving
from mindspace.links import Variant
from mindspace.models import Asset, Handout
from mindspace.public import shown
from records import problems
from records.models import Attachment, Ticket

LATEST = "last"
MOST_FILES = 20
JUST_BEFORE = timedelta(minutes=30)

Files = Annotated[
    list[Title],
    Field(max_length=MOST_FILES, examples=[["asset_…"], [LATEST]]),
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]


def chosen(by: Call, named: Sequence[str]) -> list[Asset]:
    """By id or name, or LATEST for what was just uploaded. The request then shows their ids."""
    assets: list[Asset] = []
    for name in named:
        assets += _latest(by) if name == LATEST else [handouts.find(by.developer, by.session, name)]
    return _noted(by, list(dict.fromkeys(assets)))


def for_report(by: Call, named: Sequence[str] | None) -> list[Asset]:
    """A report that names no files takes those that were uploaded just before it."""
    return _noted(by, just_uploaded(by)) if named is None else chosen(by, named)


def _noted(by: Call, assets: list[Asset]) -> list[Asset]:
    if assets:
        by.arguments["files"] = [asset.pk for asset in assets]
    return assets


def _latest(by: Call) -> list[Asset]:
    if assets := just_uploaded(by) or list(handouts.uploads(by.developer, by.session)[:1]):
        return assets
    raise NotFound("这里还没有你上传的文件。先把它拖进来或者粘贴进来，再说一次就好。")


def just_uploaded(by: Call) -> list[Asset]:
    """Since the conversation last finished with something: an earlier file was meant for that."""
    if by.conversation is None or by.mandate:
        return []
    recent = handouts.unused_uploads(by.developer, by.session, timezone.now() - JUST_BEFORE)
    if recent:
        finished = by.conversation.messages.filter(status__in=[Status.DONE, Status.CHAT])
        for at in finished.order_by("-number").values_list("at", flat=True)[:1]:
            recent = [asset for asset in recent if asset.created_at > at]
    return recent[:MOST_FILES][::-1]


def attachments_of(by: Call, assets: Sequence[Asset]) -> list[Attachment]:
    """Unsaved, for the record that takes them."""
    return [
        Attachment(
            handout=handouts.hand_out(asset).pk,
            name=asset.name,
            size=asset.current.size,
            is_picture=bool(asset.current.thumbnail_key),
            author_name=by.name,
        )
        for asset in assets
    ]


def _may_open(reader: Developer, handout: Handout) -> bool:
    if reader.pk in (handout.owner_id, handout.recipient_id):
        return True
    return (
        Ticket.visible_to(reader).filter(files__handout=handout.pk).exists()
        or problems.visible_to(reader).filter(files__handout=handout.pk, ticket=None).exists()
    )


@shown
def open_handout(request: HttpRequest, handout_id: str) -> HttpResponseBase:
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    reader = holder_of(token) if token else request.user.is_authenticated and signed_in(request)
    if not reader:
        return redirect_to_login(request.get_full_path())
    handout = Handout.objects.filter(pk=handout_id).first()
    if handout is None or not _may_open(reader, handout):
        raise NotFound("没有找到这个文件。")
    variants: dict[str, Variant] = {"thumbnail": "thumbnail", "original": "original"}
    variant = variants.get(request.GET.get("variant", ""), "preview")
    return serving.serve(request, handout.name, handout.version, variant)
