"""Connecting a group, which lets everyone in it read what 铸渊 says there."""

from contextlib import AbstractContextManager

from accounts import access
from accounts.actor import Actor
from accounts.guard import guarded_write
from audit.trail import record
from conversations.messengers.models import TeamGroup
from integrations.messengers.interface import Messenger


def connect(by: Actor, messenger: Messenger, their_id: str, name: str) -> TeamGroup:
    with _as_manager(by, "connect_group", "连接群"):
        if group := TeamGroup.find(messenger, their_id):
            return group
        group = TeamGroup.add(messenger, their_id, name=name[:100])
        record(by, "connect_group", f"连接了{group}", row=group)
        return group


def disconnect(by: Actor, messenger: Messenger, their_id: str) -> None:
    with _as_manager(by, "disconnect_group", "断开群"):
        if group := TeamGroup.find(messenger, their_id):
            record(by, "disconnect_group", f"断开了{group}", row=group)
            group.delete()


def _as_manager(by: Actor, operation: str, what: str) -> AbstractContextManager[None]:
    def admit() -> None:
        access.require_write(by.developer, "permission:manage", what=what, has_sandbox_form=False)

    by.operation, by.counted = operation, True
    return guarded_write(by, operation, admit=admit)
