from django.db import models


class Job(models.Model):
    """Work that a committed change still owes. It is deleted once it is done."""

    STUCK_AT = 10  # failures, which take about a quarter of an hour

    class State(models.TextChoices):
        WAITING = "waiting", "等待中"
        RUNNING = "running", "进行中"
        PARKED = "parked", "已搁置"

    service = models.CharField("服务", max_length=32)
    kind = models.CharField("种类", max_length=64)
    key = models.CharField("队列", max_length=200)
    label = models.TextField("内容")
    payload = models.JSONField(default=dict)
    state = models.CharField("状态", max_length=8, choices=State, default=State.WAITING)
    created_at = models.DateTimeField("加入时间", auto_now_add=True)
    # When it may start or, while it runs, when its worker will be taken for dead.
    due_at = models.DateTimeField("下次尝试")
    # Tells the present worker's claim from that of one who was taken for dead.
    starts = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField("失败次数", default=0)
    crashes = models.PositiveIntegerField(default=0)  # the failures that were our own fault
    in_doubt_since = models.DateTimeField("结果不明的时间", null=True)
    reason = models.TextField("原因", blank=True)

    class Meta:
        verbose_name = verbose_name_plural = "后台任务"
        indexes = [
            models.Index(fields=["service", "state", "due_at"]),
            models.Index(fields=["key", "service", "state"]),
        ]

    def __str__(self) -> str:
        return self.label


class ServiceState(models.Model):
    """What all processes must agree on about one service."""

    name = models.CharField(max_length=32, primary_key=True)
    paused_until = models.DateTimeField(null=True)
    interval = models.FloatField(null=True)  # in place of the declared one
    next_call_at = models.DateTimeField(null=True)
    succeeded_at = models.DateTimeField(null=True)
    limited_at = models.DateTimeField(null=True)
    failures_in_a_row = models.PositiveIntegerField(default=0)
    trouble = models.TextField(blank=True)
    denial = models.TextField(blank=True, default="")  # why it last refused our account

    def __str__(self) -> str:
        return self.name


class Snapshot(models.Model):
    """What a worker last read from a service, so that a reply need not wait for it."""

    name = models.CharField(max_length=200, primary_key=True)
    value = models.JSONField()
    taken_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
