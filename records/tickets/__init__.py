"""Filing, finding and changing tickets."""

from records.tickets.cards import ticket_card
from records.tickets.changing import create_ticket, set_deleted, update_ticket
from records.tickets.finding import (
    EVERY_STATUS,
    NOBODY,
    OPEN_STATUSES,
    OVERDUE,
    UNFINISHED,
    find_ticket,
    find_tickets,
    search,
)

__all__ = [
    "EVERY_STATUS",
    "NOBODY",
    "OPEN_STATUSES",
    "OVERDUE",
    "UNFINISHED",
    "create_ticket",
    "find_ticket",
    "find_tickets",
    "search",
    "set_deleted",
    "ticket_card",
    "update_ticket",
]
