"""Finding secrets in text, with detect-secrets' patterns.

Its own scanner is not used: that keeps global settings, obeys `allowlist` comments in the file
under review, and can call a service to try a key.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

from audit.masking import MASK

# Text is searched in overlapping windows, so no pattern can take quadratic time on a long line.
WINDOW, OVERLAP = 4096, 1024

_DETECTORS = {
    "aws.AWSKeyDetector": "AWS 密钥",
    "azure_storage_key.AzureStorageKeyDetector": "Azure 存储密钥",
    "discord.DiscordBotTokenDetector": "Discord 令牌",
    "github_token.GitHubTokenDetector": "GitHub 令牌",
    "gitlab_token.GitLabTokenDetector": "GitLab 令牌",
    "jwt.JwtTokenDetector": "JWT 令牌",
    "pypi_token.PypiTokenDetector": "PyPI 令牌",
    "sendgrid.SendGridDetector": "SendGrid 密钥",
    "slack.SlackDetector": "Slack 令牌",
    "square_oauth.SquareOAuthDetector": "Square 密钥",
    "stripe.StripeDetector": "Stripe 密钥",
    "twilio.TwilioKeyDetector": "Twilio 密钥",
}
# A header is a key only if key material follows: libraries that read keys hold the header alone.
_PRIVATE_KEY = re.compile(
    r"(?:BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?|PuTTY-User-Key-File)"
    r"""(?:(?:[-\s"'`+,]|\\+[rn]){1,100}+[A-Za-z0-9+/]{20}|(?s:.){0,300}?[A-Za-z0-9+/]{60})"""
)
# What this team uses and the library does not know, or is too slow to find.
_OWN = {
    _PRIVATE_KEY.pattern: "私钥",
    r"github_pat_\w{40,}": "GitHub 令牌",
    r"(?:ntn|secret)_[A-Za-z0-9]{40,}": "Notion 令牌",
    r"_authToken= *[\w-]{36,}": "npm 令牌",
    r"guanghu_[\w-]{32,}": "光湖令牌",
    r"sk-(?=[\w-]{0,60}[A-Za-z0-9]{20})[\w-]{24,}": "大模型 API 密钥",
    r"LTAI[A-Za-z0-9]{12,24}\b": "阿里云密钥",
    r"AKID[A-Za-z0-9]{32}\b": "腾讯云密钥",
    r"(?:robot/send\?access_token=|webhook/send\?key=|bot/v2/hook/)[\w-]{30,}": "群机器人地址",
}
_NAMED_TOKEN = re.compile(r"""(?:token|Token|TOKEN)["']? *[:=] *["'`]([\w.+/=-]{20,})["'`]""")
_PLACEHOLDER = re.compile(r"your|example|xxx|[<>{}()]|^(https?:|\.{0,2}/|[#$])", re.IGNORECASE)
_REST_OF_TOKEN = re.compile(r"[\w.+/=-]{0,2000}", re.ASCII)


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


def secrets_in(path: str, text: str) -> list[Secret]:
    """In order, and none overlapping another."""
    found: list[Secret] = []
    for secret in sorted([*_by_shape(text), *_by_name(path, text)], key=lambda s: s.start):
        if found and secret.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(found[-1].end, secret.end))
        else:
            found.append(secret)
    return found


def masked(path: str, text: str, length: int) -> str:
    """The first `length` characters, with no part of a secret, even one that they cut through."""
    pieces, position = [], 0
    for secret in secrets_in(path, text[: length + OVERLAP] if length else ""):
        if secret.start < length:
            pieces += [text[position : secret.start], hint_of(text[secret.start : secret.end])]
            position = secret.end
    return "".join(pieces) + text[position:length]


def hint_of(secret: str) -> str:
    return secret[: 4 if len(secret) >= 20 else 0] + MASK


def holds_private_key(text: str) -> bool:
    return bool(_PRIVATE_KEY.search(text))


def _by_shape(text: str) -> Iterator[Secret]:
    for pattern, kind in _shapes():
        for found in _search(pattern, text):
            before = text[found.start() - 1 : found.start()]
            if before.isascii() and before.isalnum() and found[0][0].isalnum():
                continue  # the middle of a word, or of an embedded image
            if kind == "JWT 令牌" and found[0].count(".") < 2:
                continue
            rest = _REST_OF_TOKEN.match(text, found.end())
            yield Secret(found.start(), rest.end() if rest else found.end(), kind)


def _by_name(path: str, text: str) -> Iterator[Secret]:
    """Values that only their place gives away, such as `password = "…"`."""
    from detect_secrets.plugins import keyword
    from detect_secrets.plugins.basic_auth import BasicAuthDetector
    from detect_secrets.util.filetype import determine_file_type

    quoted = keyword.QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP
    assignments = keyword.REGEX_BY_FILETYPE.get(determine_file_type(path), quoted)
    lowered = text.encode("ascii", "replace").decode().lower()  # with every position unmoved
    for name in re.finditer(keyword.DENYLIST_REGEX, lowered):
        line = text[name.start() : name.start() + 300].partition("\n")[0].rstrip()
        for pattern, group in assignments.items():
            if (found := pattern.match(line)) and _is_plausible(
                value := found[group].split(" #")[0]
            ):
                start = name.start() + found.start(group)
                yield Secret(start, start + len(value), "密码或密钥")
    for found in _search(_NAMED_TOKEN, text):
        if _is_plausible(found[1]):
            yield Secret(*found.span(1), "令牌")
    for pattern in BasicAuthDetector.denylist:
        for found in _search(pattern, text):
            if not re.search(r'["<>]|^pass(word)?$', found[1]):
                yield Secret(*found.span(1), "网址里的密码")


def _is_plausible(value: str) -> bool:
    """Sign-in pages are full of `password: "请输入密码"`, and those are no secrets."""
    mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return bool(mixed and re.fullmatch(r"[!-~]{6,}", value) and not _PLACEHOLDER.search(value))


def _search(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    for start in range(0, len(text), WINDOW):
        yield from pattern.finditer(text, start, start + WINDOW + OVERLAP)


@cache
def _shapes() -> list[tuple[re.Pattern[str], str]]:
    shapes = [(re.compile(pattern, re.ASCII), kind) for pattern, kind in _OWN.items()]
    for name, kind in _DETECTORS.items():
        module, detector = name.split(".")
        patterns = getattr(import_module(f"detect_secrets.plugins.{module}"), detector).denylist
        shapes += [(pattern, kind) for pattern in patterns]
    return shapes
