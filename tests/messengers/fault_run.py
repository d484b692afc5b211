"""Many messages to a running installation, while everything that can go wrong does."""

import random
import re
import signal
import sqlite3
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass

from tests.standins.server import DROP, Fault
from tests.support.doors import wait_until
from tests.support.messengers import GROUP

MANAGER = "TCS-0002"
KILLS = 2


@dataclass
class Outcome:
    filed: Counter  # tickets, by the number in their title
    answered: Counter  # likewise
    faults: Counter
    owed_at_kills: list  # messages that were stored and not yet answered


def bind(service, visitor, person):
    code = re.search(r"GH[-\d]+", visitor.submit("/account/messengers/code").text)[0]
    service.say(person, code)
    wait_until(lambda: any("绑定好了" in each.text for each in service.to(person)))


def run(installation, service, messages, seed=18):
    chance, faults, owed = random.Random(seed), Counter(), []

    def rows(query):
        with closing(sqlite3.connect(installation.folder / "guanghu.sqlite3", timeout=30)) as data:
            return [row[0] for row in data.execute(query)]

    def unfinished():
        return rows(
            f"SELECT 1 FROM integrations_job WHERE service IN ('incoming', '{service.key}')"
        )

    installation.start(WRITES_PER_MINUTE=100_000, **service.settings)
    with closing(installation.visit(MANAGER)) as visitor:
        bind(service, visitor, MANAGER)
    service.say(MANAGER, "连接这个群", GROUP)
    wait_until(lambda: service.to(GROUP))

    sent = []
    troubles = {
        "redelivery": (0.1, lambda: service.redeliver(chance.choice(sent))),
        "dropped socket": (0.006, service.drop),
        "closed socket": (0.006, service.close),
        "expired token": (0.02, service.tokens.clear),
        "expired reply address": (0.02, service.expire_reply_addresses),
        "throttling": (
            0.01,
            lambda: service.fail(chance.choice(service.throttles), "POST", service.sending),
        ),
        "lost receipt": (
            0.01,
            lambda: service.fail(Fault(DROP, after=True), "POST", service.sending),
        ),
    }
    for number in range(1, messages + 1):
        sent.append(service.say(MANAGER, f"建个工单：故障N{number}N", chance.choice(["", GROUP])))
        for name, (likelihood, cause) in troubles.items():
            if chance.random() < likelihood:
                faults[name] += 1
                cause()
        if number % (messages // (KILLS + 1) + 1) == 0:
            _drained(lambda: service.unanswered)
            installation.stop(signal.SIGKILL)
            owed.append(len(unfinished()))
            installation.start()
        time.sleep(0.02)
    _drained(lambda: service.unanswered)
    _drained(unfinished)

    titles = rows("SELECT title FROM records_ticket")
    answers = [each.text for each in service.posts if "待处理" in each.text]
    return Outcome(_numbers(titles), _numbers(answers), faults, owed)


def _drained(backlog):
    """A slow machine may take as long as it needs, while it gets on."""
    while left := len(backlog()):
        wait_until(lambda left=left: time.sleep(0.1) or len(backlog()) != left)


def _numbers(texts):
    return Counter(int(found[1]) for text in texts if (found := re.search(r"N(\d+)N", text)))
