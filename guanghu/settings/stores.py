"""The database, live pushes and Celery: inside the process, or on PostgreSQL and Redis."""

from operator import methodcaller
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from pydantic import Field

from guanghu.settings.environment import Variables
from guanghu.settings.installation import DATA_DIR


class _Variables(Variables):
    database_url: str | None = Field(
        None, pattern=r"^postgres(ql)?://", description="应该以 postgresql:// 开头"
    )
    redis_url: str | None = Field(None, pattern=r"^rediss?://", description="应该以 redis:// 开头")


_variables = _Variables.read()

EMBEDDED_DATABASE: dict[str, Any] = {
    "ENGINE": "guanghu.sqlite",
    "NAME": DATA_DIR / "guanghu.sqlite3",
    "OPTIONS": {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 15,
    },
}
if _variables.database_url:
    _database: Any = dj_database_url.parse(_variables.database_url, engine="guanghu.postgresql")
    # Under ASGI each request has a thread of its own, so only a pool can reuse connections.
    _pool: dict[str, Any] = {"min_size": 2, "max_size": 20, "timeout": 10}
    # It tries a server that is away every second. Left alone, it would wait up to minutes.
    _pool |= {"reconnect_timeout": 1, "reconnect_failed": methodcaller("check")}
    # A server that the network has cut off would otherwise be waited for for hours.
    _bounds = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10}
    _database["OPTIONS"] = {"pool": _pool} | _bounds | _database.get("OPTIONS", {})
else:
    _database = EMBEDDED_DATABASE
    if not _database["NAME"].exists():
        _database["NAME"].touch(mode=0o600)

DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = _variables.redis_url
_config: dict[str, Any] = {"group_expiry": 10**9}  # or a page that stays open a day would go deaf
if REDIS_URL:
    _layer = {"BACKEND": "guanghu.relay.RedisRelay", "CONFIG": _config | {"url": REDIS_URL}}
else:
    _layer = {"BACKEND": "guanghu.channel_layer.InProcessLayer", "CONFIG": _config}
CHANNEL_LAYERS = {"default": _layer}

# Each app adds its own periodic tasks, beside the tasks themselves.
if REDIS_URL:  # the transport reads the URL itself, and Celery only names this one in its log
    CELERY_BROKER_URL = "redis://" + urlsplit(REDIS_URL).netloc.rpartition("@")[2]
    CELERY_BROKER_TRANSPORT = "guanghu.broker:Transport"
else:
    CELERY_BROKER_URL = "memory://localhost/"
# The in-process transport otherwise looks for work once a second.
CELERY_BROKER_TRANSPORT_OPTIONS = {} if REDIS_URL else {"polling_interval": 0.02}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = 24  # more than all the outbox's services may occupy together
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
