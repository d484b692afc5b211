"""Keeping a messenger's socket open, and noting how that goes for other processes to read."""

import logging
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from django.utils import timezone

from accounts.errors import Refusal
from audit.masking import mask
from audit.transactions import exclusive
from integrations.checkup import Finding, fault, fine, off
from integrations.messengers import calls, set_up
from integrations.messengers.interface import Incoming, Messenger
from integrations.models import Snapshot

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

MOMENT = 0.5  # seconds between looks at the clock and at the order to stop
FIRST_WAIT, LONGEST_WAIT = 0.25, 60  # seconds before connecting again
STEADY = 5  # seconds; a connection that ends sooner has failed
FAILING_AT = 3  # failures in a row
NOTE_EVERY = 60  # seconds
SILENCE = timedelta(minutes=3)

logger = logging.getLogger(__name__)
# At DEBUG it would log the address with its ticket, and every message.
_wire_logger = logging.getLogger(f"{__name__}.wire")
_wire_logger.setLevel(logging.INFO)

Store = Callable[[Messenger, Incoming], None]


@contextmanager
def connected(store: Store) -> Iterator[None]:
    """Listens to each messenger that is set up. Only one process of an installation may."""
    stopped = threading.Event()
    listeners = [_Listener(each, store, stopped) for each in set_up()]
    for listener in listeners:
        listener.start()
    try:
        yield
    finally:
        stopped.set()
        for listener in listeners:
            listener.join(4 * MOMENT)


def observe(messenger: Messenger) -> Finding:
    noted = Snapshot.objects.filter(name=f"messenger:{messenger.key}").first()
    if noted is None or timezone.now() - noted.taken_at > SILENCE:
        command = "guanghu beat" if settings.REDIS_URL else "guanghu start"
        return fault(f"没有进程在收{messenger.label}的消息。请确认 {command} 带着这些设置在运行。")
    if noted.value["is_open"]:
        return fine("连着，能收到消息。")
    if noted.value["failures"] < FAILING_AT:
        return off("刚才断开了，正在重连。")
    sentence = f"连续 {noted.value['failures']} 次没连上，收不到消息。会一直重试。"
    return fault(sentence, noted.value["trouble"])


class _Listener(threading.Thread):
    socket: "ClientConnection"

    def __init__(self, messenger: Messenger, store: Store, stopped: threading.Event) -> None:
        super().__init__(name=messenger.key, daemon=True)
        self.messenger, self.store, self.stopped = messenger, store, stopped
        self.failures, self.trouble, self.noted_at = 0, "", 0.0

    def run(self) -> None:
        while not self.stopped.is_set():
            self.opened_at: float | None = None
            self.trouble = self._connect()
            was_steady = self.opened_at and time.monotonic() - self.opened_at >= STEADY
            self.failures = 0 if was_steady else self.failures + 1
            self._note(is_open=False)
            if self.failures == FAILING_AT:
                logger.warning("No connection to %s: %s", self.name, self.trouble)
            wait = min(FIRST_WAIT * 2 ** min(self.failures, 10), LONGEST_WAIT)
            self.stopped.wait(wait * random.uniform(0.5, 1) if self.failures else 0)
        connection.close()

    def _connect(self) -> str:
        """Lasts as long as one connection, and says what ended it."""
        from websockets.exceptions import WebSocketException
        from websockets.sync.client import connect

        label = self.messenger.label
        try:
            with connect(
                self.messenger.socket_address(),
                open_timeout=calls.TIMEOUT,
                close_timeout=1,
                max_size=8 * calls.MIB,
                logger=_wire_logger,
            ) as self.socket:
                self.opened_at = time.monotonic()
                self._note(is_open=True)
                self.messenger.listen(self, self._keep)
        except Refusal as refusal:
            return mask(str(refusal))
        except (WebSocketException, OSError) as error:
            return f"和{label}的连接断了（{type(error).__name__}）。"
        except Exception as error:
            logger.exception("Listening to %s failed", self.name)
            return f"程序出错了（{type(error).__name__}），详情在服务器日志里。"
        return f"{label}关闭了连接。"

    def frames(self) -> Iterator[str | bytes | None]:
        while not self.stopped.is_set():
            if time.monotonic() - self.noted_at >= NOTE_EVERY:
                self._note(is_open=True)
            try:
                yield self.socket.recv(MOMENT)
            except TimeoutError:
                yield None

    def send(self, frame: str | bytes) -> None:
        """Frames that arrived before the socket closed are still read, and may not come again."""
        from websockets.exceptions import ConnectionClosed

        with suppress(ConnectionClosed):
            self.socket.send(frame)

    def _keep(self, incoming: Incoming) -> None:
        """Waits for a database that is away: DingTalk may never send the message again."""
        while True:
            try:
                return self.store(self.messenger, incoming)
            except (OperationalError, InterfaceError):
                connection.close()
                if self.stopped.wait(MOMENT):
                    raise

    def _note(self, is_open: bool) -> None:
        self.noted_at = time.monotonic()
        state = {"is_open": is_open, "failures": self.failures, "trouble": self.trouble}
        with suppress(OperationalError, InterfaceError), exclusive():
            Snapshot(f"messenger:{self.name}", state, timezone.now()).save()
        connection.close()
