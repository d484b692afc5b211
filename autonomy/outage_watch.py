"""What no worker can report: its own death, beat's, or the database's. Each web process watches."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import InterfaceError, OperationalError, connection
from django.utils import timezone

from autonomy import problems
from autonomy.watching import heartbeat

logger = logging.getLogger(__name__)


class OutageWatch:
    def __init__(self) -> None:
        self.in_touch_since = timezone.now()
        self.lost_at: datetime | None = None

    def look(self) -> None:
        try:
            self._look()
        except (OperationalError, InterfaceError) as error:
            logger.warning("The database is away: %s", error)
            self.lost_at = self.lost_at or timezone.now()
        except Exception:
            logger.exception("The outage watch failed")
        finally:
            connection.close()

    def _look(self) -> None:
        seen = heartbeat.observe()
        if self.lost_at:
            problems.note_outage(self.lost_at)
            self.lost_at, self.in_touch_since = None, timezone.now()
        # After a restart or an outage, the worker has had no chance to stamp yet.
        if seen.state == "fault" and timezone.now() - self.in_touch_since >= heartbeat.SILENCE:
            problems.sighted(heartbeat.WORKER, seen)


@contextmanager
def watching_for_outages() -> Iterator[None]:
    watch, stopped = OutageWatch(), threading.Event()

    def keep_looking() -> None:
        while not stopped.wait(heartbeat.EVERY):
            watch.look()

    threading.Thread(target=keep_looking, name="outage-watch", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
