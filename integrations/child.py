"""Heavy work in a child process, where it holds neither the server's interpreter nor its memory.

Each function has one child, which takes its calls in turn and leaves when it has been idle.
"""

import pickle
import socket
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from django.apps import apps
from django.conf import settings

from accounts.errors import TooLarge, Unavailable
from audit.waiting import in_turn, let_connection_go

T = TypeVar("T")

LONGEST_WAIT = 60  # seconds, for the calls that came first
IDLE_SECONDS = 20


def in_child(
    function: Callable[..., T], *arguments: Any, what: str, seconds: float = 60, mib: int = 300
) -> T:
    """Gives or raises what `function(*arguments)` does. All three are pickled.

    The function has the settings but no database. `mib` bounds the child's whole memory, and
    `what` names the work in the refusal that a bound ends it with, such as 读取表格.
    """
    let_connection_go()
    child, crowded = _children[function], Unavailable(f"排队等着{what}的太多了，请稍后再试。")
    try:
        with in_turn(child.free, LONGEST_WAIT, crowded):
            failed, outcome = child.call(pickle.dumps((function, arguments)), seconds, mib)
    except TimeoutError:
        raise Unavailable(f"{what}超过 {seconds:g} 秒还没完成，已经停下了。") from None
    except (EOFError, ConnectionError):
        raise Unavailable(f"{what}时意外中断了，可能是内容太大或者已经损坏。") from None
    if failed and isinstance(outcome, MemoryError):
        raise TooLarge(f"内容太大了，{what}要用的内存超过了 {mib} MiB。")
    if failed:
        raise outcome
    return outcome  # type: ignore[no-any-return]


class _Child:
    def __init__(self) -> None:
        self.free = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None
        self.dismissal: threading.Timer | None = None

    def call(self, work: bytes, seconds: float, mib: int) -> tuple[bool, Any]:
        if self.dismissal:
            self.dismissal.cancel()
        if self.process is None or self.process.poll() is not None:
            self._start()
        values = {name: getattr(settings, name) for name in dir(settings) if name.isupper()}
        values |= {"DATABASES": {}, "INSTALLED_APPS": [app.name for app in apps.get_app_configs()]}
        try:
            self.pipe.send((values, work, mib))
            if not self.pipe.poll(seconds):
                raise TimeoutError
            answer: tuple[bool, Any] = self.pipe.recv()
        except BaseException:
            self._stop()
            raise
        self.dismissal = threading.Timer(IDLE_SECONDS, self._dismiss)
        self.dismissal.daemon = True
        self.dismissal.start()
        return answer

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "integrations.child_main"],
                stdin=theirs.fileno(),
                start_new_session=True,  # Ctrl-C is for the server, whose end the child sees
            )
        self.pipe = Connection(ours.detach())

    def _dismiss(self) -> None:
        if self.free.acquire(blocking=False):
            self._stop()
            self.free.release()

    def _stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
            self.pipe.close()
            self.process = None


_children: dict[object, _Child] = defaultdict(_Child)
