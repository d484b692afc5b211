"""HTTP calls to a messenger, and the access token that most of them need."""

import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from accounts.errors import Denied, Limited, TooLarge, Unavailable
from audit.waiting import let_connection_go
from integrations.messengers.interface import Json

T = TypeVar("T")

TIMEOUT = 10  # seconds of silence
LONGEST_CALL = 120  # seconds, for a download that trickles
MIB = 1024 * 1024
TOKEN_MARGIN = 300  # seconds before its end at which a token is replaced
SHORT_PAUSE = 2  # seconds; most limits are counted by the second


@dataclass(frozen=True)
class Answer:
    status: int
    content: bytes

    @property
    def json(self) -> Json:
        """Empty if it is no JSON object, as from a proxy."""
        try:
            value = json.loads(self.content)
        except ValueError:
            return {}
        return value if isinstance(value, dict) else {}


def request(label: str, method: str, url: str, most_bytes: int = MIB, **options: Any) -> Answer:
    """One try. Raises for what all messengers say alike: no answer, a 5xx or a 429."""
    import requests

    let_connection_go()
    deadline, content = time.monotonic() + LONGEST_CALL, bytearray()
    try:
        with requests.request(
            method, url, timeout=TIMEOUT, allow_redirects=False, stream=True, **options
        ) as response:
            if response.status_code == 429:
                wait = response.headers.get("x-ogw-ratelimit-reset", "")
                raise slow_down(label, int(wait) if wait.isdecimal() else SHORT_PAUSE)
            if response.status_code >= 500:
                raise unconfirmed(label, response.status_code)
            for piece in response.iter_content(64 * 1024):
                content += piece
                if len(content) > most_bytes:
                    raise TooLarge(f"太大了，这里最多收 {most_bytes / MIB:g} MiB。")
                if time.monotonic() > deadline:
                    raise requests.Timeout
    except requests.RequestException as error:
        # The error's own text quotes the address, which may be a secret.
        raise Unavailable(f"连不上{label}（{type(error).__name__}）。") from None
    return Answer(response.status_code, bytes(content))


def slow_down(label: str, seconds: int = SHORT_PAUSE) -> Limited:
    return Limited(f"{label}限流了。", seconds)


def unconfirmed(label: str, status: int) -> Unavailable:
    return Unavailable(f"{label}没有正常回答（HTTP {status}）。")


class StaleToken(Denied):
    pass


class Token:
    def __init__(self, fetch: Callable[[], tuple[str, int]]) -> None:
        """`fetch` gives a token and the seconds for which it is good."""
        self.fetch, self.value, self.until = fetch, "", 0.0
        self.lock = threading.Lock()

    def use(self, call: Callable[[str], T]) -> T:
        """A token can be revoked before its time, so a stale one is replaced once."""
        try:
            return call(self._current())
        except StaleToken:
            self.until = 0
            return call(self._current())

    def _current(self) -> str:
        with self.lock:
            if time.monotonic() >= self.until:
                self.value, seconds = self.fetch()
                self.until = time.monotonic() + seconds - TOKEN_MARGIN
            return self.value
