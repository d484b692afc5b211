"""How long a turn spends in the reader, and holding the write lock. Runs in `guanghu shell`."""

import json
import time
from collections import defaultdict
from contextlib import contextmanager
from statistics import median

from django.db import transaction

from accounts.models import Developer
from audit import transactions
from audit.models import Door
from benchmarks.turns import SENTENCES
from intents.dialogue import reading
from intents.dialogue.turn import Said, take_turn

TURNS = 300


def main():
    times, locked, read = defaultdict(list), transactions._locked, reading.read

    def stopwatch(part):
        started = time.perf_counter()
        return lambda: times[part].append(1000 * (time.perf_counter() - started))

    @contextmanager
    def timed_lock():
        stop = stopwatch("lock")
        with locked():
            transaction.on_commit(stop)
            yield

    def timed_read(exchange):
        stop = stopwatch("reader")
        try:
            return read(exchange)
        finally:
            stop()

    transactions._locked, reading.read = timed_lock, timed_read
    speaker = Developer.objects.create(
        number="DEV-999", name="计时", level=2, environment="production", round=""
    )
    conversation = speaker.conversations.create()
    for number in range(TURNS):
        said = Said(speaker, conversation.pk, Door.CHAT, next(SENTENCES), sender_id=str(number))
        assert "建好了" in take_turn(said).replies[0].text
    print(json.dumps({part: median(each) for part, each in times.items()}))
