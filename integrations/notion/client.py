"""Every request to Notion. Each is paced and sent once, and fails in the outbox's terms."""

import logging
import re
from collections.abc import Callable, Iterator
from functools import cache
from json import JSONDecodeError
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs
from uuid import UUID

from django.conf import settings

from accounts.errors import Denied, Invalid, Limited, NotFound, Refusal, Unavailable
from accounts.names import quoted
from audit.folding import narrow
from integrations import outbox
from integrations.notion.properties import Json, rich_text

if TYPE_CHECKING:
    from notion_client import Client
    from notion_client.errors import HTTPResponseError

NOTION = outbox.Service(
    "notion", "Notion", slots=2, interval=1 / settings.NOTION_REQUESTS_PER_SECOND
)
VERSION = "2025-09-03"  # later ones leave the columns out of a query's results
TIMEOUT = 40  # seconds
DEFAULT_RETRY_AFTER = 30  # seconds


def is_set_up() -> bool:
    return bool(settings.NOTION_TOKEN)


def id_in(pasted: str) -> str:
    """The id in a link to a page or database. A link's `v` names a view, and `p` an open page."""
    address = narrow(pasted).partition("#")[0]
    path, _, query = address.partition("?")
    place = parse_qs(query).get("p", [path])[0]
    if ids := re.findall(r"(?i)[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}(?![\da-f])", place):
        return str(UUID(ids[-1]))
    raise Invalid(
        f"{quoted(pasted)}不像 Notion 的链接。请在 Notion 里点右上角的「…」，再点「拷贝链接」。"
    )


def me() -> Json:
    """The integration's own user."""
    return _read(lambda notion: notion.users.me())


def our_user_id() -> str:
    return _user_of(settings.NOTION_TOKEN, settings.NOTION_API_URL)


@cache
def _user_of(token: str, url: str) -> str:
    return str(me()["id"])


def page(page_id: str) -> Json:
    return _read(lambda notion: notion.pages.retrieve(page_id))


def database(database_id: str) -> Json:
    return _read(lambda notion: notion.databases.retrieve(database_id))


def data_source(source_id: str) -> Json:
    return _read(lambda notion: notion.data_sources.retrieve(source_id))


def query(source_id: str, **body: Any) -> Json:
    """Pages only: a wiki would also list the data sources inside it."""
    return _read(lambda notion: notion.data_sources.query(source_id, result_type="page", **body))


def children(page_id: str) -> Iterator[Json]:
    from notion_client.helpers import iterate_paginated_api

    def some(**position: Any) -> Json:
        return _read(lambda notion: notion.blocks.children.list(page_id, **position))

    return iterate_paginated_api(some)


def create_page(source_id: str, properties: Json) -> Json:
    parent = {"type": "data_source_id", "data_source_id": source_id}
    return _write(lambda notion: notion.pages.create(parent=parent, properties=properties))


def update_page(page_id: str, **body: Any) -> Json:
    return _write(lambda notion: notion.pages.update(page_id, **body))


def create_database(page_id: str, title: str, columns: Json) -> Json:
    return _write(
        lambda notion: notion.databases.create(
            parent={"type": "page_id", "page_id": page_id},
            title=rich_text(title),
            initial_data_source={"properties": columns},
        )
    )


def add_columns(source_id: str, columns: Json) -> Json:
    """The names must be free: Notion would change the type of a column that has one."""
    return _write(lambda notion: notion.data_sources.update(source_id, properties=columns))


def _read(request: Callable[["Client"], Any]) -> Json:
    return _send(request, no_answer=outbox.NotSent)


def _write(request: Callable[["Client"], Any]) -> Json:
    return _send(request, no_answer=Unavailable)


def _send(request: Callable[["Client"], Json], no_answer: type[Unavailable]) -> Json:
    import httpx
    from notion_client.errors import HTTPResponseError, RequestTimeoutError

    if not is_set_up():
        raise Invalid("还没有连接 Notion：请先设置 GUANGHU_NOTION_TOKEN。")
    outbox.pace(NOTION)
    try:
        return request(_client(settings.NOTION_TOKEN, settings.NOTION_API_URL))
    except HTTPResponseError as error:
        raise _refusal(error, no_answer) from None
    except httpx.ConnectError:
        raise outbox.NotSent("连不上 Notion，请检查网络。") from None
    except (RequestTimeoutError, httpx.RequestError):
        raise no_answer("Notion 没有回应。") from None
    except JSONDecodeError:
        raise no_answer("收到的回应不是 Notion 的，请检查网络和 GUANGHU_NOTION_API_URL。") from None


def _refusal(error: "HTTPResponseError", no_answer: type[Unavailable]) -> Refusal:
    match error.status:
        case 429 | 529:
            seconds = error.headers.get("Retry-After", "")
            wait = int(seconds) if seconds.isdecimal() else DEFAULT_RETRY_AFTER
            return Limited("Notion 让我们慢一点。", wait)
        case 409:
            return outbox.NotSent("和 Notion 里的另一次修改撞上了。")
        case status if status == 408 or status >= 500:
            return no_answer(f"Notion 暂时出错了（{status}）。")
        case 401:
            return Denied("Notion 不认这个令牌，请检查 GUANGHU_NOTION_TOKEN。")
        case 403:
            return Denied(f"Notion 不允许这样做，请检查集成的读写权限和工作区的额度：{error}")
        case 404:
            return NotFound("在 Notion 里找不到它：可能已被删除，或者还没有在「连接」里加上光湖。")
        case _:
            return Invalid(f"Notion 不接受这次请求：{error}")


@cache
def _client(token: str, url: str) -> "Client":
    from notion_client import Client

    return Client(
        auth=token,
        base_url=url,
        notion_version=VERSION,
        timeout_ms=TIMEOUT * 1000,
        retry=False,  # it would sleep in the worker; the outbox does the retrying
        logger=logging.getLogger(__name__),
        log_level=logging.ERROR,
    )
