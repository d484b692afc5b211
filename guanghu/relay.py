"""Live pushes between processes. Each keeps its own groups, and Redis only passes hints on.

channels-redis's pub/sub layer sends even a process's own hints through Redis: its senders fail
while Redis is away and wait while it hangs. Here an outage costs only hints to other processes.
"""

import atexit
import json
import logging
import queue
import threading
from contextlib import suppress
from typing import Any
from uuid import uuid4

import redis

from guanghu.channel_layer import InProcessLayer

MOST_WAITING = 10_000  # hints; more are dropped

logger = logging.getLogger(__name__)


class RedisRelay(InProcessLayer):
    def __init__(self, url: str, **options: Any) -> None:
        super().__init__(**options)
        self._redis = redis.Redis.from_url(
            url, socket_timeout=5, socket_connect_timeout=2, health_check_interval=10
        )
        # Topics, unlike keys, are shared by all of a server's numbered databases.
        self._topic = f"guanghu.hints.{self._redis.get_connection_kwargs().get('db', 0)}"
        self._sender = uuid4().hex
        self._waiting: queue.Queue[str] = queue.Queue(MOST_WAITING)
        self._closed = threading.Event()
        atexit.register(self._closed.set)
        self._listener = threading.Thread(target=self._listen, name="relay-in", daemon=True)
        threading.Thread(target=self._publish, name="relay-out", daemon=True).start()

    async def group_add(self, group: str, channel: str) -> None:
        await super().group_add(group, channel)
        if not self._listener.ident:  # a worker has no sockets, and never listens
            self._listener.start()

    def offer(self, group: str, message: dict[str, Any], but: str | None = None) -> None:
        with suppress(queue.Full):
            self._waiting.put_nowait(json.dumps([self._sender, group, message]))
        super().offer(group, message, but)

    async def close(self) -> None:
        self._closed.set()

    def _publish(self) -> None:
        while True:
            batch = self._redis.pipeline(transaction=False)
            batch.publish(self._topic, self._waiting.get())
            for _ in range(self._waiting.qsize()):
                batch.publish(self._topic, self._waiting.get())
            try:
                batch.execute()
            except redis.RedisError as error:
                logger.warning("Hints for other processes were lost: %s", error)

    def _listen(self) -> None:
        while True:
            try:
                with self._redis.pubsub(ignore_subscribe_messages=True) as topic:
                    topic.subscribe(self._topic)
                    while True:
                        if heard := topic.get_message(timeout=10):
                            self._deliver(*json.loads(heard["data"]))
            except redis.RedisError as error:
                if self._closed.wait(1):
                    return
                logger.warning("Hints from other processes are not arriving: %s", error)

    def _deliver(self, sender: str, group: str, message: dict[str, Any]) -> None:
        if sender != self._sender:
            super().offer(group, message)
