"""The connection to GitHub, and what its failures mean."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.conf import settings

from accounts.errors import Conflict, Denied, Invalid, Limited, NotFound, Refusal, Unavailable
from audit.masking import mask
from integrations import outbox

if TYPE_CHECKING:
    from github import GithubException
    from github.Repository import Repository

# GitHub asks for a second between writes. The second slot keeps reads going meanwhile.
GITHUB = outbox.Service("github", "GitHub", slots=2, interval=1)
PAGE = 30  # a workflow run is some 15 KB of JSON, and the one that is wanted is near the top


class Protected(Invalid):
    """A branch's protection turned a commit away, for the reason that GitHub gives."""


def is_set_up() -> bool:
    return bool(settings.GITHUB_TOKEN and settings.GITHUB_REPOSITORY)


@contextmanager
def repository(needs: str) -> Iterator["Repository"]:
    """The team's repository. `needs` is the token's permission to name if GitHub says no.

    Each request is sent once. `Unavailable` and `Limited` mean that later may do, and after
    `Unavailable` a write may have happened. Any other refusal will stay one.
    """
    import github
    import requests

    if not is_set_up():
        raise Invalid("还没有设置 GitHub（GUANGHU_GITHUB_TOKEN 和 GUANGHU_GITHUB_REPOSITORY）。")
    client = github.Github(
        auth=github.Auth.Token(settings.GITHUB_TOKEN),
        base_url=settings.GITHUB_API_URL,
        api_version="2022-11-28",
        timeout=settings.GITHUB_TIMEOUT,
        per_page=PAGE,
        lazy=True,
        # The library would repeat a POST ten times, and sleep through rate limits.
        retry=None,
        seconds_between_requests=0,
        seconds_between_writes=0,
    )
    try:
        with client:
            yield client.get_repo(settings.GITHUB_REPOSITORY)
    except github.GithubException as error:
        raise _refusal(error, needs) from None
    except requests.RequestException as error:
        raise Unavailable(f"连不上 GitHub（{type(error).__name__}）。") from None


def _refusal(error: "GithubException", needs: str) -> Refusal:
    said = error.data.get("message") if isinstance(error.data, dict) else ""
    said = mask(str(said or ""))[:200]
    if wait := _rate_limit_wait(error, said):
        return Limited(f"GitHub 限流了，{wait} 秒后再试。", wait)
    match error.status:
        case 401:
            return Denied("GitHub 不认这个令牌，可能已经过期。请更换 GUANGHU_GITHUB_TOKEN。")
        case 403:
            return Denied(f"GitHub 拒绝了，请检查令牌有没有「{needs}」权限。（{said}）")
        case 404:
            return NotFound(
                f"在 GitHub 的 {settings.GITHUB_REPOSITORY} 里没有找到要用的东西，"
                f"或者令牌看不到这个仓库。（{said}）"
            )
        case 409 if _is_protection(error, said):
            return Protected(said)
        case 409:
            return Conflict(f"GitHub 没有接受：{said}")
        case status if status >= 500 or status == 408:
            return Unavailable(f"GitHub 暂时出了问题（HTTP {status}）。")
    return Invalid(f"GitHub 没有接受（HTTP {error.status}）：{said}")


def _is_protection(error: "GithubException", said: str) -> bool:
    """A ruleset says so. Classic protection names only its demand, and links to its manual."""
    manual = error.data.get("documentation_url") if isinstance(error.data, dict) else ""
    return "protected-branches" in str(manual) or "rule violation" in said.lower()


def _rate_limit_wait(error: "GithubException", said: str) -> int:
    """Seconds to wait, or 0 if this is no rate limit. A 403 can be either."""
    headers = error.headers or {}
    if error.status not in (403, 429):
        return 0
    if headers.get("retry-after", "").isdecimal():
        return max(int(headers["retry-after"]), 1)
    if headers.get("x-ratelimit-remaining") == "0" and "x-ratelimit-reset" in headers:
        return max(int(headers["x-ratelimit-reset"]) - int(time.time()), 0) + 1
    return 60 if error.status == 429 or "rate limit" in said.lower() else 0
