import os
import time
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from accounts.errors import Limited, TooLarge, Unavailable
from integrations import child
from integrations.child import in_child
from tests.support import heavy
from tests.support.doors import wait_until

pytestmark = pytest.mark.usefixtures("database")


def test_one_child_takes_the_calls_and_leaves_when_idle(monkeypatch):
    pid = in_child(os.getpid, what="试验")
    monkeypatch.setattr(child, "IDLE_SECONDS", 0.05)
    assert in_child(os.getpid, what="试验") == pid != os.getpid()
    wait_until(lambda: not Path(f"/proc/{pid}").exists())


def test_a_refusal_comes_back_whole():
    with pytest.raises(Limited, match="太快了") as raised:
        in_child(heavy.refuse, what="试验")
    assert (str(raised.value), raised.value.retry_after) == ("太快了。", 7)


def test_memory_is_bounded():
    with pytest.raises(TooLarge, match="试验要用的内存超过了 300 MiB"):
        in_child(heavy.fill, 400, what="试验")
    assert in_child(heavy.fill, 150, what="试验") == 150 << 20


def test_time_is_bounded():
    with pytest.raises(Unavailable, match=r"试验超过 0\.2 秒"):
        in_child(time.sleep, 60, what="试验", seconds=0.2)


def test_a_child_that_dies_is_replaced():
    with pytest.raises(Unavailable, match="意外中断"):
        in_child(heavy.die, True, what="试验")
    assert in_child(heavy.die, False, what="试验") == "alive"


def test_it_has_no_database():
    with pytest.raises(ImproperlyConfigured):
        in_child(heavy.count_people, what="试验")
