"""The half of an export that reads every file. It runs in a child process."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from pathlib import Path

from django.template.defaultfilters import filesizeformat

from accounts.errors import NotFound, TooLarge
from approvals.backends.interface import Backend, Edition
from approvals.models import Blob
from approvals.sites.folder import Folder
from approvals.sites.layout import ENTRY_PAGE, PAGES, SCRIPTS
from approvals.tianyan import security
from approvals.tianyan.confinement import STORAGE
from approvals.tianyan.difference import MAX_READ_BYTES
from audit.decoding import decode
from mindspace import filetypes

MAX_FILE_BYTES = 50 * 2**20
PACK_BYTES = 4 * 2**20  # a pack stays while any file in it is in use, so this bounds the waste


@dataclass
class Packed:
    files: dict[str, str]  # each path's blob
    packs: dict[Path, list[Blob]]
    uses_storage: bool
    is_app: bool
    withheld: list[str]


def pack(
    backend: Backend, edition: Edition, live: Edition, stored: Set[str], scratch: Path
) -> Packed:
    """Writes into `scratch` the content that is not `stored` yet."""
    folder = Folder(backend, edition)
    _require_site(folder)
    fresh = {file.blob: file for file in folder.site.values() if file.blob not in stored}
    contents = (
        (Blob(id=file.blob, is_utf8=is_utf8(file.path, content)), content)
        for file, content in folder.read(fresh.values())
    )
    packs = {}
    for number, (blobs, content) in enumerate(in_packs(contents)):
        (scratch / str(number)).write_bytes(content)
        packs[scratch / str(number)] = blobs
    uses_storage, withheld = _inspect(folder, Folder.or_empty(backend, live))
    files = {path: file.blob for path, file in folder.site.items()}
    return Packed(files, packs, uses_storage, folder.is_app, withheld)


def in_packs(contents: Iterable[tuple[Blob, bytes]]) -> Iterator[tuple[list[Blob], bytes]]:
    blobs: list[Blob] = []
    held = bytearray()
    for blob, content in contents:
        if blobs and len(held) + len(content) > PACK_BYTES:
            yield blobs, bytes(held)
            blobs, held = [], bytearray()
        blob.offset, blob.size = len(held), len(content)
        blobs.append(blob)
        held += content
    if blobs:
        yield blobs, bytes(held)


def is_utf8(path: str, content: bytes) -> bool:
    """Whether a header may say so: it would overrule a page's own <meta charset>."""
    from bs4.dammit import EncodingDetector

    if not filetypes.is_text(filetypes.type_of(path)):
        return True
    declared = EncodingDetector.find_declared_encoding(content[:1024], is_html=True)
    return declared in (None, "utf-8", "utf8") and decode(content).charset == "utf-8"


def _require_site(folder: Folder) -> None:
    if not folder.files:
        raise NotFound(
            f"仓库的默认分支上没有 {folder.name}/ 文件夹。模块的名字要和文件夹一样，大小写也是。"
        )
    if not any(path.startswith(f"{folder.root}/") for path in folder.files):
        raise NotFound(
            f"仓库里没有输出文件夹 {folder.root}/。请把打包的结果也提交上来，"
            "它多半被 .gitignore 忽略了。"
        )
    if ENTRY_PAGE not in folder.site:
        raise NotFound(f"没有入口页 {folder.root}/{ENTRY_PAGE}。{folder.way_to_an_entry_page()}")
    for file in folder.site.values():
        if file.size > MAX_FILE_BYTES:
            raise TooLarge(f"{file.path} 太大了，一个文件最多 {filesizeformat(MAX_FILE_BYTES)}。")


def _inspect(folder: Folder, live: Folder) -> tuple[bool, list[str]]:
    """Whether its scripts use the browser's storage, and the paths that hold a new secret."""
    uses_storage, flagged = False, set()
    published = security.Published(live, folder)
    readable = {file for file in folder.site.values() if file.size <= MAX_READ_BYTES}
    for file, text in folder.texts(readable):
        if file.path.lower().endswith(PAGES + SCRIPTS):
            uses_storage = uses_storage or bool(STORAGE.search(text))
        is_new = live.files.get(file.path) != file
        if is_new and any(security.check_file(file.path, "", text, published)):
            flagged.add(file)
    return uses_storage, sorted(path for path, file in folder.site.items() if file in flagged)
