"""The site under Daphne, in a thread of the test process and on the test's database.

No worker runs: a test works the outbox itself. `installation` is the whole, as its own process.
"""

import sys
import threading
import time
from contextlib import ExitStack
from functools import partial

import pytest
from django.conf import settings

from accounts.tokens import issue_token
from audit.origin import the_system
from tests.support.database import PASSWORD
from tests.support.doors import Caller, Visitor, at_once, wait_until


def aside(work, *arguments, **options):
    """Calls product code away from the event loop that Playwright leaves in the test's thread."""
    return at_once([partial(work, *arguments, **options)])[0]


@pytest.fixture(scope="session")
def site(snapshots):
    """Its URL."""
    from guanghu.asgi import application
    from guanghu.streaming import StreamingServer

    # On the wall clock, a test that travels in time would leave Daphne's timers far in the future.
    sys.modules["twisted.internet.reactor"].seconds = time.monotonic
    server = StreamingServer(application, ["tcp:port=0:interface=127.0.0.1"], signal_handlers=False)
    threading.Thread(target=server.run, daemon=True).start()
    host, port = wait_until(lambda: server.listening_addresses)[0]
    layer = settings._wrapped
    while layer:  # also beneath the overrides of the test that happens to ask first
        layer.PUBLIC_URL = f"http://{host}:{port}"
        layer = getattr(layer, "default_settings", None)
    vars(settings).pop("PUBLIC_URL", None)  # the copy that it keeps of a setting once read
    return settings.PUBLIC_URL


@pytest.fixture
def api(site, team):
    """`api("小草莓", level=1)` sets a member up as `team` does, and gives their `Caller`."""
    with ExitStack() as callers:

        def caller(name, **values):
            token = aside(issue_token, the_system(), team(name, **values), "test")
            return callers.enter_context(Caller(site, token))

        yield caller


@pytest.fixture
def manager(api):
    return api("冰朔")


@pytest.fixture
def visit(site, team):
    """`visit("冰朔")` gives a signed-in `Visitor`, and `visit()` a stranger."""
    with ExitStack() as visitors:

        def visitor(name=None, **values):
            client = visitors.enter_context(Visitor(site))
            if name:
                client.submit("/login", number=team(name, **values).number, password=PASSWORD)
            return client

        yield visitor
