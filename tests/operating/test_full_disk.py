import shutil
from types import SimpleNamespace

from django.db import OperationalError

from audit import chain
from tests.support.database import PASSWORD
from tests.support.doors import refusal


def test_a_full_disk_is_named_at_each_door(manager, visit, monkeypatch):
    def no_room(entry):
        raise OperationalError("disk I/O error")

    monkeypatch.setattr(chain, "append", no_room)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))

    assert "磁盘满了" in refusal(manager.run("create_ticket", title="白屏"), 503)
    page = visit().submit("/login", number="TCS-0002", password=PASSWORD)
    assert page.status_code == 503 and "磁盘满了" in page.text
