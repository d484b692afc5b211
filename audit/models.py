from django.db import models


class Environment(models.TextChoices):
    PREVIEW = "preview", "预览环境"
    PRODUCTION = "production", "正式环境"


class Door(models.TextChoices):
    CHAT = "chat", "对话"
    API = "api", "接口"
    PAGE = "page", "页面"
    ADMIN = "admin", "管理后台"
    COMMAND = "command", "命令行"
    MODEL = "model", "大模型"
    MCP = "mcp", "MCP"
    FEISHU = "feishu", "飞书"
    DINGTALK = "dingtalk", "钉钉"
    NOTION = "notion", "Notion"
    SYSTEM = "system", "系统"


class Outcome(models.TextChoices):
    DONE = "done", "已执行"
    DENIED = "denied", "被拒绝"
    LIMITED = "limited", "被限速"
    FAILED = "failed", "未成功"


def _unless(field: str, usual: str, values: list[str]) -> models.Index:
    """An index that the usual entry stays out of. SQLite follows OR here, but not != or IN."""
    others = [(field, value) for value in values if value != usual]
    condition = models.Q(*others, _connector=models.Q.OR)
    return models.Index(name=f"audit_unusual_{field}", fields=[field, "id"], condition=condition)


class Entry(models.Model):
    """One thing that happened. Names are plain text, so that it outlives what it speaks of."""

    id = models.BigIntegerField("编号", primary_key=True)
    at = models.DateTimeField("时间")
    actor = models.CharField("操作者编号", max_length=40)
    actor_name = models.CharField("操作者", max_length=80)
    door = models.CharField("入口", max_length=16, choices=Door)
    environment = models.CharField("环境", max_length=16, choices=Environment)
    sentence = models.TextField("原话", blank=True)
    operation = models.CharField("操作", max_length=64)
    arguments = models.JSONField("参数", default=dict)
    outcome = models.CharField("结果", max_length=16, choices=Outcome)
    summary = models.TextField("说明")
    target = models.CharField("对象", max_length=120, blank=True)
    before = models.JSONField("之前", null=True)
    after = models.JSONField("之后", null=True)
    counted = models.BooleanField("计入写入限额", default=False)
    seal = models.CharField("链式签名", max_length=64)

    class Meta:
        verbose_name = verbose_name_plural = "审计记录"
        ordering = ["-id"]
        indexes = [
            models.Index(fields=["actor", "id"]),
            models.Index(fields=["actor", "counted", "outcome", "at"]),
            # With the operation, or SQLite might look for a row's reverts by the next index.
            models.Index(fields=["target", "operation"]),
            models.Index(fields=["operation", "id"]),
            models.Index(fields=["at", "id"]),
            _unless("outcome", Outcome.DONE, Outcome.values),
            _unless("door", Door.CHAT, Door.values),
            _unless("environment", Environment.PRODUCTION, Environment.values),
        ]

    def __str__(self) -> str:
        return f"第 {self.id} 号操作"


class Head(models.Model):
    """The signed end of the chain, without which cutting off the newest entries would not show."""

    entry = models.BigIntegerField()
    seal = models.CharField(max_length=64)
    signature = models.CharField(max_length=64)

    def __str__(self) -> str:
        return str(self.entry)


class IndexMark(models.Model):
    """How far one search index has got."""

    source = models.CharField(max_length=64, primary_key=True)
    row = models.BigIntegerField(default=0)  # it has every row up to this key
    entry = models.BigIntegerField(default=0)  # and every change up to this entry

    def __str__(self) -> str:
        return self.source
