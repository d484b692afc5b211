"""What a conversation is called: after the weightiest thing in it, until its owner names it."""

from collections.abc import Sequence
from typing import Any

from django.utils.text import Truncator

from accounts import live
from accounts.actor import Actor
from accounts.errors import Invalid
from audit.masking import mask
from audit.trail import record
from audit.transactions import exclusive
from conversations.models import Conversation, Message, Status

LONGEST_TITLE = 40
LONGEST_GUESS = 24
GIVEN, TALK, READ, WRITE = range(4)


def after_turn(conversation: Conversation, said: str, replies: Sequence[Message]) -> dict[str, Any]:
    """The changes to store with a turn. 你好 gives way to a question, and that to a deed."""
    if conversation.title and conversation.title_weight in (GIVEN, WRITE):
        return {}
    weight, words = TALK, said
    for reply in replies:
        if reply.status == Status.CONFIRM or (reply.status == Status.DONE and reply.entry):
            weight, words = WRITE, reply.arguments.get("title") or said
            break
        if reply.status == Status.DONE and reply.operation != "help":
            weight = READ
    if conversation.title and weight <= conversation.title_weight:
        return {}
    conversation.title = Truncator(" ".join(mask(words)[:80].split())).chars(LONGEST_GUESS)
    return {"title": conversation.title, "title_weight": weight}


@exclusive()
def rename(by: Actor, conversation: Conversation, typed: str) -> None:
    title = " ".join("".join(c if c.isprintable() else " " for c in mask(typed[:1000])).split())
    if conversation.is_inbox:
        raise Invalid("「铸渊的通知」不能改名。")
    if not 0 < len(title) <= LONGEST_TITLE:
        raise Invalid(f"名字不能是空的，最多 {LONGEST_TITLE} 个字。")
    Conversation.objects.filter(pk=conversation.pk).update(title=title, title_weight=GIVEN)
    record(by, "rename_conversation", "给一个对话改了名")  # managers read this, so not the name
    live.account_changed(by.developer)
