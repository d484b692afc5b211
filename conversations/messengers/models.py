from typing import Any, Self

from django.db import models
from django.utils import timezone

from accounts.models import Developer
from integrations.messengers import MESSENGERS, set_up
from integrations.messengers.interface import Messenger


class Peer(models.Model):
    """A person or a group, as a messenger knows them."""

    kind = models.CharField(max_length=16)  # which messenger
    app = models.CharField(max_length=64)  # under another app, the same id may be someone else's
    their_id = models.CharField(max_length=128)
    since = models.DateTimeField(default=timezone.now)
    trouble = models.TextField(blank=True)  # why the latest message to them was refused

    class Meta:
        abstract = True
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                name="one_%(class)s_for_an_id", fields=["kind", "app", "their_id"]
            )
        ]

    @property
    def messenger(self) -> Messenger:
        return MESSENGERS[self.kind]

    @classmethod
    def in_use(cls) -> models.QuerySet[Self]:
        """With no messenger set up, this costs no query."""
        ours = models.Q(pk__in=[])
        for each in set_up():
            ours |= models.Q(kind=each.key, app=each.app)
        return cls._default_manager.filter(ours)

    @classmethod
    def find(cls, messenger: Messenger, their_id: str) -> Self | None:
        return cls.in_use().filter(kind=messenger.key, their_id=their_id).first()

    @classmethod
    def add(cls, messenger: Messenger, their_id: str, **values: Any) -> Self:
        return cls._default_manager.create(
            kind=messenger.key, app=messenger.app, their_id=their_id, **values
        )


class Binding(Peer):
    """The only way in which a speaker is known."""

    developer = models.ForeignKey(Developer, models.CASCADE, related_name="bindings")

    def __str__(self) -> str:
        return f"{self.messenger.label}账号"

    def keepers(self) -> list[Developer]:
        return [self.developer]


class BindingCode(models.Model):
    developer = models.OneToOneField(Developer, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.digest[:8]


class TeamGroup(Peer):
    """A group that a manager has connected."""

    name = models.CharField(max_length=100, blank=True)
    told_until = models.DateTimeField(default=timezone.now)  # it has had the news before this

    def __str__(self) -> str:
        return f"{self.messenger.label}群「{self.name or '…' + self.their_id[-6:]}」"

    def keepers(self) -> list[Developer]:
        return list(Developer.objects.managers())


class MessengerChat(models.Model):
    """A conversation that is held in a messenger: in private, or one person's part in a group."""

    conversation = models.OneToOneField(
        "conversations.Conversation", models.CASCADE, primary_key=True, related_name="+"
    )
    binding = models.ForeignKey(Binding, models.CASCADE, related_name="chats")
    group = models.CharField(max_length=128, blank=True)
    # Set while it waits for the answer to a question that the group was not to see.
    asked_aside_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return str(self.pk)


class Received(models.Model):
    """A message that has been taken in, by which a repeat of it is known."""

    key = models.CharField(max_length=64, primary_key=True)
    sender = models.CharField(max_length=160)
    sent_at = models.DateTimeField()  # by the messenger's clock
    at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = [models.Index(fields=["sender", "sent_at"])]

    def __str__(self) -> str:
        return self.key[:8]
