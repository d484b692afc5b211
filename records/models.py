from typing import Self

from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import Developer, Module
from records.notion import models as notion_models  # noqa: F401 (they belong to this app)

SANDBOX_TAG = "[SANDBOX]"
LARGEST_INLINE = 5_000_000  # bytes


class Record(models.Model):
    """A row that the team keeps. A deleted one is only hidden, so that it can be restored."""

    author = models.ForeignKey(
        Developer,
        models.PROTECT,
        verbose_name="提交人",
        null=True,
        related_name="+",
        db_index=False,
    )
    sandbox = models.BooleanField("沙箱", default=False)
    deleted = models.BooleanField("已删除", default=False)
    created_at = models.DateTimeField("时间", default=timezone.now)

    class Meta:
        abstract = True
        ordering = ["-id"]

    @classmethod
    def visible_to(cls, developer: Developer) -> models.QuerySet[Self]:
        """Where every read starts: the real rows and, in the sandbox, one's own practice."""
        return cls.visible_to_key(developer.pk, in_sandbox=developer.in_sandbox)

    @classmethod
    def visible_to_key(cls, reader: int, *, in_sandbox: bool) -> models.QuerySet[Self]:
        """The same for a compiled query, which takes plain values."""
        rows = models.Q(sandbox=False)
        if in_sandbox:
            rows |= models.Q(author=reader)
        return cls._default_manager.filter(rows, deleted=False)

    @classmethod
    def audited(cls) -> list[str]:
        """Every column but those that an entry has of its own: which row, and when."""
        columns = (field.attname for field in cls._meta.concrete_fields)
        return [name for name in columns if name not in ("id", "created_at", "updated_at")]

    def tagged(self, text: str) -> str:
        return f"{SANDBOX_TAG} {text}" if self.sandbox else text

    @property
    def author_name(self) -> str:
        return self.author.name if self.author else "系统"


class Ticket(Record):
    class Priority(models.TextChoices):
        P0 = "P0", "P0"
        P1 = "P1", "P1"
        P2 = "P2", "P2"
        P3 = "P3", "P3"

    class Status(models.TextChoices):
        OPEN = "待处理", "待处理"
        IN_PROGRESS = "进行中", "进行中"
        TO_VERIFY = "待验证", "待验证"
        DONE = "已完成", "已完成"

    class Resolution(models.TextChoices):
        """Why a closed ticket was not simply done."""

        WONT_FIX = "不修", "不修"
        DUPLICATE = "重复", "重复"

    title = models.CharField("标题", max_length=200)
    description = models.TextField("描述", blank=True)
    priority = models.CharField("优先级", max_length=2, choices=Priority, default=Priority.P2)
    status = models.CharField("状态", max_length=8, choices=Status, default=Status.OPEN)
    module = models.ForeignKey(
        Module, models.PROTECT, verbose_name="模块", null=True, blank=True, db_index=False
    )
    assignee = models.ForeignKey(
        Developer,
        models.PROTECT,
        verbose_name="负责人",
        null=True,
        blank=True,
        related_name="+",
        db_index=False,
    )
    # By someone outside its module, who thereby gains no say over the rest of it.
    taken = models.BooleanField("自行认领", default=False)
    due = models.DateField("截止日期", null=True, blank=True)
    labels = models.JSONField("标签", default=list, blank=True)
    resolution = models.CharField("关闭原因", max_length=8, choices=Resolution, blank=True)
    duplicate_of = models.ForeignKey(
        "self",
        models.PROTECT,
        verbose_name="重复于",
        null=True,
        blank=True,
        related_name="+",
        db_index=False,
    )
    note_count = models.PositiveIntegerField("备注数", default=0)
    file_count = models.PositiveIntegerField("附件数", default=0)
    updated_at = models.DateTimeField("更新时间", default=timezone.now)
    closed_at = models.DateTimeField("关闭时间", null=True, blank=True)
    closed_by = models.ForeignKey(
        Developer,
        models.PROTECT,
        verbose_name="关闭人",
        null=True,
        blank=True,
        related_name="+",
        db_index=False,
    )

    class Meta(Record.Meta):
        verbose_name = verbose_name_plural = "工单"
        # Each lists its tickets in order, and holds enough to count them without the table.
        indexes = [
            models.Index(
                fields=["status", "id", "deleted", "sandbox", "author", "assignee", "priority"]
            ),
            models.Index(fields=["module", "id", "deleted", "sandbox", "author", "status"]),
            models.Index(fields=["priority", "id", "deleted", "sandbox", "author"]),
            models.Index(fields=["assignee", "id", "deleted", "sandbox", "author", "status"]),
            models.Index(fields=["author", "id", "deleted", "sandbox", "status"]),
            models.Index(fields=["due", "id"]),
            models.Index(fields=["created_at"]),
            models.Index(fields=["updated_at", "id"]),
            models.Index(fields=["closed_at", "id"]),
        ]

    def __str__(self) -> str:
        return f"工单 #{self.pk}「{self.tagged(self.title)}」"

    def get_absolute_url(self) -> str:
        return reverse("ticket", args=[self.pk])

    @property
    def is_closed(self) -> bool:
        return self.status == self.Status.DONE

    @property
    def is_overdue(self) -> bool:
        return bool(self.due and self.due < timezone.localdate() and not self.is_closed)


class Labelling(models.Model):
    """An index of `Ticket.labels`, which neither database can search quickly by itself."""

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="labellings")
    name = models.TextField()
    key = models.TextField()  # the name, whatever its width and letter case

    class Meta:
        indexes = [models.Index(fields=["key", "ticket"])]

    def __str__(self) -> str:
        return self.name


class Note(models.Model):
    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="notes")
    author_name = models.CharField(max_length=80)
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text


class ProblemReport(Record):
    """What someone who cannot file a real ticket has to tell the team. It may become one."""

    class State(models.TextChoices):
        WAITING = "待受理", "待受理"
        ACCEPTED = "受理", "已受理"
        DECLINED = "不受理", "不受理"

    title = models.CharField("标题", max_length=200)
    description = models.TextField("描述", blank=True)
    module = models.ForeignKey(
        Module, models.PROTECT, verbose_name="模块", null=True, blank=True, related_name="+"
    )
    state = models.CharField(
        "状态", max_length=8, choices=State, default=State.WAITING, db_index=True
    )
    answer = models.TextField("答复", blank=True)
    ticket = models.ForeignKey(
        Ticket, models.PROTECT, verbose_name="工单", null=True, blank=True, related_name="+"
    )

    class Meta(Record.Meta):
        verbose_name = verbose_name_plural = "问题反馈"

    def __str__(self) -> str:
        return f"第 {self.pk} 条反馈「{self.title}」"


class Attachment(models.Model):
    """A file on a ticket or a report. MindSpace keeps its bytes, as the handout with this id."""

    handout = models.CharField(max_length=40, unique=True)
    ticket = models.ForeignKey(Ticket, models.CASCADE, null=True, related_name="files")
    report = models.ForeignKey(ProblemReport, models.CASCADE, null=True, related_name="files")
    name = models.TextField()
    size = models.PositiveBigIntegerField()
    is_picture = models.BooleanField()
    author_name = models.CharField(max_length=80)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("handout", args=[self.handout])

    @property
    def picture_url(self) -> str:
        """Whole, so that a screenshot can be read, unless a browser would choke on it."""
        is_unwieldy = self.size > LARGEST_INLINE or self.name.lower().endswith((".tif", ".tiff"))
        return self.get_absolute_url() + "?variant=thumbnail" * is_unwieldy


class Syslog(Record):
    class Type(models.TextChoices):
        ROUTINE = "日常", "日常"
        FIX = "Bug修复", "Bug修复"
        FEATURE = "功能完成", "功能完成"
        DEPLOY = "部署", "部署"
        URGENT = "紧急", "紧急"

    content = models.TextField("内容")
    type = models.CharField("类型", max_length=8, choices=Type, default=Type.ROUTINE)

    class Meta(Record.Meta):
        verbose_name = verbose_name_plural = "SYSLOG"

    def __str__(self) -> str:
        return self.tagged(f"SYSLOG #{self.pk}")


class MaintenanceEntry(Record):
    class Type(models.TextChoices):
        ROUTINE = "日常维护", "日常维护"
        LEVEL = "权限变更", "权限变更"
        DEPLOY = "部署", "部署"

    content = models.TextField("内容")
    type = models.CharField("类型", max_length=8, choices=Type, default=Type.ROUTINE)

    class Meta(Record.Meta):
        verbose_name = verbose_name_plural = "维护日志"

    def __str__(self) -> str:
        return self.tagged(f"维护日志 #{self.pk}")


class Receipt(Record):
    instruction_id = models.CharField("指令编号", max_length=64, db_index=True)
    content = models.TextField("内容")
    status = models.CharField("执行状态", max_length=8, default="已提交")

    class Meta(Record.Meta):
        verbose_name = verbose_name_plural = "回执"

    def __str__(self) -> str:
        return self.tagged(f"{self.instruction_id} 的回执")


class Broadcast(Record):
    title = models.CharField("标题", max_length=200, blank=True)
    content = models.TextField("内容")
    target = models.CharField("发给", max_length=20)  # a developer's number, or ALL
    recipients = models.ManyToManyField(Developer, related_name="broadcasts")

    class Meta(Record.Meta):
        verbose_name = verbose_name_plural = "广播"

    def __str__(self) -> str:
        return self.tagged(f"广播 #{self.pk}")


class Agent(models.Model):
    class Status(models.TextChoices):
        RUNNING = "运行中", "运行中"
        PAUSED = "暂停", "暂停"
        STOPPED = "停用", "停用"

    account = models.OneToOneField(Developer, models.PROTECT, verbose_name="账号")
    duty = models.CharField("职责", max_length=200, blank=True)
    status = models.CharField("状态", max_length=8, choices=Status, default=Status.RUNNING)

    class Meta:
        verbose_name = verbose_name_plural = "Agent"
        ordering = ["account__number"]

    def __str__(self) -> str:
        return str(self.account)
