"""The second confirmation: good once, for five minutes, for exactly what was shown."""

import json
import secrets
from dataclasses import asdict
from datetime import timedelta

from django.utils import timezone

from accounts.errors import Conflict
from accounts.tokens import digest
from audit.transactions import exclusive
from intents.models import Confirmation
from intents.registry import Call, Mandate, Preview

LIFETIME = timedelta(minutes=5)


def _hash(*parts: object) -> str:
    return digest(json.dumps(parts, sort_keys=True, default=str))


def _request(by: Call) -> str:
    return _hash(by.conversation and by.conversation.pk, by.environment, by.operation, by.arguments)


def fingerprint(preview: Preview) -> str:
    return _hash(asdict(preview))


def offer(by: Call, preview: Preview) -> str:
    now = timezone.now()
    Confirmation.objects.filter(developer=by.developer, expires_at__lt=now).delete()
    token = secrets.token_urlsafe(24)
    Confirmation.objects.create(
        developer=by.developer,
        digest=digest(token),
        request=_request(by),
        facts=fingerprint(preview),
        expires_at=now + LIFETIME,
    )
    return token


def use(by: Call, preview: Preview, token: str) -> None:
    offered = Confirmation.objects.filter(developer=by.developer, digest=digest(token)).first()
    if offered is None:
        raise Conflict("这个确认已经用过或失效了，这次没有执行。需要的话请重新发起。")
    if offered.expires_at <= timezone.now():
        raise Conflict("已经过了五分钟，确认失效了，没有执行。请重新发起。")
    if offered.request != _request(by):
        raise Conflict("这个确认对应的是别的操作或环境，没有执行。请重新发起。")
    if offered.facts != fingerprint(preview):
        raise Conflict("情况和刚才给你看的不一样了，所以没有执行。请重新发起，再看一遍。")
    offered.delete()


def require_covered(mandate: Mandate, preview: Preview) -> None:
    """One confirmation covers a dangerous step only for the facts that it showed."""
    if not mandate.shown:
        raise Conflict("这一步要二次确认，可确认的时候还看不到它会做什么，所以没有执行。")
    if mandate.shown != fingerprint(preview):
        raise Conflict("这一步的情况和确认时给你看的不一样了，所以没有执行。")


@exclusive()
def drop(token: str) -> None:
    Confirmation.objects.filter(digest=digest(token)).delete()
