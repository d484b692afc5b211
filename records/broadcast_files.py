"""A broadcast in the GitHub repository: one file for each recipient."""

import json

from django.utils.timezone import localtime

from accounts.errors import Conflict
from accounts.models import Developer
from audit.masking import mask
from audit.transactions import exclusive
from conversations.messages import revise_cards
from conversations.notices import tell
from integrations import outbox
from integrations.git import checked_path
from integrations.github import code
from integrations.github.client import GITHUB
from records.models import Broadcast

COMMIT = "github.broadcast"
FOLDER = "broadcasts-outbox"
CONFLICTS_ALLOWED = 6  # for one file; more than that is no race with another commit


def card_subject(broadcast: Broadcast) -> str:
    return f"broadcast:{broadcast.pk}"


def queue(broadcast: Broadcast, recipients: list[Developer]) -> None:
    # One line for each branch: GitHub refuses commits to a branch that overlap.
    line = "preview branch" if broadcast.sandbox else "default branch"
    payload = {"broadcast": broadcast.pk, "waiting": [each.number for each in recipients]}
    outbox.enqueue(COMMIT, line, payload, label=f"提交{broadcast}")


def _say_it_failed(job: outbox.Job) -> None:
    broadcast = Broadcast.objects.get(pk=job.payload["broadcast"])
    revise_cards(card_subject(broadcast), github={"state": "parked", "reason": job.reason})
    if broadcast.author:
        advice = "解决之后，可以在管理后台的「后台任务」里重试。"
        tell(broadcast.author, f"{broadcast} 没能提交到 GitHub。{job.reason}\n{advice}")


@outbox.handler(COMMIT, GITHUB, parked=_say_it_failed)
def commit_next_file(job: outbox.Job) -> None:
    broadcast = Broadcast.objects.get(pk=job.payload["broadcast"])
    number, *others = job.payload["waiting"]
    if broadcast.target == number and not code.is_private():  # it is for this person alone
        revise_cards(card_subject(broadcast), github={"state": "withheld"})
        return
    branch = code.preview_branch() if broadcast.sandbox else code.default_branch()
    path = checked_path(FOLDER, f"{number}/{broadcast.pk}.md")
    # None of the author's words: in a commit message "fixes #1" and "[skip ci]" are orders.
    message = broadcast.tagged(f"Add broadcast {broadcast.pk} for {number}")
    outbox.pace(GITHUB)
    conflicts = job.payload.pop("conflicts", 0)
    try:
        url = code.add_file(path, _text(broadcast, number), message, branch)
    except Conflict as conflict:
        if conflicts == CONFLICTS_ALLOWED:
            raise
        job.payload["conflicts"] = conflicts + 1
        raise outbox.NotSent(str(conflict)) from None
    if others:
        job.payload["waiting"] = others
        job.failures = job.crashes = 0  # or stray failures over many files add up to long waits
        raise outbox.Later(0)
    if broadcast.target != number:
        url = f"{code.home_page()[0]}/tree/{branch}/{FOLDER}"
    with exclusive():
        revise_cards(card_subject(broadcast), github={"state": "done", "url": url})
        outbox.finish(job)


def _text(broadcast: Broadcast, recipient: str) -> str:
    facts = {
        "id": broadcast.pk,
        "title": mask(broadcast.tagged(broadcast.title or "广播")),
        "from": broadcast.author.number if broadcast.author else None,
        "to": recipient,
        "date": localtime(broadcast.created_at).isoformat(timespec="seconds"),
    }
    # JSON is YAML too, and keeps any title one value.
    head = "".join(f"{key}: {json.dumps(it, ensure_ascii=False)}\n" for key, it in facts.items())
    return f"---\n{head}---\n\n{mask(broadcast.content)}\n"
