import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import Developer
from conversations.messengers import models as _messengers  # noqa: F401 (they are this app's too)


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(Developer, models.CASCADE, related_name="conversations")
    title = models.CharField(max_length=40, blank=True)
    title_weight = models.PositiveSmallIntegerField(default=0)  # see `titles`
    is_inbox = models.BooleanField(default=False)  # where notices go that answer no sentence
    # Ticks when a message is added or revised. A page asks for what follows the tick it last saw.
    clock = models.PositiveBigIntegerField(default=0)
    unread = models.PositiveIntegerField(default=0)
    memory = models.JSONField(default=dict)  # the dialogue's own: what 铸渊 is waiting for
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["owner", "is_inbox", "updated_at"])]
        constraints = [
            models.UniqueConstraint(
                name="one_inbox", fields=["owner"], condition=models.Q(is_inbox=True)
            )
        ]

    def __str__(self) -> str:
        return self.title or "新对话"

    def get_absolute_url(self) -> str:
        return reverse("chat", args=[self.pk])


class Status(models.TextChoices):
    DONE = "done", "已完成"
    CONFIRM = "confirm", "等你确认"
    ASK = "ask", "等你回答"
    DENIED = "denied", "没有权限"
    LIMITED = "limited", "太快了"
    FAILED = "failed", "没有成功"
    CHAT = "chat", "闲聊"


REFUSED = (Status.DENIED, Status.LIMITED, Status.FAILED)


class Message(models.Model):
    """What a person said, or, with no speaker, what 铸渊 said. Its text never changes."""

    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="messages", db_index=False
    )
    number = models.PositiveBigIntegerField()  # the tick at which it was added
    revision = models.PositiveBigIntegerField()  # the tick at which its card last changed
    at = models.DateTimeField(default=timezone.now)
    text = models.TextField()

    speaker = models.ForeignKey(
        Developer, models.CASCADE, null=True, related_name="+", db_index=False
    )
    # The browser's id for it, by which a resend is known.
    sender_id = models.CharField(max_length=64, null=True)  # noqa: DJ001
    # For watching. Kept on the sentence's own row, they cost a turn no query.
    took = models.FloatField(null=True)  # seconds from its arrival until its turn was stored
    not_understood = models.BooleanField(
        default=False
    )  # by the reader, even if a model then helped

    status = models.CharField(max_length=8, choices=Status, blank=True)  # blank if it was pushed
    operation = models.CharField(max_length=64, blank=True)
    arguments = models.JSONField(default=dict)
    steps = models.JSONField(default=list)
    entry = models.BigIntegerField(null=True)  # its number in the audit
    card = models.JSONField(null=True)
    subject = models.CharField(max_length=120, blank=True)  # copied from the card, to find it by

    class Meta:
        indexes = [
            models.Index(fields=["conversation", "revision"]),
            models.Index(fields=["speaker", "at"]),
            models.Index(fields=["subject"]),
        ]
        constraints = [
            models.UniqueConstraint(name="numbered_once", fields=["conversation", "number"]),
            models.UniqueConstraint(
                name="heard_once",
                fields=["sender_id", "speaker"],
                condition=models.Q(sender_id__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return self.text


class NoticeAddress(models.Model):
    """Where a person's notices also go, outside the app."""

    class Kind(models.TextChoices):
        EMAIL = "email", "邮箱"
        DINGTALK = "dingtalk", "钉钉机器人"
        FEISHU = "feishu", "飞书机器人"
        WECOM = "wecom", "企业微信机器人"

    developer = models.ForeignKey(
        Developer, models.CASCADE, related_name="notice_addresses", db_index=False
    )
    kind = models.CharField(max_length=8, choices=Kind)
    key = models.CharField(max_length=254)  # the email address, or the secret part of the robot's
    secret = models.CharField(max_length=200, blank=True)  # what a robot's messages are signed with
    # A digest of the three above: the same for all who share a group's robot, and safe to show.
    destination = models.CharField(max_length=64, db_index=True)
    tried_at = models.DateTimeField(null=True)
    trouble = models.TextField(blank=True)  # why that try failed

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(name="one_address_of_a_kind", fields=["developer", "kind"])
        ]

    def __str__(self) -> str:
        shown = self.key if self.kind == self.Kind.EMAIL else f"…{self.key[-4:]}"
        return f"{self.get_kind_display()}（{shown}）"


class UnsentNotice(models.Model):
    address = models.ForeignKey(NoticeAddress, models.CASCADE, related_name="unsent")
    text = models.TextField()
    path = models.CharField(max_length=200)  # of the page that it is about
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.text
