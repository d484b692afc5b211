"""Looking at what is stored, to tell what a request did and did not do."""

from datetime import timedelta
from unittest.mock import patch

import time_machine
from django.utils import timezone

from accounts.models import Developer, Module
from approvals.backends import PRACTICE_MODULE
from approvals.models import Approver, Release
from audit.models import Entry
from conversations.models import Message
from mindspace.models import Handout
from records.models import (
    Agent,
    Broadcast,
    MaintenanceEntry,
    Note,
    ProblemReport,
    Receipt,
    Syslog,
    Ticket,
)
from routine.models import Reminder

RECORDS = [Ticket, Syslog, MaintenanceEntry, Receipt, Broadcast, Release, ProblemReport, Reminder]


def records(sandbox):
    rows = [model.objects.filter(sandbox=sandbox) for model in RECORDS]
    rows.append(Note.objects.filter(ticket__sandbox=sandbox))
    # An undo is a change too, so it does not turn back the time of the last one.
    return [[row | {"updated_at": None} for row in each.values()] for each in rows]


def real_state():
    shared = Handout.objects.exclude(recipient=None)
    people = Developer.objects.values("number", "level", "environment", "status", "is_active")
    others = [
        people,
        shared.values(),
        Agent.objects.values(),
        Module.objects.exclude(name=PRACTICE_MODULE).values("name", "channel", "owners"),
        Approver.objects.values(),
        Entry.objects.filter(operation="nudge", outcome="done").values("id"),  # it has no row
    ]
    return [*records(sandbox=False), *map(list, others)]


def whole_state():
    return real_state(), records(sandbox=True)


def last_entry():
    return Entry.objects.latest("id")


def notices_of(name):
    inbox = Message.objects.filter(conversation__owner__name=name, conversation__is_inbox=True)
    return list(inbox.order_by("number").values_list("text", flat=True))


def earlier(**span):
    """What is done inside happened that long ago, for the site's threads too."""
    return time_machine.travel(timezone.now() - timedelta(**span))


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


def ahead(**span):
    """Moves Django's clock only: the server's own would drop connections as timed out."""
    now = timezone.now
    return patch.object(timezone, "now", lambda: now() + timedelta(**span))
