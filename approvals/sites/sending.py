"""Sending one file of a site, or a part of it, in flat memory."""

import re
from collections.abc import Iterator
from itertools import chain

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils.cache import get_conditional_response

from accounts.errors import Unavailable
from approvals.models import Blob, Version, VersionFile
from mindspace import filetypes, storage
from mindspace.serving import Stream

WITHHELD = "天眼在这个文件里发现了像是密钥的内容，所以不提供它。删掉之后再部署，或者请管理者豁免。"

_PROLOGUE = re.compile(rb"(\xef\xbb\xbf)?(\s|<!--.*?-->)*+(<!doctype[^>]*>)?", re.I | re.S)


def is_browsing(request: HttpRequest) -> bool:
    return filetypes.HTML in request.headers.get("Accept", "")


def refuse(sentence: str, status: int = 404) -> HttpResponse:
    page = render_to_string("approvals/no_page.html", {"sentence": sentence})
    return HttpResponse(page, status=status, headers={"Cache-Control": "no-cache"})


def send(
    request: HttpRequest, version: Version, file: VersionFile, confined: bool, status: int = 200
) -> HttpResponseBase:
    if file.path in version.withheld:
        return refuse(WITHHELD, status=403)
    blob, kind, script = file.blob, filetypes.type_of(file.path), b""
    if confined and version.uses_storage and kind == filetypes.HTML and is_browsing(request):
        # In a sandbox, merely naming localStorage throws, which would stop the page's scripts.
        script = f'<script src="{static("approvals/site-storage.js")}"></script>'.encode()
    if filetypes.is_text(kind) and blob.is_utf8:  # otherwise the page's own word decides
        kind += "; charset=utf-8"
    etag = f'"{blob.pk}-{len(script)}"'
    response: HttpResponseBase | None = None
    if status == 200:
        response = get_conditional_response(request, etag)
    try:
        part = _asked_part(request, blob.size, etag) if status == 200 and not script else None
        response = response or _body(request, blob, kind, part, script, status)
    except Unavailable as trouble:
        return refuse(str(trouble), status=503)
    response["ETag"], response["Accept-Ranges"] = etag, "bytes"
    response["Cache-Control"] = "no-cache"
    return response


def _body(
    request: HttpRequest, blob: Blob, kind: str, part: range | None, script: bytes, status: int
) -> HttpResponseBase:
    if part is not None and not part:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{blob.size}"})
    sent = part or range(blob.size)
    chunks: Iterator[bytes] = iter(())
    if request.method != "HEAD":
        chunks = _bytes_of(blob, sent)
        first = next(chunks, b"")  # a store that is down shows now, while there can be an answer
        if script:
            first = _PROLOGUE.sub(lambda prologue: prologue[0] + script, first, count=1)
        chunks = chain([first], chunks)
    response = Stream(chunks, len(sent) + len(script), kind, name="")
    del response["Content-Disposition"]
    response.status_code = 206 if part else status
    if part:
        response["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{blob.size}"
    return response


def _bytes_of(blob: Blob, part: range) -> Iterator[bytes]:
    if not blob.pack:
        blob = Blob.objects.get(pk=blob.pk)  # with its content, or its pack if it has just moved
    if not (blob.pack and part):
        return iter([bytes(blob.content[part.start : part.stop])])
    return storage.stream(blob.pack, range(blob.offset + part.start, blob.offset + part.stop))


def _asked_part(request: HttpRequest, size: int, etag: str) -> range | None:
    """Browsers need ranges to seek in audio and video, and Safari to play them at all."""
    asked = re.fullmatch(r"bytes=(\d{0,18})-(\d{0,18})", request.headers.get("Range", ""))
    if not (asked and any(asked.groups())) or request.headers.get("If-Range", etag) != etag:
        return None
    if not asked[1]:
        return range(max(size - int(asked[2]), 0), size)
    return range(int(asked[1]), min(int(asked[2] or size) + 1, size))
