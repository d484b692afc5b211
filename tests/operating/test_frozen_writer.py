"""A process that stops while it holds PostgreSQL's write lock."""

import signal

from tests.support.doors import wait_until

WRITER = """
import os, signal
from audit import transactions
from audit.origin import the_system
from audit.trail import record
transactions.LONGEST_SILENCE = {silence}
with transactions.exclusive():
    record(the_system(), "frozen", "写了一半")
    print("holding", flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)
"""
OTHER = """
from audit import chain, transactions
from audit.models import Entry
transactions.LONGEST_WAIT = {wait}
try:
    with transactions.exclusive():
        print(Entry.objects.filter(operation="frozen").count(), chain.first_break())
except transactions.Busy as busy:
    print(busy)
"""


def test_others_are_told_why_and_then_go_on(empty_installation, postgres, tmp_path):
    site, log = empty_installation, tmp_path / "writer.log"
    site.configure(DATABASE_URL=postgres.url)
    site.start().stop()

    def write_beside(silence, wait):
        with log.open("w") as file:
            frozen = site.spawn("shell", "-c", WRITER.format(silence=silence), log=file)
        try:
            wait_until(lambda: "holding" in log.read_text())
            return site.output("shell", "--no-imports", "-c", OTHER.format(wait=wait))
        finally:
            frozen.send_signal(signal.SIGKILL)
            frozen.wait()

    assert "别的写入" in write_beside(silence=600, wait=0.1)
    assert write_beside(silence=1, wait=60) == "0 None"
