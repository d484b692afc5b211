"""A person's space holds assets. A package lists those of one conversation, as artifacts."""

import secrets
from functools import partial

from django.db import models
from django.utils import timezone

from accounts.models import Developer
from audit.models import Environment
from conversations.models import Conversation
from mindspace.limits import LONGEST_NAME, LONGEST_TITLE


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def _id(prefix: str) -> "models.CharField[str, str]":
    return models.CharField(primary_key=True, max_length=40, default=partial(new_id, prefix))


class Category(models.TextChoices):
    IMAGES = "images", "图片"
    DOCUMENTS = "documents", "文档"
    PAGES = "pages", "页面"
    OTHERS = "others", "其他"


class Kind(models.TextChoices):
    INPUT_IMAGE = "input_image", "上传的图片"
    INPUT_FILE = "input_file", "上传的文件"
    GENERATED_IMAGE = "generated_image", "生成的图片"
    GENERATED_FILE = "generated_file", "生成的文件"
    PAGE = "page", "页面"
    PUBLIC_HTML = "public_html", "网页"
    LONG_IMAGE = "long_image", "长图"
    THUMBNAIL = "thumbnail", "缩略图"
    DOCX = "docx", "Word 文档"
    PDF = "pdf", "PDF"


class Tool(models.TextChoices):
    READ = "read_file", "读取文件"
    WRITE = "write_file", "写入文件"
    EDIT = "edit_file", "修改文件"
    PUBLISH = "publish_page", "发布页面"


class Package(models.Model):
    class Status(models.TextChoices):
        ACTIVE = "active", "使用中"
        ARCHIVED = "archived", "已归档"
        DELETED = "deleted", "已删除"

    id = _id("cp")
    owner = models.ForeignKey(Developer, models.PROTECT, related_name="+")
    session = models.CharField(max_length=128)
    # Only for its title. A file may come before the first sentence, and so before this row.
    conversation = models.ForeignKey(
        Conversation, models.DO_NOTHING, null=True, db_constraint=False, related_name="+"
    )
    given_title = models.CharField(max_length=LONGEST_TITLE, blank=True)
    status = models.CharField(max_length=8, choices=Status, default=Status.ACTIVE)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-updated_at", "id"]
        constraints = [models.UniqueConstraint(name="one_package", fields=["owner", "session"])]

    def __str__(self) -> str:
        return self.title

    @property
    def chat(self) -> Conversation | None:
        try:
            conversation = self.conversation
        except Conversation.DoesNotExist:
            return None
        return conversation if conversation and conversation.owner_id == self.owner_id else None

    @property
    def title(self) -> str:
        return self.given_title or (
            str(self.chat or "新对话") if self.conversation_id else self.session
        )

    @property
    def storage_prefix(self) -> str:
        return f"users/{self.owner.number}/conversations/{self.session}"

    @property
    def uri(self) -> str:
        return f"mindspace://{self.storage_prefix}"


class Asset(models.Model):
    id = _id("asset")
    owner = models.ForeignKey(Developer, models.PROTECT, related_name="+", db_index=False)
    name = models.CharField(max_length=LONGEST_NAME)
    category = models.CharField(max_length=16, choices=Category)
    sandbox = models.BooleanField()
    used_bytes = models.PositiveBigIntegerField(default=0)  # by all its versions
    current = models.OneToOneField("Version", models.DO_NOTHING, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at", "id"]
        indexes = [
            models.Index(fields=["owner", "-created_at", "id"]),
            models.Index(fields=["owner", "category", "used_bytes"]),  # all that usage reads
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def as_page(self) -> "Page | None":
        return getattr(self, "page", None)

    @property
    def publication(self) -> "Publication | None":
        return getattr(self.as_page, "publication", None)


class Version(models.Model):
    """An asset's bytes at one time. Neither the row nor its objects ever change."""

    id = _id("ver")
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    mime_type = models.CharField(max_length=120)
    key = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)
    thumbnail_key = models.CharField(max_length=255, blank=True)
    thumbnail_size = models.PositiveIntegerField(default=0)
    run_id = models.CharField(max_length=128, blank=True, db_index=True)  # the agent's or job's
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(name="one_version", fields=["asset", "number"])]

    def __str__(self) -> str:
        return f"第 {self.number} 版"

    @property
    def keys(self) -> list[str]:
        return [key for key in (self.key, self.thumbnail_key) if key]


class Handout(models.Model):
    """One version of a file, given to others. It keeps the objects alive when the asset goes."""

    id = _id("out")
    owner = models.ForeignKey(Developer, models.PROTECT, related_name="+", db_index=False)
    # With none, it opens for whoever can read the record that it is attached to.
    recipient = models.ForeignKey(
        Developer, models.PROTECT, null=True, related_name="+", db_index=False
    )
    name = models.CharField(max_length=LONGEST_NAME)
    mime_type = models.CharField(max_length=120)
    key = models.CharField(max_length=255, db_index=True)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)
    thumbnail_key = models.CharField(max_length=255, blank=True)
    thumbnail_size = models.PositiveIntegerField(default=0)

    CONTENT = ("mime_type", "key", "size", "sha256", "thumbnail_key", "thumbnail_size")

    def __str__(self) -> str:
        return self.name

    @property
    def version(self) -> Version:
        return Version(**{name: getattr(self, name) for name in self.CONTENT})


class Page(models.Model):
    """An HTML asset, which can be published. Its versions are the asset's."""

    id = _id("page")
    asset = models.OneToOneField(Asset, models.CASCADE, related_name="page")
    title = models.CharField(max_length=LONGEST_NAME)

    def __str__(self) -> str:
        return self.title


class Publication(models.Model):
    """A frozen copy of one version of a page. Withdrawing deletes it, and its URL with it."""

    id = _id("pub")
    page = models.OneToOneField(Page, models.CASCADE, verbose_name="页面")
    version = models.ForeignKey(Version, models.CASCADE, related_name="+", verbose_name="版本")
    key = models.CharField(max_length=255)
    members_only = models.BooleanField("仅登录成员可见")
    published_at = models.DateTimeField("发布时间")

    class Meta:
        verbose_name = verbose_name_plural = "已发布的页面"

    def __str__(self) -> str:
        return self.id


class Artifact(models.Model):
    """A package's entry for an asset's newest version, its thumbnail or its publication."""

    id = _id("ca")
    package = models.ForeignKey(Package, models.CASCADE, related_name="artifacts", db_index=False)
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="artifacts")
    publication = models.ForeignKey(Publication, models.CASCADE, null=True, related_name="+")
    kind = models.CharField(max_length=16, choices=Kind)
    display_name = models.CharField(max_length=LONGEST_NAME, blank=True)  # if not the asset's
    message_id = models.CharField(max_length=128, blank=True)
    run_id = models.CharField(max_length=128, blank=True)  # if not the version's
    role = models.CharField(max_length=40, blank=True)
    sort_order = models.IntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["sort_order", "created_at", "id"]
        indexes = [models.Index(fields=["package", "asset"])]

    def __str__(self) -> str:
        return self.display_name or self.asset.name


class Capability(models.Model):
    """What one run of an outside agent may do. Its id is the run's `agentRunId`."""

    id = _id("run")
    package = models.ForeignKey(Package, models.CASCADE, related_name="capabilities")
    tools = models.JSONField()  # as granted; fewer may be allowed by the time of a call
    environment = models.CharField(max_length=16, choices=Environment)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.id


class LooseObject(models.Model):
    """A key that no row points at, yet or any more. Whatever stays listed here is deleted."""

    key = models.CharField(primary_key=True, max_length=255)
    delete_after = models.DateTimeField()

    def __str__(self) -> str:
        return self.key


class FileText(models.Model):
    """That an asset's text has been read, and from which version."""

    asset = models.OneToOneField(Asset, models.CASCADE, primary_key=True, related_name="text")
    version = models.CharField(max_length=64)
    is_whole = models.BooleanField()

    def __str__(self) -> str:
        return self.version


class Passage(models.Model):
    file = models.ForeignKey(FileText, models.CASCADE, related_name="passages")
    number = models.PositiveIntegerField()
    text = models.TextField()

    def __str__(self) -> str:
        return f"第 {self.number} 段"
