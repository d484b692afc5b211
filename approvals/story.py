"""What a release brings: the module's commits since what is live, and the tickets that they fix."""

import re
from typing import Any

from accounts import access
from accounts.actor import acting
from accounts.errors import Denied
from approvals.backends import backend_named
from approvals.deployed import on_site
from approvals.models import Release, Target
from audit.folding import narrow
from audit.masking import mask
from audit.models import Door, Environment
from integrations.git import Commit
from records import tickets
from records.models import Ticket
from records.tickets.rights import require_right
from records.tickets.telling import gathered

LONGEST_SUBJECT = 200
MOST_COMMITS = 100
MOST_TICKETS = 20  # of one commit

_NUMBER = r"#\s?\d{1,9}(?!\w*[a-z\d])"
_FIXES = re.compile(
    rf"""(?P<denied> [未没不待] (?:有|能|完全)? | 部分 | 尝试 | 撤销 | \bnot\s | n't\s )?
         (?: 修复 | 修好 | 解决 | 关闭 | (?<![a-z]) (?: fix(?:e[sd])? | (?:close|resolve)[sd]? ) )
         了? [\s:(]* (?: 工单 | bug )? \s*
         (?P<numbers> {_NUMBER} (?: (?: [\s,、和及与&] | and )* {_NUMBER} )* )""".replace(
        "#", r"\#"
    ),
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40})")


def subject_of(commit: Commit) -> str:
    return mask(commit.subject)[:LONGEST_SUBJECT]


def fixed_by(message: str) -> list[int]:
    """The tickets that a commit's message says it fixes. A revert only quotes such words."""
    text = "" if message.startswith('Revert "') else narrow(message)
    claims = " ".join(claim["numbers"] for claim in _FIXES.finditer(text) if not claim["denied"])
    return list(dict.fromkeys(map(int, re.findall(r"\d+", claims))))[:MOST_TICKETS]


def read(release: Release) -> dict[str, Any]:
    """Values for the release's row. It asks the back end, so no lock may be held."""
    live = on_site(release.module, Target.PRODUCTION)
    since = live.commit if live else ""
    commits = backend_named(release.backend).commits(
        release.folder, release.commit, since, MOST_COMMITS
    )
    reverted = {sha for commit in commits for sha in _REVERTS.findall(commit.message)}
    told = [
        {
            "sha": commit.sha,
            "subject": subject_of(commit),
            "author": mask(commit.author)[:LONGEST_SUBJECT],
            "tickets": [] if commit.sha in reverted else fixed_by(commit.message),
        }
        for commit in commits
    ]
    return {"commits": told, "subject": told[0]["subject"] if told else release.subject}


def tickets_of(release: Release) -> list[Ticket]:
    numbers = {number for commit in release.commits for number in commit["tickets"]}
    return list(Ticket.objects.filter(pk__in=numbers, sandbox=False, deleted=False).order_by("pk"))


def hand_over_tickets(release: Release) -> str:
    """Once it is live, the open tickets that it fixes wait to be checked. Says what was done."""
    by = acting(release.requester, Door.SYSTEM, environment=Environment.PRODUCTION)
    values: dict[str, Any] = {"status": Ticket.Status.TO_VERIFY}
    moved, left = [], []
    with gathered():
        for ticket in tickets_of(release):
            if ticket.status not in (Ticket.Status.OPEN, Ticket.Status.IN_PROGRESS):
                continue
            try:
                access.require(by.developer, "ticket:update")
                require_right(by, ticket, values)
            except Denied:
                left.append(f"#{ticket.pk}")
            else:
                tickets.update_ticket(by, ticket, f"修复已随 {release}上线。", **values)
                moved.append(f"#{ticket.pk}")
    said = f"工单 {'、'.join(moved)} 改成了待验证。" if moved else ""
    return said + (f"工单 {'、'.join(left)} 不归{by.name}管，状态没有动。" if left else "")
