"""Tickets from before they had times of their own get them from the audit."""

from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from accounts.actor import acting
from audit.models import Door
from audit.trail import record
from records.models import Ticket
from tests.support.state import earlier

FIRST_IMAGE = {
    "author_id": None,
    "sandbox": False,
    "deleted": False,
    "title": "白屏",
    "description": "",
    "priority": "P2",
    "status": "待处理",
    "module_id": None,
    "assignee_id": None,
    "note_count": 0,
}


def test_times_closer_and_history_come_from_the_audit(team, api):
    manager = api("冰朔")
    with earlier(days=9):
        closed, _, _ = Ticket.objects.bulk_create(
            Ticket(title="白屏", status=status) for status in ("已完成", "已完成", "待处理")
        )
    after = FIRST_IMAGE | {"status": "已完成", "assignee_id": team("肥猫").pk}
    by = acting(team("肥猫"), Door.CHAT, environment="production")
    entry = record(by, "update_ticket", "关了", row=closed, before=FIRST_IMAGE, after=after)
    Ticket.objects.filter(pk=closed.pk).update(assignee=team("肥猫"))

    upgrade = import_module("records.migrations.0003_ticket_times").from_the_audit
    upgrade(apps, SimpleNamespace(connection=connection))

    assert manager.listed("closed_by", "query_tickets", closed="today") == ["DEV-002"]
    assert manager.listed("id", "query_tickets", idle_days=8, status="全部") == [3, 2]
    (history,) = manager.listed("history", "query_tickets", ticket=1)
    assert history[1]["who"] == "肥猫" and "已完成" in history[1]["text"]
    manager.data("revert_operation", entry=entry.id)
    assert manager.listed("closed_at", "query_tickets", ticket=1) == [None]
