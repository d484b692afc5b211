"""What the managers can see of the system's care of itself."""

from audit.models import Entry
from audit.self_repair import SelfRepair
from records.models import Ticket
from tests.support.state import notices_of


def health(caller):
    return caller.run("query_health").json()["reply"]


def check(caller, key):
    return next(each for each in caller.data("query_health")["checks"] if each["key"] == key)


def alarms():
    return [text for text in notices_of("冰朔") if text.startswith("⚠️")]


def all_clears():
    return [text for text in notices_of("冰朔") if text.startswith("✅")]


def handed_over():
    return list(Ticket.objects.filter(assignee__number="AG-SY-01").order_by("pk"))


def repairs(*kinds):
    """(what, figure before, figure after) of each, which must be the system's and say why."""
    entries = Entry.objects.filter(operation__in=kinds).order_by("id")
    assert all(entry.actor == "SYSTEM" and entry.arguments["reason"] for entry in entries)
    return [
        (
            e.operation,
            e.before[SelfRepair(e.operation).label],
            e.after[SelfRepair(e.operation).label],
        )
        for e in entries
    ]
