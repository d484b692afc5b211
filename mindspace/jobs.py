"""Writes that are asked for inside a transaction, a turn's or the admin's, and so run after it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from accounts.actor import Actor, acting
from accounts.errors import NotFound, Refusal, Unavailable
from accounts.models import Developer
from accounts.names import quoted
from audit.models import Door
from audit.origin import the_system
from audit.trail import record
from audit.transactions import exclusive
from conversations.inbox import inbox_of
from conversations.messages import post
from conversations.models import Conversation
from conversations.notices import tell
from integrations import outbox
from mindspace import facade
from mindspace.cards import card_of
from mindspace.models import Publication

FILES = outbox.Service("files", "文件和周报", slots=2)
# The person is waiting. Better to say soon that it failed than to surprise them tomorrow.
ATTEMPTS = 5


@dataclass(frozen=True)
class FileJob:
    by: Actor
    conversation: Conversation
    job: outbox.Job


Work = Callable[[FileJob], tuple[str, facade.File]]


def start(kind: str, by: Actor, conversation: Conversation | None, label: str, **more: Any) -> None:
    """With no conversation, as over REST, the answer goes to the person's inbox."""
    asked = {
        "developer": by.developer.pk,
        "environment": by.environment,
        "conversation": str((conversation or inbox_of(by.developer)).pk),
    }
    outbox.enqueue(kind, key=f"developer:{by.developer.pk}", payload=asked | more, label=label)


def handler(kind: str) -> Callable[[Work], Work]:
    """Declares `work(asked)`, which gives what to say and the file to show."""

    def declare(work: Work) -> Work:
        @outbox.handler(kind, FILES, parked=lambda job: _say_failed(job, "程序出错了，已经记下。"))
        def run(job: outbox.Job) -> None:
            asked = _file_job_of(job)
            try:
                sentence, file = work(asked)
            except Refusal as refusal:
                if isinstance(refusal, Unavailable) and job.failures + 1 < ATTEMPTS:
                    raise
                with exclusive():
                    record(asked.by, kind, f"{job.label}：{refusal}", outcome=refusal.outcome)
                    _say_failed(job, str(refusal))
                    outbox.finish(job)
            else:
                with exclusive():
                    post(asked.conversation, sentence, card_of([file]))
                    outbox.finish(job)

        return work

    return declare


def _file_job_of(job: outbox.Job) -> FileJob:
    developer = Developer.objects.get(pk=job.payload["developer"])
    developer.environment = job.payload["environment"]  # where it was said, wherever they are now
    conversation = Conversation.objects.get(pk=job.payload["conversation"])
    return FileJob(acting(developer, Door.SYSTEM), conversation, job)


def _say_failed(job: outbox.Job, reason: str) -> None:
    post(_file_job_of(job).conversation, f"{job.label}没有完成：{reason}")


@handler("files.publish")
def publish(asked: FileJob) -> tuple[str, facade.File]:
    by, payload = asked.by, asked.job.payload
    file = facade.publish(by, by.developer, payload["page"], payload["version"])
    audience = "登录的成员" if file.members_only else "任何人"
    return f"{quoted(file.name)}发布好了，{audience}都能打开：{file.public_url}", file


@handler("files.unpublish")
def unpublish(asked: FileJob) -> tuple[str, facade.File]:
    by, payload = asked.by, asked.job.payload
    with suppress(NotFound):  # it has gone already
        facade.withdraw(by, payload["publication"])
    file = facade.find(by.developer, None, payload["asset"])
    return f"{quoted(file.name)}撤下了，原来的链接打不开了。文件还在。", file


@exclusive()
def take_down(by: Actor, publication: Publication) -> None:
    """A manager withdraws anyone's publication, and its owner is told."""
    asset = publication.page.asset
    label = f"撤下{asset.owner.name}发布的{quoted(asset)}"
    record(by, "withdraw_page", f"要求{label}", row=publication)
    outbox.enqueue("files.withdraw", key=publication.pk, payload={}, label=label)
    tell(asset.owner, f"管理者{by.name}要求撤下你发布的{quoted(asset)}。文件还在你的空间里。")


@outbox.handler("files.withdraw", FILES)
def withdraw(job: outbox.Job) -> None:
    with suppress(NotFound):  # it has gone already
        facade.withdraw(the_system(), job.key)
