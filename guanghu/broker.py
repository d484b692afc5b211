"""Celery's connection to Redis, with the URL read by redis-py, as it is for every other.

Celery's own reading checks no certificate for a plain rediss://, and fails on `?protocol=2`.
"""

from typing import Any

from django.conf import settings
from kombu.transport import redis as stock
from redis.connection import Connection, parse_url


class Channel(stock.Channel):
    def _connparams(self, asynchronous: bool = False) -> dict[str, Any]:
        options: dict[str, Any] = parse_url(settings.REDIS_URL)  # type: ignore[no-untyped-call]
        self.connection_class = options.pop("connection_class", Connection)
        return {**super()._connparams(asynchronous), **options}  # type: ignore[misc]


class Transport(stock.Transport):
    Channel = Channel
