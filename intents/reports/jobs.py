"""Files that 铸渊 makes after the turn that asked for them: reports, and exports too."""

import secrets
from typing import Any

from django.utils.timezone import localdate

from accounts.actor import Actor
from accounts.models import Developer
from audit.days import named_period, read_period
from audit.models import Door
from conversations.models import Conversation
from intents.reports.summary import file_stem, report_on, title_of
from mindspace import facade, jobs
from mindspace.documents import SUFFIXES, render
from mindspace.models import Kind
from routine.activity import Activity


def require_room(by: Actor, conversation: Conversation | None) -> None:
    if home := conversation or by.developer.conversations.filter(is_inbox=True).first():
        facade.require_open(by.developer, str(home.pk))


def start(kind: str, by: Actor, conversation: Conversation | None, label: str, **more: Any) -> str:
    """Gives where the file will arrive, in words."""
    details = {
        "run_id": f"report_{secrets.token_hex(12)}",
        "message": conversation.clock + 1 if conversation else 0,  # this turn's, once it is stored
    }
    jobs.start(kind, by, conversation, label, **details, **more)
    if conversation and by.door != Door.PAGE:
        return "这里"
    return f"「{conversation or '铸渊的通知'}」里"


def keep(asked: jobs.FileJob, name: str, content: bytes, kind: Kind | None = None) -> facade.File:
    sentence = asked.conversation.messages.filter(number=asked.job.payload["message"]).first()
    return facade.save(
        asked.by,
        asked.by.developer,
        str(asked.conversation.pk),
        name,
        content,
        run_id=asked.job.payload["run_id"],
        kind=kind,
        message_id=str(sentence.pk) if sentence else "",
    )


@jobs.handler("files.report")
def write_report(asked: jobs.FileJob) -> tuple[str, facade.File]:
    wanted, today = asked.job.payload, localdate(asked.job.created_at)
    # A job that an earlier version queued names only its format.
    period = (
        read_period(wanted["period"]) if "period" in wanted else named_period("this_week", today)
    )
    person = Developer.objects.filter(pk=wanted.get("person")).first()
    document = report_on(
        Activity(asked.by.developer, period, person), today, wanted.get("note", "")
    )
    format, title = wanted["format"], title_of(period, person)
    content = render(document, format)
    kind = Kind.LONG_IMAGE if format == "image" else None
    file = keep(asked, file_stem(period, person) + SUFFIXES[format], content, kind)
    return f"{period.spelled}，{title}做好了。", file
