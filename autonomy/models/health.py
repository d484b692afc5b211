from django.db import models

from records.models import Ticket


class Sample(models.Model):
    """Ten minutes of the installation's life."""

    at = models.DateTimeField(primary_key=True)  # when they began

    sentences = models.PositiveIntegerField(default=0)
    not_understood = models.PositiveIntegerField(default=0)
    replies = models.JSONField(default=list)  # how many fell in each of `samples.BOUNDS`

    # The worst that a round saw, or null if none ran.
    backlog = models.PositiveIntegerField(null=True)
    free_bytes = models.PositiveBigIntegerField(null=True)
    write_seconds = models.FloatField(null=True)

    def __str__(self) -> str:
        return self.at.isoformat()


class Problem(models.Model):
    """One spell of one thing being wrong."""

    key = models.CharField(max_length=64)
    subject = models.CharField(max_length=40)
    sentence = models.TextField()  # as it was first seen
    began_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    ticket = models.ForeignKey(Ticket, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                name="one_spell_at_a_time", fields=["key"], condition=models.Q(ended_at=None)
            )
        ]

    def __str__(self) -> str:
        return f"{self.subject}：{self.sentence}"
