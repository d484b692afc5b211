from django.core.exceptions import ValidationError
from django.db import models
from pathspec import GitIgnoreSpec

from accounts.models import Developer, Module
from audit.folding import narrow


class Approver(models.Model):
    channel = models.CharField(
        "频道",
        max_length=8,
        choices=Module.Channel,
        help_text="「系统」和「跨频」如果没有自己的授权人，就由男频和女频的授权人一起授权",
    )
    developer = models.ForeignKey(
        Developer,
        models.CASCADE,
        verbose_name="授权人",
        related_name="approves",
        limit_choices_to={"is_agent": False, "is_active": True},
    )

    class Meta:
        verbose_name = verbose_name_plural = "授权人"
        ordering = ["channel", "id"]
        constraints = [models.UniqueConstraint(name="named_once", fields=["channel", "developer"])]

    def __str__(self) -> str:
        return f"{self.channel}的授权人{self.developer}"


class ProtectedPath(models.Model):
    pattern = models.CharField(
        "路径",
        max_length=200,
        unique=True,
        help_text="写法同 .gitignore，从仓库的根算起。例如 status-board/config.json、pay/、*.sql",
    )
    reason = models.CharField("为什么保护", max_length=200, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = "受保护的路径"
        ordering = ["pattern"]

    def __str__(self) -> str:
        return self.pattern

    def clean(self) -> None:
        try:
            protects = any(pattern.include for pattern in self.spec().patterns)
        except ValueError:
            protects = False
        if self.pattern and not protects:
            raise ValidationError({"pattern": "这样写保护不了任何文件，请照着例子写。"})

    def spec(self) -> GitIgnoreSpec:
        return GitIgnoreSpec.from_lines([comparable(self.pattern).removeprefix("./")])


def comparable(path: str) -> str:
    """Width, case and the direction of slashes never get a path past a pattern."""
    return narrow(path).casefold().replace("\\", "/")
