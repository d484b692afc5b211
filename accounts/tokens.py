"""API tokens."""

import hashlib
import secrets

from django.db.models import QuerySet

from accounts.errors import Conflict
from accounts.models import Developer, Token
from audit.compiled import compiled
from audit.origin import Origin
from audit.trail import record
from audit.transactions import exclusive

PREFIX = "guanghu_"  # lets people, scanners and the audit's masking recognise one


def digest(secret: str) -> str:
    """A fast hash is enough: the secret is random, so there is nothing to guess from."""
    return hashlib.sha256(secret.encode()).hexdigest()


@exclusive()
def issue_token(by: Origin, developer: Developer, label: str) -> str:
    if not developer.is_active:
        raise Conflict(f"{developer}已经停用了。")
    secret = PREFIX + secrets.token_urlsafe(32)
    token = developer.tokens.create(label=label, digest=digest(secret), ending=secret[-4:])
    record(by, "issue_token", f"给{developer}创建了令牌 {token}", row=token)
    return secret


@exclusive()
def revoke_token(by: Origin, token: Token) -> None:
    record(by, "revoke_token", f"吊销了{token.developer}的令牌 {token}", row=token)
    token.delete()


def holder_of(secret: str) -> Developer | None:
    return next(iter(_holders(digest(secret))), None)


@compiled
def _holders(token: str) -> QuerySet[Developer]:
    return Developer.objects.filter(tokens__digest=token, is_active=True).order_by()
