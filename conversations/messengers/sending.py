"""Letters on their way to a messenger, one chat's in order.

After an unknown outcome a letter is sent again. Feishu drops the repeat; DingTalk cannot.
"""

from datetime import timedelta
from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from accounts.errors import Denied, Invalid
from accounts.models import Developer
from audit.masking import mask
from audit.transactions import exclusive
from conversations.inbox import inbox_of
from conversations.messages import post, posted
from conversations.messengers.letters import Letter
from conversations.messengers.models import Binding, TeamGroup
from conversations.models import Message
from integrations import outbox
from integrations.messengers import MESSENGERS
from integrations.messengers.interface import Address, Messenger

STALE = timedelta(days=3)


def send(messenger: Messenger, letter: Letter, **more: str) -> None:
    payload = {"letter": letter.model_dump(mode="json"), **more}
    label = f"发到{messenger.label}{'群' if letter.to.group else '私聊'}的消息"
    outbox.enqueue(
        f"{messenger.key}.send", letter.to.group or letter.to.person, payload, label=label
    )


def notify(developer: Developer, text: str, path: str) -> None:
    """News that has just been relayed from its conversation is not sent again."""
    for binding in Binding.in_use().filter(developer=developer):
        waiting = binding.messenger.service.jobs.filter(key=binding.their_id, starts=0)
        if waiting.order_by("-pk").values_list("payload__relays", flat=True).first() != mask(text):
            send(binding.messenger, _letter_to(binding, notes=[(mask(text), path)]))


@receiver(posted)
def _relay(message: Message, **signal: Any) -> None:
    """What follows later from a sentence goes to its speaker alone: it may hold a private link."""
    if not message.conversation.is_inbox:
        for binding in Binding.in_use().filter(chats=message.conversation_id):
            in_sandbox = binding.developer.in_sandbox
            letter = _letter_to(binding, messages=[message.pk], sandbox=in_sandbox)
            send(binding.messenger, letter, relays=mask(message.text))


def _letter_to(binding: Binding, **content: Any) -> Letter:
    return Letter(to=Address(person=binding.their_id), binding=binding.pk, **content)


def deliver(job: outbox.Job) -> None:
    messenger, letter = MESSENGERS[job.service], Letter.model_validate(job.payload["letter"])
    reader = _reader(messenger, letter)
    is_unwanted = not (reader or letter.is_for_anyone)
    if is_unwanted or not messenger.is_set_up() or timezone.now() - job.created_at > STALE:
        return
    try:
        for part in letter.parts()[letter.parts_sent :]:
            messenger.send(letter.to, part)
            job.payload["letter"]["parts_sent"] += 1
    except Denied as denial:  # it goes out by itself once the app or the settings are mended
        raise outbox.NotSent(str(denial)) from None
    except Invalid as refusal:
        _note(reader, mask(str(refusal)))
    else:
        _note(reader, "")


def _reader(messenger: Messenger, letter: Letter) -> Binding | TeamGroup | None:
    """None for a stranger, and for someone who has been unlinked or disconnected meanwhile."""
    if letter.to.group:
        return TeamGroup.find(messenger, letter.to.group)
    return Binding.in_use().filter(pk=letter.binding or 0).first()


def _note(reader: Binding | TeamGroup | None, trouble: str) -> None:
    if reader is None or reader.trouble == trouble:
        return
    with exclusive():
        type(reader).in_use().filter(pk=reader.pk).update(trouble=trouble)
        # It is said only in the chat, where it cannot fail in its turn.
        for person in reader.keepers() if trouble else []:
            post(inbox_of(person), f"消息没能发到{reader}。{trouble}")


for _each in MESSENGERS.values():
    outbox.handler(f"{_each.key}.send", _each.service)(deliver)
