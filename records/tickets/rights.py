"""Who may change what on a ticket, once their level lets them change tickets at all."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q

from accounts import access
from accounts.actor import Actor
from accounts.errors import Denied
from accounts.models import Developer
from records import rows
from records.models import Ticket

_FOLLOW_FROM_OTHERS = {"closed_at", "closed_by", "taken", "note_count", "file_count"}


def writes_for_real(developer: Developer) -> bool:
    return not developer.in_sandbox and access.has(developer, "ticket:update")


def practises(developer: Developer) -> bool:
    return developer.in_sandbox and access.has(developer, "ticket:create")


def is_party(developer: Developer, ticket: Ticket) -> bool:
    return developer.pk in (ticket.author_id, ticket.assignee_id)


def has_ticket_to_answer(developer: Developer) -> bool:
    """A real ticket's reporter or assignee may answer on it, at any level and from the sandbox."""
    theirs = Q(author=developer) | Q(assignee=developer)
    is_member = developer.is_active and not developer.is_agent
    return is_member and Ticket.objects.filter(theirs, sandbox=False, deleted=False).exists()


def is_editor(developer: Developer, ticket: Ticket) -> bool:
    if developer.is_manager or developer.pk == ticket.author_id:
        return True
    if developer.pk == ticket.assignee_id and not ticket.taken:
        return True
    return bool(ticket.module and access.owns(developer, ticket.module))


def require_right(by: Actor, ticket: Ticket, values: Mapping[str, Any]) -> None:
    """To set these fields. Anyone may add a note or a file, and take what nobody has."""
    rows.require_within_reach(by, ticket)
    me = by.developer
    wanted = {name for name in values if values[name] != getattr(ticket, name)}
    wanted -= _FOLLOW_FROM_OTHERS
    if not wanted or is_editor(me, ticket):
        return
    if ticket.assignee_id != me.pk and (ticket.assignee_id or values.get("assignee") != me):
        taking = "" if ticket.assignee_id else "或者先认领它，"
        raise Denied(
            f"{ticket}不是你提交或负责的，也不在你的模块里。你可以加备注，{taking}"
            "别的改动请管理者来做。"
        )
    if values.get("assignee", me) in (me, None):
        wanted.discard("assignee")
    if ticket.module and wanted - {"status"}:
        raise Denied(
            f"{ticket}在别人的模块里，认领以后可以改状态、加备注或者退回，"
            f"别的改动请 {ticket.module} 的负责人或管理者来做。"
        )
