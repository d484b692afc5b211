import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from approvals.models import Release
from audit.models import Entry, Outcome
from intents.dialogue import reading
from intents.registry import OPERATIONS
from tests.standins.llm import KEY, MODEL, Model
from understanding.types import Understanding


@pytest.fixture
def written(boss):
    """Gives the names of the writes that have run since the set-up."""
    start = Entry.objects.latest("id").id
    writes = [name for name, operation in OPERATIONS.items() if operation.writes]
    done = Entry.objects.filter(id__gt=start, outcome=Outcome.DONE, operation__in=writes)
    return lambda: list(done.order_by("id").values_list("operation", flat=True))


@pytest.fixture
def let_pass(monkeypatch):
    """Moves Django's clock alone: moving the system's would stall the server's timers."""
    now = timezone.now
    return lambda **time: monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(**time))


@pytest.fixture
def model(settings):
    with Model() as stand_in:
        settings.LLM_BASE_URL = f"{stand_in.url}/v1"
        settings.LLM_API_KEY, settings.LLM_MODEL, settings.LLM_TIMEOUT = KEY, MODEL, 60
        yield stand_in
    for thread in threading.enumerate():  # before the next test replaces the database
        if thread.name == "thinking":
            thread.join()


@pytest.fixture
def guessing(monkeypatch):
    """`guessing(text, *readings)` makes the engine unsure of one sentence, however good it gets."""
    doubts, understand = {}, reading.understand
    monkeypatch.setattr(
        reading, "understand", lambda text, *more: doubts.get(text) or understand(text, *more)
    )
    return lambda text, *readings: doubts.update({text: Understanding(suggestions=readings)})


@pytest.fixture
def previewed(tip):
    """Gives the modules whose previews were accepted, in order."""
    return lambda: [release.folder for release in Release.objects.order_by("id")]
