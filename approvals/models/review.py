from django.db import models

from accounts.models import Developer
from approvals.models.releases import Release


class Check(models.TextChoices):
    SECURITY = "security", "安全"
    STRUCTURE = "structure", "结构"
    REGRESSION = "regression", "回归"


class Finding(models.Model):
    """Something that 天眼 will not let through. Its text holds no secret."""

    release = models.ForeignKey(
        Release, models.CASCADE, verbose_name="发布", related_name="findings"
    )
    kind = models.CharField("检查", max_length=16, choices=Check)
    cause = models.TextField(blank=True, editable=False)  # those that share one are waived together
    path = models.TextField("文件", blank=True)
    line = models.PositiveIntegerField("行", null=True)
    problem = models.TextField("问题")
    fix = models.TextField("怎么改")
    waivable = models.BooleanField("可以豁免", default=True)
    waiver = models.TextField("豁免理由", blank=True, help_text="授权人会看到这段话")
    waived_by = models.ForeignKey(
        Developer, models.PROTECT, verbose_name="豁免人", null=True, related_name="+"
    )

    class Meta:
        verbose_name = verbose_name_plural = "天眼发现的问题"
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.place}：{self.problem}" if self.path else self.problem

    @property
    def place(self) -> str:
        return f"{self.path} 第 {self.line} 行" if self.line else self.path


class Change(models.Model):
    """How one file differs from what is live. Its text holds no secret."""

    class Kind(models.TextChoices):
        ADDED = "added", "新增"
        MODIFIED = "modified", "修改"
        RENAMED = "renamed", "改名"
        REMOVED = "removed", "删除"

    release = models.ForeignKey(Release, models.CASCADE, related_name="changes")
    kind = models.CharField(max_length=16, choices=Kind)
    path = models.TextField()
    diff = models.TextField(blank=True)
    note = models.TextField(blank=True)  # its old name, or why the diff is not all there
    is_generated = models.BooleanField(default=False)  # by a tool, so hardly worth reading

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.path
