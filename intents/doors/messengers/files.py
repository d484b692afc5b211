"""Pictures and files that come with a message. They are uploads to its conversation."""

import io
from dataclasses import dataclass, field

from django.utils.timezone import localtime

from accounts.actor import acting
from accounts.errors import Invalid, Limited, Refusal, Unavailable
from accounts.names import quoted
from accounts.refusals import record_refusal
from accounts.tokens import digest
from conversations.models import Conversation
from integrations import outbox
from integrations.messengers.interface import Attachment, Incoming
from intents.doors.messengers.answering import Speaker
from mindspace import access, facade, filetypes
from mindspace.limits import MIB

LARGEST = 50 * MIB  # it is held in memory
PICTURES = ("PNG", "JPEG", "GIF", "WEBP")


class TryAgain(outbox.NotSent):
    pass


@dataclass
class Notes:
    sentences: list[str] = field(default_factory=list)
    kept_any: bool = False


def take(speaker: Speaker, incoming: Incoming, conversation: Conversation, may_wait: bool) -> Notes:
    """Says of each file that it was kept, or why not. Run again, it keeps none twice."""
    notes = Notes()
    for number, file in enumerate(incoming.files, 1):
        try:
            name = _keep(speaker, incoming, file, number, conversation)
        except Refusal as refusal:
            if may_wait and isinstance(refusal, Unavailable | Limited):
                raise TryAgain(str(refusal)) from None
            what = quoted(file.name) if file.name else "图片"
            notes.sentences.append(f"{what}没有收下：{refusal}")
        else:
            notes.kept_any = True
            if not incoming.text:  # otherwise the answer shows it
                notes.sentences.append(f"收到{quoted(name)}。")
    return notes


def _keep(
    speaker: Speaker, incoming: Incoming, file: Attachment, number: int, conversation: Conversation
) -> str:
    by = acting(conversation.owner, speaker.messenger.door)
    try:
        access.require_write(by)
    except Refusal as refusal:
        raise record_refusal(by, "save_file", refusal) from None
    content = speaker.messenger.download(incoming, file, LARGEST)
    picture = f"图片-{localtime(incoming.sent_at):%m%d-%H%M%S}-{number}"
    name = filetypes.as_name(file.name) or f"{picture}.{_format_of(content)}"
    kind = filetypes.kind_of(filetypes.type_of(name), generated=False)
    run = digest(f"{speaker.messenger.key}:{incoming.id}:{number}")
    return facade.save(by, by.developer, str(conversation.pk), name, content, run, kind=kind).name


def _format_of(picture: bytes) -> str:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(picture), formats=PICTURES) as opened:  # reads only the header
            return "jpg" if opened.format in ("JPEG", "MPO") else str(opened.format).lower()
    except (OSError, Image.DecompressionBombError):
        raise Invalid("这张图我打不开，请截个图或者当作文件再发一次。") from None
