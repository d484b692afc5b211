"""Asking, in someone's name, whoever a ticket or a release is waiting for."""

from accounts.actor import Actor
from accounts.errors import Conflict
from accounts.models import Developer, Module
from approvals import decisions, timeline
from approvals.approvers import outstanding
from approvals.models import Release, State
from audit.trail import record
from audit.transactions import exclusive
from conversations.notices import tell
from records.models import Ticket
from records.tickets import ticket_card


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
def nudge_approvers(by: Actor, module: Module, words: str) -> list[Developer]:
    release = module.releases.filter(state=State.AWAITING_APPROVAL).first()
    if release is None or decisions.why_outdated(release):
        raise Conflict(f"{module} 现在没有在等授权的上线申请。")
    people = [each.approver for each in outstanding(release.approvals.select_related("approver"))]
    record(by, "nudge", f"就{release}催了{names_of(people)}", row=release)
    timeline.note(release, f"{by.name}催了一下{names_of(people)}。")
    decisions.send_cards(release, f"{by.name}催你{f'（{words}）' if words else ''}：")
    return people


def modules_awaiting_approval() -> list[Module]:
    awaiting = Release.objects.filter(state=State.AWAITING_APPROVAL).select_related("module")
    return [release.module for release in awaiting]


def names_of(people: list[Developer]) -> str:
    return "、".join(person.name for person in people)
