from django.db import models

from accounts.models import Developer
from records.models import Record, Ticket


class Reminder(Record):
    """A cancelled one is `deleted`."""

    class Repeat(models.TextChoices):
        DAILY = "daily", "每天"
        WEEKDAYS = "weekdays", "每个工作日"
        WEEKLY = "weekly", "每周"

    content = models.TextField("内容")
    # None is everybody who is a member when it rings.
    recipient = models.ForeignKey(Developer, models.PROTECT, null=True, related_name="+")
    ticket = models.ForeignKey(Ticket, models.PROTECT, null=True, related_name="+")
    repeat = models.CharField("重复", max_length=8, choices=Repeat, blank=True)
    first_at = models.DateTimeField("第一次")
    next_at = models.DateTimeField("下一次", null=True)  # None once it has rung for the last time

    class Meta(Record.Meta):
        verbose_name = verbose_name_plural = "提醒"
        indexes = [models.Index(fields=["deleted", "next_at"])]

    def __str__(self) -> str:
        return self.tagged(f"提醒 #{self.pk}")

    @classmethod
    def audited(cls) -> list[str]:
        """Ringing is no change that should stand in the way of an undo."""
        return [name for name in super().audited() if name != "next_at"]


class Morning(models.Model):
    """Whether a person wants the morning's message, and the last day that it was seen to."""

    developer = models.OneToOneField(Developer, models.CASCADE, primary_key=True)
    is_wanted = models.BooleanField(default=True)
    seen_to_on = models.DateField(null=True)

    def __str__(self) -> str:
        return f"{self.developer}的早间消息"


class Import(Record):
    """One batch of tickets. Undoing it deletes them all."""

    source = models.TextField("文件", blank=True)  # blank for a pasted list
    size = models.PositiveIntegerField("工单数")

    def __str__(self) -> str:
        return f"「{self.source}」" if self.source else "列表"


class ImportedRow(models.Model):
    """Which row of a sheet or list a ticket came from, so that the row makes no second one."""

    ticket = models.OneToOneField(Ticket, models.CASCADE, primary_key=True, related_name="+")
    batch = models.ForeignKey(Import, models.CASCADE, related_name="rows")
    fingerprint = models.CharField(max_length=32, db_index=True)  # of its title as it came

    def __str__(self) -> str:
        return self.fingerprint
