"""How soon a messenger's message is acknowledged and answered, beside the same one over REST.

python -m benchmarks.messengers [ROUNDS]
"""

import os
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median
from unittest.mock import patch

import django

with patch.dict(os.environ, DJANGO_SETTINGS_MODULE="tests.settings"):
    django.setup()  # which the stand-ins need; the installation has its own settings

from tests.messengers.fault_run import MANAGER, bind
from tests.standins.dingtalk import DingTalk
from tests.standins.feishu import Feishu
from tests.support.installation import Installation

SENTENCE = "建个工单：登录页白屏"
PAUSE = 0.3  # seconds; wake-ups in a burst are merged, and people do not type in bursts


def until(condition, began):
    while not condition():
        time.sleep(0.001)
    return (time.perf_counter() - began) * 1000


def one_message(service):
    posted, began = len(service.posts), time.perf_counter()
    service.say(MANAGER, SENTENCE)
    acknowledged = until(lambda: not service.unanswered, began)
    return acknowledged, until(lambda: len(service.posts) > posted, began)


def main(stack, rounds):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    services = [stack.enter_context(kind()) for kind in (Feishu, DingTalk)]
    installation = Installation(folder / "data")
    installation.start(WRITES_PER_MINUTE=100_000, **services[0].settings, **services[1].settings)
    stack.callback(installation.stop)
    api = stack.enter_context(closing(installation.api(MANAGER)))
    visitor = stack.enter_context(closing(installation.visit(MANAGER)))
    for service in services:
        bind(service, visitor, MANAGER)

    rest, times = [], {service.key: [] for service in services}
    for _ in range(rounds):
        time.sleep(PAUSE)
        began = time.perf_counter()
        api.say(SENTENCE)
        rest.append((time.perf_counter() - began) * 1000)
        for service in services:
            time.sleep(PAUSE)
            times[service.key].append(one_message(service))

    print(f"REST: answered in {median(rest):.0f} ms (medians of {rounds})")
    for key, pairs in times.items():
        acknowledged, answered = map(median, zip(*pairs, strict=True))
        ratio = answered / median(rest)
        print(f"{key}: acknowledged in {acknowledged:.0f} ms, answered in {answered:.0f} ms")
        print(f"{key}: {ratio:.1f} times REST")


if __name__ == "__main__":
    with ExitStack() as stack:
        main(stack, int(sys.argv[1]) if sys.argv[1:] else 100)
