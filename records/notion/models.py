from django.db import models


class Mirror(models.Model):
    """A Notion database that holds one table's real rows, or its sandbox rows."""

    class State(models.TextChoices):
        PENDING = "pending", "还没导入完"
        ON = "on", "同步中"
        # Kept with its pages, so that adopting it again imports nothing twice.
        OFF = "off", "已停用"

    table = models.CharField(max_length=32)  # the name of the model
    sandbox = models.BooleanField("沙箱")
    state = models.CharField("状态", max_length=8, choices=State, default=State.PENDING)
    source_id = models.CharField(max_length=36, unique=True)
    title = models.TextField("数据库")
    url = models.TextField()
    schema = models.JSONField(default=list)  # its columns, as last read
    columns = models.JSONField(default=dict)  # {field: column id}
    options = models.JSONField(default=dict)  # {field: {option: our value}}, where one was chosen
    polled_at = models.DateTimeField("上次读取", null=True)
    reconciled_at = models.DateTimeField("上次全面核对", null=True)

    class Meta:
        verbose_name = verbose_name_plural = "Notion 数据库"
        constraints = [
            models.UniqueConstraint(
                name="one_mirror_a_table",
                fields=["table", "sandbox"],
                condition=models.Q(state="on"),
            )
        ]

    def __str__(self) -> str:
        return f"「{self.title}」"


class LinkedPage(models.Model):
    """A row's page in Notion. One with no page id yet says that a creation was attempted."""

    mirror = models.ForeignKey(
        Mirror, models.CASCADE, verbose_name="数据库", related_name="linked_pages"
    )
    row_id = models.BigIntegerField()
    page_id = models.CharField(max_length=36, blank=True, db_index=True)
    url = models.TextField(blank=True)
    # {slot: [our text, their text]} when they were last in step. Each side is compared with its
    # own, since the two need not be spelled alike.
    base = models.JSONField(default=dict)
    # {slot: {their text: our text}} for writes that were sent and not acknowledged.
    sent = models.JSONField(default=dict)
    trashed = models.BooleanField(default=False)  # by us, as the row was deleted
    lost = models.BooleanField(default=False)  # trashed, deleted or moved by someone in Notion

    class Meta:
        verbose_name = verbose_name_plural = "在 Notion 里不见了的页面"
        constraints = [models.UniqueConstraint(name="one_page_a_row", fields=["mirror", "row_id"])]

    def __str__(self) -> str:
        return self.url
