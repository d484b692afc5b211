"""Beat sends it and a worker stamps it, so it stops when either does."""

from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from autonomy import memos
from autonomy.watching.vital import Vital
from autonomy.wording import span
from integrations.checkup import Finding, fault, fine

WORKER = Vital("worker", "后台进程", patience=timedelta(minutes=10))
EVERY = 15  # seconds
SILENCE = timedelta(seconds=90)


def stamp() -> None:
    memos.remember("heartbeat")


def latest() -> datetime | None:
    memo = memos.recall("heartbeat")
    return memo.taken_at if memo else None


def observe() -> Finding:
    at = latest()
    if at and timezone.now() - at < SILENCE:
        return fine(f"在运行，{span(at)}前有心跳。")
    silent = f"已经 {span(at)}没有心跳了" if at else "还没有运行过"
    if settings.REDIS_URL:
        advice = "请确认 guanghu worker、guanghu beat 和 Redis 都在运行。"
    else:
        advice = "请重启光湖。"
    return fault(f"{silent}，同步、部署和通知都在等它。{advice}")
