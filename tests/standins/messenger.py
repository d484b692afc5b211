"""What the stand-ins for Feishu and DingTalk share: tokens, a socket, and what has been posted."""

import itertools
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.standins.server import StandIn

APP, SECRET = "cli_a1b2c3d4", "9fK2mQ7xLp4vR8sT1wY6zB3n"
LARGEST_MESSAGE = {"feishu": 30_000, "dingtalk": 15_000}  # bytes


@dataclass
class Post:
    """A message from the bot."""

    to: str  # a person's or a group's id
    text: str  # as it reads
    source: str  # the part that the client reads as Markdown
    links: dict[str, str] = field(default_factory=dict)
    buttons: dict[str, dict] = field(default_factory=dict)


class MessengerStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.posts = []
        self.files = {}
        self.tokens = set()
        self.tickets = set()  # each opens one socket
        self.unanswered = {}  # frames by id, sent again on each new connection
        self.connections = []
        self.opened = 0
        self.unreachable = set()  # people and groups
        self._numbers = itertools.count(1)
        self._last_time = 0

    def start(self):
        self._sockets = serve(self._attend, "127.0.0.1", 0, process_request=self._admit)
        threading.Thread(target=self._sockets.serve_forever, daemon=True).start()
        self.socket_url = f"ws://127.0.0.1:{self._sockets.socket.getsockname()[1]}/connect"
        return super().start()

    def stop(self):
        self.drop()
        self._sockets.shutdown()
        super().stop()

    def new(self, prefix, among=None):
        name = f"{prefix}{next(self._numbers)}"
        if among is not None:
            among.add(name)
        return name

    def now(self):
        """Milliseconds, and never the same twice."""
        self._last_time = max(self._last_time + 1, int(time.time() * 1000))
        return self._last_time

    def hold(self, content):
        handle = self.new("file_")
        self.files[handle] = content
        return handle

    def deliver(self, id, frames):
        with self.lock:
            self.unanswered[id] = frames
            self.push(*frames)

    def push(self, *frames):
        with self.lock, suppress(ConnectionClosed, IndexError):
            for frame in frames:
                self.connections[-1].send(frame)

    def drop(self):
        """As a network does, without a word."""
        for connection in list(self.connections):
            with suppress(OSError):
                connection.socket.shutdown(socket.SHUT_RDWR)

    def close(self):
        for connection in list(self.connections):
            connection.close()

    def to(self, who):
        return [post for post in self.posts if post.to == who]

    def _admit(self, connection, request):
        ticket = dict(parse_qsl(urlsplit(request.path).query)).get("ticket")
        if ticket not in self.tickets:
            return connection.respond(401, "")
        self.tickets.remove(ticket)
        return None

    def _attend(self, connection):
        with self.lock:
            self.connections.append(connection)
            self.opened += 1
            for frames in list(self.unanswered.values()):
                self.push(*frames)
        try:
            with suppress(ConnectionClosed):
                for frame in connection:
                    self.unanswered.pop(self.acknowledged(frame, connection), None)
        finally:
            self.connections.remove(connection)

    def acknowledged(self, frame, connection):
        """The id of the frame that this one answers with success, if it does."""
        raise NotImplementedError
