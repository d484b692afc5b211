"""What a file's name may be, and what the name says about it."""

import mimetypes
import re
from collections.abc import Callable, Collection
from functools import cache
from pathlib import PurePosixPath

from accounts.errors import Invalid, NotFound
from accounts.names import name_key, quoted
from audit import folding
from mindspace.limits import LONGEST_NAME
from mindspace.models import Category, Kind

HTML, PDF, SVG, UNKNOWN = (
    "text/html",
    "application/pdf",
    "image/svg+xml",
    "application/octet-stream",
)
_OFFICE = "application/vnd.openxmlformats-officedocument"
DOCX = f"{_OFFICE}.wordprocessingml.document"

# Python's own table lacks these. The system's is left out, so that every machine agrees.
_MORE_TYPES = {
    ".docx": DOCX,
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    ".pptx": f"{_OFFICE}.presentationml.presentation",
    ".epub": "application/epub+zip",
    ".md": "text/markdown",
    ".webp": "image/webp",
    ".map": "application/json",
    ".m4a": "audio/mp4",
    ".ogg": "audio/ogg",
    **dict.fromkeys([".js", ".mjs"], "text/javascript"),
    **{f".{font}": f"font/{font}" for font in ("otf", "ttf", "woff", "woff2")},
    **dict.fromkeys([".log", ".toml", ".yaml", ".yml"], "text/plain"),
}
_DOCUMENTS = (
    "text/",
    PDF,
    _OFFICE,
    "application/msword",
    "application/vnd.ms-",
    "application/epub",
)
_FORBIDDEN = re.compile(r"[\\\x00-\x1f\x7f\ud800-\udfff]")


def checked_name(name: str) -> str:
    """A name may hold folders, as in `notes/outline.md`, but never leads out of its package."""
    if len(name) > LONGEST_NAME:
        raise Invalid(f"文件名太长了，最多 {LONGEST_NAME} 个字。")
    if _FORBIDDEN.search(name) or {"", ".", ".."} & {part.strip() for part in name.split("/")}:
        raise Invalid(f"{quoted(repr(name)[1:-1])}不能做文件名：请用相对路径，不带 .. 和反斜杠。")
    return name


def as_name(words: str) -> str:
    return _FORBIDDEN.sub("-", words).replace("/", "-")


def page_name(title: str) -> str:
    name = as_name(title)
    return name if type_of(name) == HTML else f"{name}.html"


def base_name(name: str) -> str:
    return name.rpartition("/")[2]


def name_meant(typed: str, names: Collection[str]) -> str:
    """The name that a person means, in any width, case or separators, or by a part of it."""
    spellings: list[Callable[[str], str]] = [
        str,
        folding.fold,
        name_key,
    ]
    parts: list[Callable[[str], list[str]]] = [
        lambda name: [name],
        lambda name: [PurePosixPath(name).stem],
        str.split,  # a sentence does not show where a name with spaces begins
    ]
    for parts_of in parts:
        for spelling in spellings:
            wanted = spelling(typed)
            found = [name for name in names if wanted and wanted in map(spelling, parts_of(name))]
            if len(found) > 1:
                raise Invalid(f"{quoted(typed)}可能是 {'、'.join(found[:5])}，请说出完整的文件名。")
            if found:
                return found[0]
    newest = "、".join(list(names)[-5:])
    raise NotFound(f"没有找到文件{quoted(typed)}。" + (f"这里有：{newest}。" if names else ""))


@cache
def _types() -> dict[str, str]:
    return mimetypes.MimeTypes().types_map[True] | _MORE_TYPES


def type_of(name: str) -> str:
    return _types().get(PurePosixPath(name).suffix.lower(), UNKNOWN)


def is_text(mime_type: str) -> bool:
    return mime_type.startswith("text/") or mime_type.endswith(("json", "xml", "javascript"))


def category_of(mime_type: str) -> Category:
    if mime_type == HTML:
        return Category.PAGES
    if mime_type.startswith("image/"):
        return Category.IMAGES
    return Category.DOCUMENTS if mime_type.startswith(_DOCUMENTS) else Category.OTHERS


def kind_of(mime_type: str, *, generated: bool) -> Kind:
    is_image = mime_type.startswith("image/")
    if not generated:
        return Kind.INPUT_IMAGE if is_image else Kind.INPUT_FILE
    other = Kind.GENERATED_IMAGE if is_image else Kind.GENERATED_FILE
    return {HTML: Kind.PUBLIC_HTML, PDF: Kind.PDF, DOCX: Kind.DOCX}.get(mime_type, other)
