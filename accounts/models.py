from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from audit.compiled import compiled
from audit.models import Environment


class Level(models.IntegerChoices):
    OBSERVER = 0, "观察者"
    LEARNER = 1, "学习者"
    EXECUTOR = 2, "执行者"
    MANAGER = 3, "管理者"


class Round(models.TextChoices):
    """The rounds of onboarding, in order. Each is known by the operation that ends it."""

    STATUS = "query_my_status", "问问自己的进度"
    TICKET = "create_ticket", "建一个工单"
    LOGS = "query_recent_syslogs", "看看最近的日志"
    DEPLOY = "deploy_to_preview", "部署到预览站"
    CHAT = "chat", "随便聊聊"


class DeveloperManager(BaseUserManager["Developer"]):
    def people(self) -> models.QuerySet["Developer"]:
        return self.filter(is_agent=False, is_active=True)

    def managers(self) -> models.QuerySet["Developer"]:
        return self.people().filter(level=Level.MANAGER)


class Developer(AbstractBaseUser):
    """A member of the team, or the account that an agent's tokens belong to."""

    number = models.CharField("编号", max_length=20, unique=True)
    name = models.CharField("名字", max_length=40)
    level = models.PositiveSmallIntegerField("等级", choices=Level, default=Level.OBSERVER)
    environment = models.CharField(
        "环境", max_length=16, choices=Environment, default=Environment.PREVIEW
    )
    status = models.CharField("状态", max_length=200, blank=True)
    current_work = models.TextField("当前工作", blank=True)
    is_active = models.BooleanField("可以登录", default=True)
    is_agent = models.BooleanField("是 Agent", default=False)
    joined_at = models.DateTimeField("加入时间", auto_now_add=True)

    round = models.CharField(
        "入门轮次", max_length=32, choices=Round, default=Round.STATUS, blank=True
    )
    is_replaying = models.BooleanField("在重温入门", default=False)
    # Readiness for level 2 is judged on what happened since then.
    practising_since = models.DateTimeField("练习开始于", default=timezone.now)
    reported_ready = models.BooleanField("已告知管理者可以升级", default=False)

    objects = DeveloperManager()

    USERNAME_FIELD = "number"
    # All that decides what a person may do and is shown.
    STANDING = ("is_active", "level", "environment", "round", "is_replaying")

    class Meta:
        verbose_name = verbose_name_plural = "开发者"
        ordering = ["number"]
        constraints = [
            models.CheckConstraint(name="known_level", condition=models.Q(level__lte=3)),
            models.CheckConstraint(
                name="agents_have_no_level",
                condition=models.Q(is_agent=False) | models.Q(level=0),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name}（{self.number}）"

    def read_afresh(self) -> None:
        """As `refresh_from_db`, which takes five times as long."""
        vars(self).pop("_prefetched_objects_cache", None)
        vars(self).update(vars(_developer(self.pk)[0]))

    @property
    def in_sandbox(self) -> bool:
        return self.environment == Environment.PREVIEW

    @property
    def standing(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in self.STANDING)

    @property
    def is_manager(self) -> bool:
        return self.is_active and self.level == Level.MANAGER

    @property
    def is_newcomer(self) -> bool:
        """In onboarding for the first time: the one way to a level without a manager."""
        return bool(self.round) and self.level == Level.OBSERVER and not self.is_replaying

    @property
    def current_round(self) -> Round | None:
        return Round(self.round) if self.is_newcomer or self.is_replaying else None

    # What Django's admin asks. Access to it follows level 3 and nothing else.

    @property
    def is_staff(self) -> bool:
        return self.is_manager

    def has_perm(self, perm: str, obj: object = None) -> bool:
        return self.is_manager

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_manager


_developer = compiled(lambda pk: Developer.objects.filter(pk=pk).order_by())


class Module(models.Model):
    class Channel(models.TextChoices):
        MALE = "男频", "男频"
        FEMALE = "女频", "女频"
        SYSTEM = "系统", "系统"
        BOTH = "跨频", "跨频"

    name = models.SlugField(
        "名称", max_length=64, unique=True, help_text="也是它在仓库里的文件夹名"
    )
    aliases = models.JSONField("别名", default=list, blank=True)
    output = models.CharField("输出文件夹", max_length=200, blank=True)
    channel = models.CharField("频道", max_length=8, choices=Channel, default=Channel.SYSTEM)
    owners = models.ManyToManyField(
        Developer, verbose_name="负责人", related_name="modules", blank=True
    )

    class Meta:
        verbose_name = verbose_name_plural = "模块"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Token(models.Model):
    """An API token. Only its hash is kept."""

    developer = models.ForeignKey(Developer, models.CASCADE, related_name="tokens")
    label = models.CharField("用途", max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField("末四位", max_length=4)
    created_at = models.DateTimeField("创建时间", auto_now_add=True)

    class Meta:
        verbose_name = verbose_name_plural = "令牌"
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.label}（…{self.ending}）"


class Link(models.Model):
    """A link that works once. Only its hash is kept."""

    class Purpose(models.TextChoices):
        SIGN_IN = "sign_in", "登录"
        INVITE = "invite", "设置密码"
        FIRST_MANAGER = "first_manager", "创建第一位管理者"

    purpose = models.CharField(max_length=16, choices=Purpose)
    developer = models.ForeignKey(Developer, models.CASCADE, null=True, related_name="links")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.get_purpose_display()


class KeptAnswer(models.Model):
    """The answer to a request that carried an Idempotency-Key."""

    developer = models.ForeignKey(Developer, models.CASCADE, related_name="+", db_index=False)
    route = models.TextField()
    key = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField()
    body = models.JSONField(encoder=DjangoJSONEncoder)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="answered_once", fields=["developer", "route", "key"])
        ]

    def __str__(self) -> str:
        return self.key
