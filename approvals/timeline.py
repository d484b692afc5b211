"""How a release moves on: each step is stored, audited and shown, in the caller's transaction."""

from django.utils import timezone

from accounts import live
from approvals.cards import approval_card, links_card, release_card
from approvals.models import Release, State
from audit.models import Environment, Outcome
from audit.origin import Origin, the_system
from audit.trail import record
from conversations.inbox import inbox_of
from conversations.messages import post, revise_cards
from conversations.notices import tell_outside
from records import rows
from records.models import MaintenanceEntry


def fresh(release_id: int) -> Release:
    return Release.objects.select_related("module", "requester").get(pk=release_id)


def system_for(release: Release) -> Origin:
    by = the_system()
    by.environment = Environment.PREVIEW if release.sandbox else Environment.PRODUCTION
    return by


def move(by: Origin, release: Release, state: State, text: str) -> None:
    if release.state in (State.UNCONFIRMED, State.BLOCKED):  # their cards' buttons are spent
        revise_cards(f"{release.state}:{release.pk}", says="")
    before = {"state": release.state}
    was_asking = release.state == State.AWAITING_APPROVAL
    release.state, release.since, release.alerts = state, timezone.now(), 0
    release.save()
    record(
        by,
        f"release_{state}",
        f"{release}：{text}",
        row=release,
        before=before,
        after={"state": state, "commit": release.commit},
        outcome=Outcome.FAILED if state == State.FAILED else Outcome.DONE,
    )
    if release.is_over:
        content = f"{release} {release.short_commit}：{text}"
        entry = MaintenanceEntry(
            content=content, type=MaintenanceEntry.Type.DEPLOY, author=release.requester
        )
        rows.store(system_for(release), entry)
    note(release, text)
    if was_asking or state == State.AWAITING_APPROVAL:
        for approval in release.approvals.select_related("approver"):
            live.account_changed(approval.approver)  # for the badge


def end(release: Release, state: State, text: str) -> None:
    """The system ends a release, and the requester hears why."""
    move(system_for(release), release, state, text)
    say(release, text)


def note(release: Release, text: str) -> None:
    release.events.create(text=text)
    redraw(release)


def redraw(release: Release) -> None:
    card = release_card(release)
    revise_cards(card.pop("subject"), **card)
    for approval in release.approvals.all():
        its_own = approval_card(card, approval)
        revise_cards(its_own.pop("subject"), **its_own)


def say(release: Release, text: str) -> None:
    """Speaks to the requester, in the conversation where they asked if there was one."""
    text = f"{release}：{text}"
    if release.conversation:
        post(release.conversation, text, links_card(release))
    else:
        post(inbox_of(release.requester), text, release_card(release))
    if release.is_over and release.kind != Release.Kind.PREVIEW:  # perhaps days after they asked
        tell_outside(release.requester, text, release.get_absolute_url())
