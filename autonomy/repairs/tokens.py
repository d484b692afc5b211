"""Clearing away what has expired. None of it opens anything any more."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.db.models import Model, QuerySet
from django.utils import timezone

from accounts.models import KeptAnswer, Link
from audit.self_repair import SelfRepair, record_repair
from audit.transactions import exclusive
from mindspace.models import Capability


@dataclass(frozen=True)
class Expiring:
    label: str
    model: type[Model]
    field: str = "expires_at"
    lifetime: timedelta = timedelta()  # counted from the field

    def expired(self) -> QuerySet[Any]:
        past = {f"{self.field}__lt": timezone.now() - self.lifetime}
        return self.model._default_manager.filter(**past)


# An app above this one adds its own, in its tasks.py.
EXPIRING = [
    Expiring("登录会话", Session, "expire_date"),
    Expiring("一次性链接", Link),
    Expiring("Agent 的文件授权", Capability),
    Expiring("留存的接口回答", KeptAnswer, "created_at", timedelta(days=30)),
]


@exclusive()
def clear_expired() -> None:
    cleared = {kind.label: kind.expired().delete()[0] for kind in EXPIRING}
    if count := sum(cleared.values()):
        what = "、".join(f"{label} {number} 个" for label, number in cleared.items() if number)
        left = sum(kind.expired().count() for kind in EXPIRING)
        record_repair(
            SelfRepair.CLEAR_TOKENS,
            f"清理了过期的凭据：{what}",
            reason="它们已经过期，不能再用了。",
            before=count + left,
            after=left,
        )
