"""Asking the approvers, and their clicks."""

from functools import partial

from django.utils import timezone

from accounts import live
from accounts.actor import Actor, people_only
from accounts.errors import Conflict, Denied, Invalid, NotFound
from accounts.guard import guarded_write
from accounts.refusals import record_refusal
from approvals import deploys, timeline
from approvals.approvers import PATIENCE, names_of, outstanding, what_changed
from approvals.cards import approval_card, release_card
from approvals.models import Approval, Release, State, Target
from approvals.models.releases import WAITING_FOR_PEOPLE
from audit.masking import mask
from audit.models import Door, Environment
from audit.trail import record
from audit.transactions import exclusive
from conversations.notices import tell

LONGEST_REASON = 2000


def ask(release: Release, verdict: str) -> None:
    """Puts a release that 天眼 has passed before its approvers."""
    if end_if_outdated(release):
        return
    names = names_of(release.approvals.select_related("approver"))
    text = f"{verdict}，已请{names}授权。"
    timeline.move(timeline.system_for(release), release, State.AWAITING_APPROVAL, text)
    timeline.say(release, text)
    send_cards(release, "")


def send_cards(release: Release, opening: str) -> None:
    card = release_card(release)
    text = f"{opening}{release.requester.name}申请把 {release.folder} 发布到正式站，等你授权。"
    for approval in outstanding(release.approvals.select_related("approver")):
        tell(approval.approver, text, approval_card(card, approval), link=card["url"])


def why_outdated(release: Release) -> tuple[State, str] | None:
    """How a request must end, if it has waited too long or its terms have changed."""
    if release.state in WAITING_FOR_PEOPLE and timezone.now() >= release.since + PATIENCE:
        return State.LAPSED, "72 小时没有等到答复，申请过期了，没有上线。"
    if change := what_changed(release):
        return State.VOIDED, f"{change}，申请作废了，没有上线。需要的话请重新申请。"
    return None


def end_if_outdated(release: Release) -> bool:
    if ending := why_outdated(release):
        timeline.end(release, *ending)
    return release.is_over


@exclusive()
def end_outdated() -> None:
    """Call it after a change of channel, owners, level or approvers. The watchdog does too."""
    for release in Release.objects.unapproved().select_related("module", "requester"):
        end_if_outdated(release)


@people_only("授权")
def decide(by: Actor, release_id: int, decision: Approval.Decision, reason: str = "") -> Release:
    """One click. If it finds the request outdated it ends it, and that outlasts the refusal."""
    by.environment = Environment.PRODUCTION  # an approval is real wherever it is given
    about, admit = f"发布 {release_id}：", partial(_require_person, by)
    with guarded_write(by, "decide_approval", admit=admit, allowance=None, about=about):
        release = _request(release_id)
        approval = release.approvals.filter(approver=by.developer).first()
        if approval is None:
            raise Denied("你不是这次上线的授权人。")
        if release.state == State.AWAITING_APPROVAL and not end_if_outdated(release):
            _answer(by, release, approval, decision, reason.strip())
            return release
    too_late = Conflict(f"{release}现在是「{release.standing}」，不能授权或拒绝。")
    raise record_refusal(by, "decide_approval", too_late, about=about)


def _require_agent(by: Actor) -> None:
    if not by.developer.is_agent:
        raise Denied("这个接口只给 Agent 用。授权请求会在天眼通过后自动发出。")


def _require_person(by: Actor) -> None:
    if by.door != Door.PAGE or by.developer.is_agent or not by.developer.is_active:
        raise Denied("授权只能由本人登录后，点「授权通过」或「拒绝」按钮。")


def _answer(
    by: Actor, release: Release, approval: Approval, decision: Approval.Decision, reason: str
) -> None:
    approvals = release.approvals.select_related("approver")
    if approval.decision:
        raise Conflict(f"你已经点过「{approval.get_decision_display()}」了。")
    if decision == Approval.Decision.REJECTED and not reason:
        raise Invalid(f"请写一句拒绝的理由，{release.requester.name}才知道怎么改。")
    if len(reason) > LONGEST_REASON or "\0" in reason:
        raise Invalid(f"理由最多 {LONGEST_REASON} 个字，也不能有空字符。")
    reason = mask(reason)
    approval.decision, approval.reason, approval.decided_at = decision, reason, timezone.now()
    approval.save()
    after = {"decision": decision, "reason": reason, "commit": release.commit}
    record(by, "decide_approval", f"{decision.label}：{release}", row=release, after=after)
    live.account_changed(by.developer)

    if decision == Approval.Decision.REJECTED:
        timeline.end(release, State.REJECTED, f"{by.name}拒绝了，没有上线。理由：{reason}")
    elif waiting := outstanding(approvals):
        timeline.note(release, f"{by.name}授权通过，还差{names_of(waiting)}。")
    else:
        text = f"{by.name}授权通过。人齐了，开始发布。"
        timeline.move(timeline.system_for(release), release, State.PUBLISHING, text)
        if queued := deploys.line_up(release, Target.PRODUCTION):
            timeline.say(release, queued)


def resend(by: Actor, release_id: int) -> Release:
    """An agent asks again those who have yet to answer. The deadline stays."""
    about, admit = f"发布 {release_id}：", partial(_require_agent, by)
    with guarded_write(by, "resend_approval", admit=admit, about=about):
        release = _request(release_id)
        if release.state != State.AWAITING_APPROVAL:
            raise Conflict(f"{release}现在是「{release.standing}」，不在等待授权。")
        by.operation, by.arguments, by.counted = "resend_approval", {"deployId": release_id}, True
        record(by, by.operation, f"重发了授权请求：{release}", row=release)
        timeline.note(release, f"{by.name}重发了授权请求。")
        send_cards(release, f"{by.name}提醒：")
    return release


def _request(release_id: int) -> Release:
    release = Release.objects.filter(pk=release_id, kind=Release.Kind.PRODUCTION).first()
    if release is None:
        raise NotFound("没有找到这个上线申请。")
    return release
