"""Where an answer goes: to the group only if everyone there may read it, or else in private."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils import timezone

from conversations.messengers.letters import Letter, fits_a_group
from conversations.messengers.models import Binding, MessengerChat, TeamGroup
from conversations.messengers.sending import send
from conversations.models import Conversation, Message, Status
from integrations.messengers.interface import Address, Messenger
from intents.dialogue.memory import Memory, Pending

WAITING = (Status.ASK, Status.CONFIRM)

# What level 0 may read, and news of tickets and releases. A new operation is private until listed.
OPEN_TO_GROUPS = {
    *("help", "query_tickets", "query_activity", "query_modules", "query_recent_syslogs"),
    *("query_deployments", "query_agents", "query_repo_status", "submit_syslog"),
    *("create_ticket", "update_ticket", "update_tickets", "delete_ticket"),
    *("deploy_to_preview", "confirm_preview", "deploy_to_production"),
    *("withdraw_release", "rollback_deployment"),
}


@dataclass
class Speaker:
    messenger: Messenger
    origin: Address

    @cached_property
    def binding(self) -> Binding | None:
        return Binding.find(self.messenger, self.origin.person)

    @cached_property
    def group(self) -> TeamGroup | None:
        """The connected group in which they spoke."""
        return TeamGroup.find(self.messenger, self.origin.group) if self.origin.group else None

    @property
    def in_sandbox(self) -> bool:
        return bool(self.binding and self.binding.developer.in_sandbox)

    def tell(self, *sentences: str, path: str = "") -> None:
        """In private, and not kept in any conversation."""
        notes = [(sentence, path) for sentence in sentences]
        self._send(self.origin.in_private, notes=notes, is_for_anyone=not self.binding)

    def tell_where_they_spoke(self, sentence: str) -> None:
        """Only for what anybody may read."""
        self._send(self.origin, notes=[(sentence, "")], is_for_anyone=True)

    def was_asked_in_private(self, chat: MessengerChat) -> bool:
        """Whether the chat waits on a question that was put aside, on the page or by the model."""
        pending = pending_in(chat) if chat.group else None
        return bool(pending and (chat.asked_aside_at or pending.queue.door != self.messenger.door))

    def answer(
        self, chat: MessengerChat, replies: Sequence[Message], sandbox: bool, private: bool = False
    ) -> None:
        if not replies:
            return
        content = {"messages": [each.pk for each in replies], "sandbox": sandbox}
        in_group = self.group is not None and chat.group == self.origin.group
        # Practice is for its author alone.
        openly = in_group and not (sandbox or private) and all(map(_is_open, replies))
        if openly:
            self._send(self.origin, **content)
        elif in_group:
            self.tell_where_they_spoke("这件事我私聊回复你了。")
        if not (openly and all(map(fits_a_group, replies))):
            self._send(self.origin.in_private, **content)
        asks = any(each.status in WAITING for each in replies)
        if chat.group and (asks or not pending_in(chat)):  # or another question still stands
            chat.asked_aside_at = timezone.now() if asks and not openly else None
            chat.save(update_fields=["asked_aside_at"])

    def _send(self, to: Address, **content: Any) -> None:
        content.setdefault("sandbox", self.in_sandbox)
        if self.binding:
            content |= {"binding": self.binding.pk, "speaker": self.binding.developer.name}
        send(self.messenger, Letter(to=to, **content))


def pending_in(chat: MessengerChat) -> Pending | None:
    memory = Conversation.objects.values_list("memory", flat=True).get(pk=chat.pk)
    return Memory.model_validate(memory).pending


def _is_open(reply: Message) -> bool:
    if reply.operation:
        return reply.operation in OPEN_TO_GROUPS and reply.status != Status.DENIED
    # The model's words may repeat whatever it has read.
    return (reply.card or {}).get("kind") != "talk"
