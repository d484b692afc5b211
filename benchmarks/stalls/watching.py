"""The two instruments: a bystander who files tickets, and the servers' memory. Linux only."""

import math
import multiprocessing
import re
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

from benchmarks.turns import SENTENCES
from tests.support.doors import Visitor

PAUSE = 0.02  # seconds between the bystander's sentences
IDLE_SECONDS = 2
SHORTEST_WATCH = 3  # seconds; briefer work is repeated
SETTLING_SECONDS = 30  # longer than an idle child process stays
GIVEN_BACK = 30  # MB


def _talk(url, cookies, pipe):
    with Visitor(url) as browser:
        browser.cookies.update(cookies)
        with browser.tab() as tab:
            while pipe.recv():
                times = []
                while not pipe.poll(PAUSE):
                    started = time.perf_counter()
                    assert "建好了" in tab.say(next(SENTENCES))
                    times.append(1000 * (time.perf_counter() - started))
                pipe.recv()
                pipe.send(times)


class Bystander:
    """In a process of their own, so that making the load does not slow their clock."""

    def __init__(self, browser):
        spawning = multiprocessing.get_context("spawn")
        self.pipe, theirs = spawning.Pipe()
        arguments = str(browser.base_url), dict(browser.cookies), theirs
        self.process = spawning.Process(target=_talk, args=arguments, daemon=True)
        self.process.start()
        theirs.close()
        self.during(lambda: time.sleep(IDLE_SECONDS))  # warms up

    def during(self, work):
        """The milliseconds of each of their turns."""
        self.pipe.send(True)
        work()
        self.pipe.send(True)
        return self.pipe.recv()

    def leave(self):
        self.process.terminate()
        self.process.join()


def megabytes(pids):
    """Resident in these processes and their children."""
    total = 0
    for pid in pids:
        with suppress(OSError, TypeError):  # it has just ended
            status = Path(f"/proc/{pid}/status").read_text()
            total += int(re.search(r"VmRSS:\s+(\d+)", status)[1]) * 1024 / 1e6
            for children in Path(f"/proc/{pid}/task").glob("*/children"):
                with suppress(OSError):
                    total += megabytes(children.read_text().split())
    return total


@contextmanager
def _sampling(pids):
    samples, stopped = [megabytes(pids)], threading.Event()

    def sample():
        while not stopped.wait(0.05):
            samples.append(megabytes(pids))

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        stopped.set()


def report(what, bystander, pids, work):
    def keep_working():
        until = time.monotonic() + SHORTEST_WATCH
        work()
        while time.monotonic() < until:
            work()

    idle = sorted(bystander.during(lambda: time.sleep(IDLE_SECONDS)))
    with _sampling(pids) as samples:
        times = sorted(bystander.during(keep_working))
    deadline = time.monotonic() + SETTLING_SECONDS
    while (kept := megabytes(pids) - samples[0]) > GIVEN_BACK and time.monotonic() < deadline:
        time.sleep(0.5)
    slow = (_95th(times), times[-1], _95th(idle))
    ratios = " | ".join(f"{each / median(idle):.1f}×" for each in slow)
    print(f"| {what} | {ratios} | {max(samples) - samples[0]:.0f} MB | {kept:.0f} MB |", flush=True)


def _95th(ordered):
    return ordered[math.ceil(0.95 * len(ordered)) - 1]
