"""Keeps secrets out of shared records, the audit and the logs."""

import logging
import re
from functools import cache
from typing import Any

from django.conf import settings
from django.core.signals import setting_changed

MASK = "••••••"

# The installation's own secrets, which are known by their value whatever their form.
_SECRET_SETTINGS = (
    "GITHUB_TOKEN", "NOTION_TOKEN", "LLM_API_KEY", "EMAIL_HOST_PASSWORD", "METRICS_TOKEN",
    "FEISHU_APP_SECRET", "DINGTALK_CLIENT_SECRET",
)  # fmt: skip
_SHORTEST_KNOWN = 8  # a shorter one would be found in ordinary words

_SECRETS = re.compile(
    r"""
      (?P<prefix> guanghu_ | gh[pousr]_ | github_pat_ | secret_ | ntn_ | (?<![a-z])sk- )
      [\w-]{20,}
    | (?P<key_id> AKIA | LTAI | AKID ) \w{12,}
    | (?P<signing> SEC ) [0-9a-f]{32,}
    | (?P<scheme> (?i:bearer) [ ]+ ) [\w.~+/=-]{16,}
    | (?P<path> /link/ | /bot/v2/hook/ ) [\w-]{20,}
    | (?P<named> (?i: token | secret | password | passwd | api[_-]?key | [?&]key
                    | 密码 | 密钥 | 令牌 )
                 [ ]{0,2} (?: [=:：] | 是 | 为 | 改成 ) [ ]{0,2} )
      # What a bug report says of a token is no token.
      (?! (?i: undefined | expired | invalid | missing | required ) (?![!-~]) ) [!-%'-~]{6,}
    | (?P<user> :// [\w.%-]{0,64} : ) [^\s/@]{1,256} (?=@)
    """,
    re.VERBOSE | re.ASCII,
)


@cache
def _known_secrets() -> list[str]:
    values = (getattr(settings, name, "") for name in _SECRET_SETTINGS)
    return [secret for secret in values if len(secret) >= _SHORTEST_KNOWN]


setting_changed.connect(lambda **_: _known_secrets.cache_clear(), weak=False)


def mask(text: str) -> str:
    text = text.replace("\0", "\ufffd")  # PostgreSQL cannot store it
    for secret in _known_secrets():
        text = text.replace(secret, MASK)
    return _SECRETS.sub(lambda found: f"{found[found.lastindex or 0]}{MASK}", text)


def mask_within(value: Any) -> Any:
    """The same JSON value with every string in it masked."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, dict):
        return {mask(key): mask_within(item) for key, item in value.items()}
    if isinstance(value, list):
        return [mask_within(item) for item in value]
    return value


def mask_for_log(text: str) -> str:
    """Hides a file's signed link too, which people may well mean to pass on elsewhere."""
    return re.sub(r"((?<=/mindspace/shared/)|(?<=/sites/shared/))[^\s'\"]+", MASK, mask(text))


class MaskingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return mask_for_log(super().format(record))
