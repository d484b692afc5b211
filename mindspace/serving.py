"""Sending stored bytes to a browser, so that none of them can act as the reader."""

from collections.abc import AsyncIterator, Iterator
from functools import lru_cache
from itertools import chain

from asgiref.sync import sync_to_async
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header

from accounts.errors import NotFound
from audit.decoding import decode
from mindspace import filetypes, storage, thumbnails
from mindspace.limits import LARGEST_TEXT
from mindspace.links import Variant
from mindspace.models import Version

# Without allow-same-origin a page is a stranger to this site: no cookies, storage or API.
CONFINED = (
    "sandbox allow-scripts allow-forms allow-modals allow-popups allow-popups-to-escape-sandbox; "
    "form-action 'none'; frame-ancestors 'self'"
)
_PICTURES = ("png", "jpeg", "gif", "webp", "bmp", "avif", "svg+xml")


class Stream(StreamingHttpResponse):
    """Under ASGI, Django's own class reads a plain iterator to its end before it sends a byte."""

    def __init__(
        self, chunks: Iterator[bytes], size: int, mime_type: str, name: str, *, saved: bool = True
    ) -> None:
        super().__init__(chunks, content_type=mime_type)
        self["Content-Length"] = size
        self["Content-Disposition"] = content_disposition_header(saved, name) or ""
        self["Cache-Control"] = "private, no-cache"

    async def __aiter__(self) -> AsyncIterator[bytes]:
        await sync_to_async(close_old_connections)()  # or slow readers would drain the pool
        chunks = iter(self)
        read = sync_to_async(lambda: next(chunks, None))
        while (chunk := await read()) is not None:
            yield chunk


def can_preview(mime_type: str) -> bool:
    is_picture = mime_type.removeprefix("image/") in _PICTURES
    return is_picture or mime_type == filetypes.PDF or filetypes.is_text(mime_type)


def serve(
    request: HttpRequest, name: str, version: Version, variant: Variant, key: str = ""
) -> HttpResponseBase:
    """`key` names a copy of the version's object to send instead."""
    mime_type, size, key = version.mime_type, version.size, key or version.key
    if variant == "thumbnail":
        if not version.thumbnail_key:
            raise NotFound("这个文件没有缩略图。")
        mime_type, size, key = thumbnails.MIME_TYPE, version.thumbnail_size, version.thumbnail_key
        name = f"{name}.webp"
    etag = f'"{version.sha256}"'
    if unchanged := get_conditional_response(request, etag=etag):
        return _confine(unchanged, mime_type)  # its headers replace the cached ones

    chunks = storage.stream(key)
    first = next(chunks, b"")  # a store that is down shows now, while there can still be an answer
    shown = variant != "original" and can_preview(mime_type)
    label = _label(mime_type, key, size, shown)
    response = Stream(
        chain([first], chunks), size, label, filetypes.base_name(name), saved=not shown
    )
    response["ETag"] = etag
    return _confine(response, mime_type)


def _confine(response: HttpResponseBase, mime_type: str) -> HttpResponseBase:
    # Browsers will not start their PDF viewer in a sandbox; the viewer has one of its own.
    is_pdf = mime_type == filetypes.PDF
    response["Content-Security-Policy"] = "frame-ancestors 'self'" if is_pdf else CONFINED
    # By the HTML standard, a sandboxed page with any other value does not load.
    response["Cross-Origin-Opener-Policy"] = "unsafe-none"
    response["Referrer-Policy"] = "no-referrer"  # the URL may be all that guards it
    return response


def _label(mime_type: str, key: str, size: int, shown: bool) -> str:
    if mime_type == filetypes.SVG or not filetypes.is_text(mime_type):
        return mime_type
    # A script or stylesheet served as one would count as the site's own, under its policy.
    if mime_type.endswith(("javascript", "css")) or (shown and mime_type != filetypes.HTML):
        mime_type = "text/plain"
    return f"{mime_type}; charset={_charset_of(key, size)}" if shown else mime_type


@lru_cache(maxsize=1024)  # an object never changes
def _charset_of(key: str, size: int) -> str:
    """A very long text is judged by its first whole lines, so that memory stays bounded."""
    if size <= LARGEST_TEXT:
        return decode(storage.get(key)).charset
    start = b"".join(storage.stream(key, range(LARGEST_TEXT)))
    return decode(start.rpartition(b"\n")[0]).charset
