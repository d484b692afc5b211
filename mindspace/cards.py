"""Files as cards in the chat. A card is drawn from the present rows, so it never goes stale."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from conversations.messages import Card, revise
from conversations.models import Message

if TYPE_CHECKING:
    from mindspace.facade import File

REDRAWN = 50  # a person's newest cards; older ones follow when their page is loaded


def card_of(files: Sequence["File"]) -> Card | None:
    if not files:
        return None
    shown = [file.model_dump(mode="json") for file in files]
    return {"kind": "files", "subject": _subject(files[0].owner), "files": shown}


def redraw(owner: str, asset_ids: Collection[str]) -> None:
    """Has open pages draw these files' cards again."""
    newest = Message.objects.filter(subject=_subject(owner)).order_by("-pk")[:REDRAWN]
    showing = [
        pk
        for pk, card in newest.values_list("pk", "card")
        if card and any(file["asset_id"] in asset_ids for file in card["files"])
    ]
    if showing:
        revise(Message.objects.filter(pk__in=showing))


def _subject(owner: str) -> str:
    return f"files:{owner}"
