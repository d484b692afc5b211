"""Daphne, the Celery worker and beat, in one process."""

# mypy: allow-untyped-calls

import asyncio
import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from celery.beat import EmbeddedService
from daphne.endpoints import build_endpoint_description_strings
from daphne.http_protocol import WebRequest
from django.conf import settings
from twisted.internet.defer import Deferred

from guanghu.celery import app
from guanghu.sqlite import base as sqlite
from guanghu.streaming import StreamingServer
from integrations import outbox

GRACE_SECONDS = 20
# A turn lets go of the interpreter at each query, and a busy thread then keeps it for this long.
SWITCH_SECONDS = 0.0002


class GracefulServer(StreamingServer):
    port: Any = None

    def listen_success(self, port: Any) -> None:
        self.port = port
        super().listen_success(port)

    def kill_all_applications(self) -> Deferred[None]:
        """Daphne's own cancels a request halfway, leaving its sender to guess the outcome."""
        return Deferred.fromFuture(asyncio.ensure_future(self._wind_down()))

    async def _wind_down(self) -> None:
        self.port.stopListening()
        running = {
            task: protocol
            for protocol, details in self.connections.items()
            if (task := details.get("application_instance"))
        }
        if requests := [task for task, by in running.items() if isinstance(by, WebRequest)]:
            await asyncio.wait(requests, timeout=GRACE_SECONDS)
            await asyncio.sleep(0.1)  # for the last answers to leave
        for task in running:
            task.cancel()  # a page reconnects, and resends what was not answered
        await asyncio.gather(*running, return_exceptions=True)


def serve(host: str, port: int, on_listening: Callable[[int], None]) -> bool:
    """Runs until the process is told to stop. False if it could not listen."""
    from guanghu.asgi import application

    gc.freeze()
    sqlite.DatabaseWrapper.reuses_connections = True
    sys.setswitchinterval(SWITCH_SECONDS)
    (endpoint,) = build_endpoint_description_strings(host=host, port=port)
    server: GracefulServer = GracefulServer(
        application,
        [f"{endpoint}:backlog=1024"],
        proxy_forwarded_address_header=settings.CLIENT_ADDRESS_HEADER,
        ready_callable=lambda: on_listening(server.listening_addresses[0][1]),
    )
    server.run()
    return not server.abort_start


@contextmanager
def background_work() -> Iterator[None]:
    outbox.requeue_abandoned(all_running=True)  # whoever was running them is gone
    worker = app.WorkController()
    threading.Thread(target=worker.start, name="worker", daemon=True).start()
    # It ignores the setting, and its own scheduler keeps files in the current folder.
    beat: Any = EmbeddedService(app, thread=True, scheduler_cls=settings.CELERY_BEAT_SCHEDULER)
    beat.start()
    try:
        yield
    finally:
        beat.stop()
        worker.stop()
