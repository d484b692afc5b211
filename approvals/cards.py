"""A release as the API, the chat's cards and its own page show it."""

from collections import Counter
from typing import Any

from django.urls import reverse

from approvals import story
from approvals.approvers import PATIENCE, names_of, outstanding
from approvals.backends import backend_named
from approvals.deployed import on_site
from approvals.models import Approval, Change, Check, Finding, Release, State, Target
from approvals.sites import origins
from conversations.messages import Card

CARD_FILES, CARD_LINES, CARD_COLUMNS = 5, 40, 300
CARD_COMMITS = 5
UNFOLDED_LINES, UNFOLDED_CHARACTERS = 80, 8000

_STAGES = ["预览", "确认", "天眼", "授权", "上线"]
_STAGE_OF = {
    State.PREVIEWING: 0,
    State.UNCONFIRMED: 1,
    State.REVIEWING: 2,
    State.AWAITING_CI: 2,
    State.BLOCKED: 2,
    State.AWAITING_APPROVAL: 3,
    State.PUBLISHING: 4,
    State.PUBLISHED: 5,
}


def release_data(release: Release) -> dict[str, Any]:
    return _facts(release) | {"previewUrl": shared_url(release), "commits": release.commits}


def shared_url(release: Release) -> str | None:
    """Opens the preview with no sign-in. It expires, so no stored card holds it."""
    if release.kind == Release.Kind.ROLLBACK or release.state in (State.PREVIEWING, State.FAILED):
        return None
    backend = backend_named(release.backend)
    if backend.keeps_previews:
        return origins.shared_url(release)
    is_fresh = release.state in (State.PREVIEWED, State.UNCONFIRMED)
    return backend.site_url(release.folder, "preview") or None if is_fresh else None


def _facts(release: Release) -> dict[str, Any]:
    return {
        "id": release.pk,
        "deployId": release.pk,
        "type": release.kind,
        "module": release.folder,
        "commit": release.commit,
        "message": release.subject,
        "requester": release.requester.number,
        "status": release.state,
        "replacedBy": release.replaced_by_id,
        "sandbox": release.sandbox,
        "url": release.get_absolute_url(),
        "createdAt": release.created_at.isoformat(),
    }


def release_card(release: Release) -> Card:
    approvals = list(release.approvals.select_related("approver"))
    asking = release.state == State.AWAITING_APPROVAL
    waiting = outstanding(approvals) if asking else []
    return _facts(release) | {
        "kind": "release",
        "subject": f"release:{release.pk}",
        "title": release.title,
        "requester_name": release.requester.name,
        "state": release.standing,
        "tone": release.tone,
        "stages": _stages(release),
        "links": links_of(release),
        "preview_moved": not release.is_over and has_preview_moved(release),
        "commits": release.commits[:CARD_COMMITS],
        "more_commits": len(release.commits[CARD_COMMITS:]),
        "tickets": [
            {"number": each.pk, "title": each.title, "url": each.get_absolute_url()}
            for each in story.tickets_of(release)
        ],
        "events": [{"at": each.at.isoformat(), "text": each.text} for each in release.events.all()],
        "answers": [
            {"name": each.approver.name, "decision": each.decision, "reason": each.reason}
            for each in approvals
            if each.decision or each in waiting
        ],
        "waiting_for": names_of(waiting),
        "unanswered": [each.pk for each in approvals if asking and not each.decision],
        "lapses_at": (release.since + PATIENCE).isoformat() if asking else "",
        "report": _report(release) if release.reviewed else None,
    }


def approval_card(card: Card, approval: Approval) -> Card:
    """The release's card as one of its approvers gets it, with the two buttons."""
    return card | {
        "subject": f"approval:{approval.pk}",
        "buttons": approval.pk in card["unanswered"],
    }


def links_card(release: Release) -> Card:
    card = {"kind": "release_links", "url": release.get_absolute_url(), "links": links_of(release)}
    if release.state == State.UNCONFIRMED:
        card |= {"subject": f"unconfirmed:{release.pk}", "says": f"{release.folder} 预览没问题"}
    if release.state == State.BLOCKED and not release.findings.filter(waivable=False).exists():
        card |= {
            "subject": f"blocked:{release.pk}",
            "says": "请管理者豁免",
            "module": release.folder,
        }
    return card


def links_of(release: Release) -> list[dict[str, str]]:
    backend = backend_named(release.backend)
    links = {}
    if release.state == State.PREVIEWED:
        links["打开预览站"] = preview_url(release)
    elif release.kind == Release.Kind.PRODUCTION and _was_previewed(release):
        links["看预览"] = preview_url(release)
    if release.kind != Release.Kind.PREVIEW and on_site(release.module, Target.PRODUCTION):
        links["看正式站"] = backend.site_url(release.folder, "production")
    links["运行记录"] = release.deploys.values_list("url", flat=True).last() or ""
    return [{"text": text, "url": url} for text, url in links.items() if url]


def preview_url(release: Release) -> str:
    """For members. It shows this release's commit, or there is none."""
    backend = backend_named(release.backend)
    if backend.keeps_previews:
        return reverse("preview", args=[release.pk, ""])
    return "" if has_preview_moved(release) else backend.site_url(release.folder, "preview")


def change_data(change: Change, lines: int | None = None, columns: int | None = None) -> Card:
    every = change.diff.split("\n") if change.diff else []
    styles = {"+": "added", "-": "removed", "@": "place"}
    shown = every[:lines]
    is_cut = len(shown) < len(every) or any(line != line[:columns] for line in shown)
    is_long = len(every) > UNFOLDED_LINES or len(change.diff) > UNFOLDED_CHARACTERS
    return {
        "path": change.path,
        "kind": change.get_kind_display(),
        "collapsed": change.is_generated or is_long,
        "generated": change.is_generated,
        "added": sum(line.startswith("+") for line in every),
        "removed": sum(line.startswith("-") for line in every),
        "note": "这里只是一部分，完整的在详情页。" if is_cut else change.note,
        "lines": [{"style": styles.get(line[:1], ""), "text": line[:columns]} for line in shown],
    }


def _was_previewed(release: Release) -> bool:
    own = release.deploys.filter(target=Target.PREVIEW).first()
    return own is None or own.status == own.Status.SUCCEEDED


def has_preview_moved(release: Release) -> bool:
    if release.kind != Release.Kind.PRODUCTION or release.state == State.PREVIEWING:
        return False
    if backend_named(release.backend).keeps_previews:
        return False
    shown = on_site(release.module, Target.PREVIEW)
    return shown is None or shown.commit != release.commit


def _stages(release: Release) -> list[dict[str, str]]:
    if release.kind != Release.Kind.PRODUCTION or release.state not in _STAGE_OF:
        return []
    reached = _STAGE_OF[State(release.state)]
    return [
        {"name": name, "mark": "done" if place < reached else "now" if place == reached else ""}
        for place, name in enumerate(_STAGES)
    ]


def _report(release: Release) -> Card:
    findings = list(release.findings.select_related("waived_by"))
    files = release.changes.count()
    causes = Counter(each.cause for each in findings if each.cause and not each.waiver)
    return {
        "checks": [{"name": check.label, **_result(check, findings)} for check in Check],
        "findings": [
            {
                "id": each.pk,
                "place": each.place,
                "problem": each.problem,
                "fix": each.fix,
                "waiver": each.waiver,
                "waived_by": each.waived_by and each.waived_by.name,
                "alike": causes[each.cause],
                "may_waive": each.waivable and release.state == State.BLOCKED,
            }
            for each in findings
        ],
        "waived": sum(bool(each.waiver) for each in findings),
        "pages": len(release.pages),
        "files": files,
        "more_files": max(files - CARD_FILES, 0),
        "changes": [
            change_data(change, CARD_LINES, CARD_COLUMNS)
            for change in release.changes.all()[:CARD_FILES]
        ],
    }


def _result(check: Check, findings: list[Finding]) -> dict[str, str]:
    if not all(each.waivable for each in findings):
        return {"result": "没查完", "tone": "bad"}
    its_own = [each for each in findings if each.kind == check]
    if not its_own:
        return {"result": "通过", "tone": "good"}
    if all(each.waiver for each in its_own):
        return {"result": "已豁免", "tone": "warn"}
    return {"result": "未通过", "tone": "bad"}
