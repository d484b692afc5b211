"""A ticket as a card in the chat: kept as the ticket now is, with the likely next step."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import QuerySet, prefetch_related_objects

from accounts.models import Developer
from audit.compiled import compiled
from conversations.messages import Card, revise
from conversations.models import Message
from records.models import Ticket
from records.notion.changes import live_keys, subject_of
from records.shapes import attachment_data, ticket_data
from records.tickets import finding, rights

REDRAWN = 20  # a ticket's newest cards; older ones follow when their page is loaded

Status = Ticket.Status


def ticket_card(ticket: Ticket) -> Card:
    return {"kind": "ticket", **live_keys(ticket), **_state_of(ticket)}


def _state_of(ticket: Ticket) -> Card:
    files = [attachment_data(file) for file in ticket.files.all()] if ticket.file_count else []
    return ticket_data(ticket) | {"files": files, "deleted": ticket.deleted}


def redraw(ticket: Ticket) -> None:
    """Has open pages show the ticket as it is now."""
    if newest := _newest_about(subject_of(ticket)):
        revise(newest, **_state_of(ticket))


@compiled
def _newest_about(subject: str) -> QuerySet[Message]:
    about = Message.objects.filter(subject=subject).only("conversation", "card")
    return about.order_by("-pk")[:REDRAWN]


def bring_up_to_date(messages: Iterable[Message]) -> None:
    """For showing: nothing is saved."""
    cards = [each.card for each in messages if each.card and each.card["kind"] == "ticket"]
    tickets = Ticket.objects.select_related(*finding.SHOWN_WITH_IT)
    present = tickets.in_bulk({card["id"] for card in cards})
    prefetch_related_objects([each for each in present.values() if each.file_count], "files")
    for card in cards:
        if ticket := present.get(card["id"]):
            card.update(_state_of(ticket))


class Step(NamedTuple):
    """A button that gives a ready-made order."""

    label: str
    operation: str
    arguments: str  # JSON


def steps_for(card: Card, reader: Developer) -> list[Step]:
    def change(label: str, **values: Any) -> Step:
        return Step(label, "update_ticket", json.dumps({"ticket": card["id"], **values}))

    me, status = reader.number, card["status"]
    if card.get("deleted") or status == Status.DONE:
        return []
    if card["sandbox"]:
        report = {name: card[name] for name in ("title", "description", "module")}
        report["files"] = [file["id"] for file in card.get("files", [])]
        return [Step("这是真的问题，告诉团队", "report_problem", json.dumps(report))]
    is_reporter = card["dev_id"] == me
    if not rights.writes_for_real(reader):
        if is_reporter and status == Status.TO_VERIFY:
            return [change("已经好了", note="验证过了，已经好了"), change("还没好", note="还没好")]
        return []
    if status == Status.TO_VERIFY:
        verdicts = [
            change("好了，关闭", status=Status.DONE),
            change("还没好", status=Status.IN_PROGRESS),
        ]
        return verdicts if is_reporter else []
    if card["assignee"] is None:
        return [change("我来", assignee=me, status=Status.IN_PROGRESS)]
    if card["assignee"] != me:
        return []
    has_verifier = card["dev_id"] not in (None, me)
    fixed = change("修好了", status=Status.TO_VERIFY if has_verifier else Status.DONE)
    return (
        [change("开始做", status=Status.IN_PROGRESS), fixed] if status == Status.OPEN else [fixed]
    )
