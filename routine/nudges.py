"""Asking, in someone's name, whoever a ticket or a release is waiting for."""

from accounts.actor import Actor
from accounts.errors import Conflict
from accounts.models import Developer, Module
from approvals import decisions, review, timeline
from approvals.approvers import outstanding
from approvals.models import Release, State
from audit.trail import record
from audit.transactions import exclusive
from conversations.notices import tell
from records.models import Ticket
from records.tickets import ticket_card

NUDGEABLE = (State.AWAITING_APPROVAL, State.BLOCKED)


def _awaited_on(ticket: Ticket) -> list[Developer]:
    """The reporter checks a fix; otherwise it is the assignee's turn, or the module's owners'."""
    people = Developer.objects.people()
    holder = ticket.author_id if ticket.status == Ticket.Status.TO_VERIFY else ticket.assignee_id
    owners = people.filter(modules=ticket.module) if ticket.module else people.none()
    return list(people.filter(pk=holder or 0) or owners or Developer.objects.managers())


@exclusive()
def nudge_about_ticket(by: Actor, ticket: Ticket, words: str) -> list[Developer]:
    if ticket.is_closed:
        raise Conflict(f"{ticket}已经完成了，不用催。")
    people = [each for each in _awaited_on(ticket) if each != by.developer]
    if not people:
        raise Conflict(f"{ticket}正等着你自己处理，没有别人可以催。")
    record(by, "nudge", f"就{ticket}催了{names_of(people)}", row=ticket)
    for person in people:
        text = f"{by.name}催你看一下{ticket}{f'：{words}' if words else '。'}"
        tell(person, text, ticket_card(ticket), link=ticket.get_absolute_url())
    return people


@exclusive()
def nudge_about_release(by: Actor, module: Module, words: str) -> tuple[list[Developer], str]:
    """Its approvers, or the managers if 天眼 has blocked it. Gives them and the request."""
    release = module.releases.filter(state__in=NUDGEABLE).first()
    if release is None or decisions.why_outdated(release):
        raise Conflict(f"{module} 现在没有在等授权或豁免的上线申请。")
    opening = f"{by.name}催你{f'（{words}）' if words else ''}："
    if release.state == State.BLOCKED:
        people, request = review.ask_for_waivers(by, release, opening), f"看看 {module} 能不能豁免"
    else:
        waiting = outstanding(release.approvals.select_related("approver"))
        people, request = [each.approver for each in waiting], f"授权 {module} 的上线"
        decisions.send_cards(release, opening)
    record(by, "nudge", f"就{release}催了{names_of(people)}", row=release)
    timeline.note(release, f"{by.name}催了一下{names_of(people)}。")
    return people, request


def modules_awaiting_approval() -> list[Module]:
    awaiting = Release.objects.filter(state__in=NUDGEABLE).select_related("module")
    return [release.module for release in awaiting]


def names_of(people: list[Developer]) -> str:
    return "、".join(person.name for person in people)
