"""The four tools. Their docstrings are what the agent's model reads."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from django.db import close_old_connections
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.mcpserver import Image
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from accounts.errors import Conflict, Denied, Invalid, NotFound, Refusal
from accounts.names import quoted
from accounts.refusals import record_refusal
from audit.models import Door
from mindspace import access, assets, filetypes, publications, sharing, storage
from mindspace.access import AgentRun
from mindspace.api.shapes import asset_json, publication_json
from mindspace.limits import LARGEST_TEXT
from mindspace.manifest import Json
from mindspace.models import Asset, Tool

Path = Annotated[str, Field(description="文件名，如 report.html、notes/大纲.md；或者 assetId")]

MOST_LISTED = 500
_SEEN_BY_MODELS = ("image/png", "image/jpeg", "image/gif", "image/webp")


@contextmanager
def _using(tool: Tool) -> Iterator[AgentRun]:
    token = get_access_token()
    by = token and sharing.run_with(token.token, Door.MCP)
    if not by:
        raise ToolError("这个令牌已经过期或者被收回了。")
    try:
        (access.require_tool if tool == Tool.READ else access.require_write)(by, tool)
        yield by
    except Refusal as refusal:
        if tool != Tool.READ or isinstance(refusal, Denied):
            raise ToolError(str(record_refusal(by, tool, refusal))) from None
        raise ToolError(str(refusal)) from None
    finally:
        close_old_connections()  # this thread is outside Django's request cycle


def _name(path: str) -> str:
    return filetypes.checked_name(path.removeprefix("./"))


def _lookup(by: AgentRun, path: str) -> Asset | None:
    rows, name = access.assets_of(by), _name(path)
    found = list(rows.filter(pk=name) or rows.filter(name=name)[:10])
    if len(found) > 1:
        ids = "、".join(asset.pk for asset in found)
        raise Conflict(f"有好几个文件叫{quoted(name)}，请用 assetId 作为 path（从新到旧）：{ids}。")
    return found[0] if found else None


def _existing(by: AgentRun, path: str) -> Asset:
    if asset := _lookup(by, path):
        return asset
    raise NotFound(f"这个文件包里没有{quoted(path)}。不带 path 调用 read_file 可以列出所有文件。")


def _save(by: AgentRun, name: str, old: Asset | None, content: bytes, tool: Tool) -> Json:
    assets.require_size(name, len(content), LARGEST_TEXT)
    package = by.capability.package
    drafting = assets.drafted(by.developer, package, name, io.BytesIO(content))
    with drafting as draft, access.writing(by, tool):
        # Looked up again, so that two writes of one new name make two versions of one file.
        if old := old or _lookup(by, name):
            return asset_json(assets.add_version(by, old, draft, tool))
        kind = filetypes.kind_of(draft.mime_type, generated=True)
        return asset_json(assets.add_asset(by, by.developer, package, name, draft, kind))


def read_file(path: Path = ".") -> Any:
    """读取一个文本文件或图片。不带 path 则列出这个对话的所有文件。"""
    with _using(Tool.READ) as by:
        if path in ("", ".", "./"):
            rows = access.assets_of(by)
            files = [
                {"path": each.name, "assetId": each.pk, "sizeBytes": each.current.size}
                for each in rows[:MOST_LISTED]
            ]
            return {"count": rows.count(), "files": files}
        asset = _existing(by, path)
        current = asset.current
        if not current.thumbnail_key:
            return assets.read_text(asset, LARGEST_TEXT)
        if current.mime_type in _SEEN_BY_MODELS and current.size <= LARGEST_TEXT:
            return Image(data=storage.get(current.key), format=current.mime_type.split("/")[1])
        return Image(data=storage.get(current.thumbnail_key), format="webp")


def write_file(path: Path, content: str, encoding: Literal["utf-8", "base64"] = "utf-8") -> Json:
    """新建文件，或者保存它的新版本；旧版本都会留着。图片等二进制内容用 base64。"""
    with _using(Tool.WRITE) as by:
        data = content.encode()
        if encoding == "base64":
            try:
                data = base64.b64decode(b"".join(data.split()), validate=True)
            except ValueError:
                raise Invalid("content 不是有效的 base64，没有保存。") from None
        old = _lookup(by, path)
        return _save(by, old.name if old else _name(path), old, data, Tool.WRITE)


def edit_file(path: Path, old_text: str, new_text: str) -> Json:
    """把文件里的 old_text 换成 new_text，存为新版本。old_text 必须恰好出现一次。"""
    with _using(Tool.EDIT) as by:
        asset = _existing(by, path)
        old = assets.decoded(asset, LARGEST_TEXT)
        text = old.text
        start = text.find(old_text)
        if not old_text or start < 0:
            hint = "这个文件用 \\r\\n 换行。" if "\r\n" in text and "\n" in old_text else ""
            raise Invalid(f"old_text 在{quoted(asset)}里没有出现，文件没有改动。{hint}")
        if text.find(old_text, start + 1) >= 0:  # unlike `count`, this sees overlapping matches
            raise Invalid(f"old_text 在{quoted(asset)}里不止一处，文件没有改动。请多带些上下文。")
        return _save(
            by, asset.name, asset, old.saved_alike(text.replace(old_text, new_text)), Tool.EDIT
        )


def publish_page(path: Path) -> Json:
    """发布一个 HTML 文件现在的版本，得到固定的链接。页面要自成一体：样式和图片都内嵌。"""
    with _using(Tool.PUBLISH) as by:
        asset = _existing(by, path)
        if asset.as_page is None:
            raise Invalid(f"{quoted(asset)}不是 HTML 页面，不能发布。")
        with publications.frozen(asset.page, asset.current) as key:
            publication = publications.publish(by, asset.page, asset.current, key)
            return publication_json(publication, exists=True)
