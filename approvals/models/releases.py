import uuid
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import Developer, Module
from approvals.backends.interface import Edition
from conversations.models import Conversation
from records.models import SANDBOX_TAG


class Target(models.TextChoices):
    PREVIEW = "preview", "预览站"
    PRODUCTION = "production", "正式站"


class State(models.TextChoices):
    PREVIEWING = "previewing", "正在部署预览"
    UNCONFIRMED = "unconfirmed", "等待确认预览"
    REVIEWING = "reviewing", "天眼审核中"
    AWAITING_CI = "awaiting_ci", "等待 CI"
    BLOCKED = "blocked", "天眼未通过"
    AWAITING_APPROVAL = "awaiting_approval", "等待授权"
    PUBLISHING = "publishing", "正在发布"

    PREVIEWED = "previewed", "预览已就绪"
    PUBLISHED = "published", "已上线"
    FAILED = "failed", "部署失败"
    REJECTED = "rejected", "被拒绝"
    LAPSED = "lapsed", "已过期"
    WITHDRAWN = "withdrawn", "已撤回"
    REPLACED = "replaced", "已被新申请取代"
    VOIDED = "voided", "已作废"
    UNCHANGED = "unchanged", "没有改动"


WAITING_FOR_PEOPLE = (State.UNCONFIRMED, State.BLOCKED, State.AWAITING_APPROVAL)
UNDER_REVIEW = (State.REVIEWING, State.AWAITING_CI)
UNAPPROVED = (State.PREVIEWING, *UNDER_REVIEW, *WAITING_FOR_PEOPLE)
OPEN = (*UNAPPROVED, State.PUBLISHING)
ON_PRODUCTION = (State.PUBLISHING, State.PUBLISHED)
PASSED = (State.AWAITING_APPROVAL, *ON_PRODUCTION)  # by 天眼


def with_spent_previews(collector: Any, field: Any, releases: Any, using: str) -> None:
    """A module may be removed with its releases, if all have ended short of a review."""
    matter = releases.filter(models.Q(state__in=(*OPEN, State.PUBLISHED)) | models.Q(reviewed=True))
    (models.PROTECT if matter.exists() else models.CASCADE)(collector, field, releases, using)


class ReleaseQuerySet(models.QuerySet["Release"]):
    def seen_by(self, developer: Developer) -> "ReleaseQuerySet":
        visible = models.Q(sandbox=False)
        if developer.in_sandbox:
            visible |= models.Q(requester=developer)
        return self.filter(visible).select_related("module", "requester", "replaced_by")

    def unapproved(self) -> "ReleaseQuerySet":
        """Requests for production that can still be stopped."""
        return self.filter(kind=Release.Kind.PRODUCTION, state__in=UNAPPROVED)

    def waiting_for(self, developer: Developer) -> "ReleaseQuerySet":
        unanswered = Approval.objects.filter(approver=developer, decision="")
        return self.filter(state=State.AWAITING_APPROVAL, approvals__in=unanswered)


class Release(models.Model):
    """One module's folder at one commit, on its way to a site."""

    class Kind(models.TextChoices):
        PREVIEW = "preview", "预览"
        PRODUCTION = "production", "上线"
        ROLLBACK = "rollback", "回滚"

    kind = models.CharField("类型", max_length=16, choices=Kind)
    module = models.ForeignKey(
        Module, with_spent_previews, verbose_name="模块", related_name="releases"
    )
    # The module's name when it was asked for: a later renaming must not change what is published.
    folder = models.CharField("文件夹", max_length=64)
    output = models.CharField("输出文件夹", max_length=200, blank=True)
    channel = models.CharField("频道", max_length=8)
    backend = models.CharField("部署方式", max_length=16)
    commit = models.CharField("提交", max_length=64, blank=True)  # a worker finds a preview's
    subject = models.TextField("提交说明", blank=True)
    commits = models.JSONField(default=list, editable=False)  # since what was live; see `story`
    pages = models.JSONField(default=list, editable=False)  # those that readers will see change
    requester = models.ForeignKey(
        Developer, models.PROTECT, verbose_name="申请人", related_name="releases"
    )
    conversation = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="+")
    sandbox = models.BooleanField("来自沙箱", default=False)
    created_at = models.DateTimeField("申请时间", default=timezone.now)

    state = models.CharField("状态", max_length=20, choices=State)
    since = models.DateTimeField("状态开始于", default=timezone.now)
    alerts = models.PositiveSmallIntegerField(default=0, editable=False)  # sent in this state

    reviewed = models.BooleanField("天眼已审核", default=False)
    base = models.CharField("审核时正式站的提交", max_length=64, blank=True)
    restores = models.ForeignKey(
        "self", models.PROTECT, verbose_name="恢复的版本", null=True, related_name="+"
    )
    # What a rollback of this one restores.
    previous = models.ForeignKey(
        "self", models.PROTECT, verbose_name="上一个版本", null=True, related_name="+"
    )
    replaced_by = models.ForeignKey(
        "self", models.PROTECT, verbose_name="换下它的发布", null=True, related_name="+"
    )

    objects = ReleaseQuerySet.as_manager()

    class Meta:
        verbose_name = verbose_name_plural = "发布记录"
        ordering = ["-id"]
        indexes = [models.Index(fields=["state"])]
        constraints = [
            models.UniqueConstraint(
                name="one_request_per_module",
                fields=["module"],
                condition=models.Q(kind="production", state__in=[s.value for s in UNAPPROVED]),
            )
        ]

    def __str__(self) -> str:
        return f"{self.folder} 的{self.get_kind_display()}（发布 {self.pk}）"

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.pk])

    @property
    def title(self) -> str:
        title = f"{self.get_kind_display()} {self.folder}"
        return f"{SANDBOX_TAG} {title}" if self.sandbox else title

    @property
    def edition(self) -> Edition:
        return Edition(self.folder, self.commit, self.output)

    @property
    def standing(self) -> str:
        """Its state as people are told it: what was published may have left the site since."""
        if self.replaced_by:
            return "已回滚" if self.replaced_by.restores_id else "上线过，已换下"
        return self.get_state_display()

    @property
    def tone(self) -> str:
        """The colour of its state's badge."""
        if self.replaced_by_id:
            return ""
        if self.state in (State.FAILED, State.BLOCKED, State.REJECTED):
            return "bad"
        if self.state in WAITING_FOR_PEOPLE:
            return "warn"
        return "good" if self.succeeded else "" if self.is_over else "info"

    @property
    def short_commit(self) -> str:
        return self.commit[:7]

    @property
    def original(self) -> "Release":
        """The release whose approval this one's commit rests on."""
        return self.restores or self

    @property
    def is_over(self) -> bool:
        return self.state not in OPEN

    @property
    def succeeded(self) -> bool:
        return self.state in (State.PREVIEWED, State.PUBLISHED)


class Event(models.Model):
    """One line of a release's timeline."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="events")
    at = models.DateTimeField(default=timezone.now)
    text = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text


class Approval(models.Model):
    """One person's say on one release."""

    class Decision(models.TextChoices):
        APPROVED = "approved", "授权通过"
        REJECTED = "rejected", "拒绝"

    release = models.ForeignKey(
        Release, models.CASCADE, verbose_name="发布", related_name="approvals"
    )
    approver = models.ForeignKey(
        Developer, models.PROTECT, verbose_name="授权人", related_name="approvals"
    )
    # Managers who are asked because nobody but the requester would be. One of them is enough.
    stands_in = models.BooleanField("由管理者代为把关", default=False)
    decision = models.CharField("决定", max_length=16, choices=Decision, blank=True)
    reason = models.TextField("理由", blank=True)
    decided_at = models.DateTimeField("决定时间", null=True)

    class Meta:
        verbose_name = verbose_name_plural = "授权决定"
        ordering = ["id"]
        constraints = [models.UniqueConstraint(name="one_say_each", fields=["release", "approver"])]

    def __str__(self) -> str:
        return f"{self.approver.name}：{self.get_decision_display() or '未答复'}"


class Deploy(models.Model):
    """A release's turn at one site. A module's deploys to a site run in the order of their ids."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        FAILED = "failed"

    release = models.ForeignKey(Release, models.CASCADE, related_name="deploys")
    module = models.ForeignKey(Module, models.CASCADE, related_name="+", db_index=False)
    target = models.CharField(max_length=16, choices=Target)
    key = models.UUIDField(default=uuid.uuid4)  # names the run at the back end
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    began_at = models.DateTimeField(null=True)
    tries = models.PositiveSmallIntegerField(default=0)
    tried_at = models.DateTimeField(null=True)  # stored before the back end is asked to start
    started = models.BooleanField(default=False)  # for certain, so it is never started again
    run = models.CharField(max_length=32, blank=True)  # the back end's id, if its answer came
    url = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["module", "target", "status", "id"]),
            models.Index(fields=["status"]),
        ]
        constraints = [
            models.UniqueConstraint(name="deployed_once", fields=["release", "target"]),
            models.UniqueConstraint(
                name="one_deploy_at_a_time",
                fields=["module", "target"],
                condition=models.Q(status="running"),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.release} → {self.get_target_display()}"
