"""A module's folder at one commit, as a back end holds it. Nothing here needs the database."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from django.template.defaultfilters import filesizeformat

from accounts.errors import NotFound, TooLarge
from approvals.backends.interface import Backend, Edition
from approvals.sites.layout import ENTRY_PAGE, PAGES, SCRIPTS, is_dependency, site_of
from audit.decoding import decode
from integrations.git import File

MAX_FILES = 20_000
MAX_LINKS = 100
MAX_BYTES = 500 * 2**20

_ROUTER = re.compile(rb"pushState|popstate|\bpathname\b")


def text_of(content: bytes) -> str:
    """What is not text keeps its NUL characters, by which it is known."""
    if b"\0" in content and not content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("latin-1")
    return decode(content).text


class Folder:
    def __init__(self, backend: Backend, edition: Edition) -> None:
        """With no commit it is empty: what is live before a module's first release."""
        self.backend = backend
        self.name, self.commit, self.output = name, commit, output = edition
        self.root = f"{name}/{output}" if output else name  # of its site
        listed = backend.files(commit, name) if commit else []
        if len(listed) > MAX_FILES:
            raise TooLarge(f"{name} 有 {len(listed)} 个文件，一个模块最多 {MAX_FILES} 个。")
        if sum(file.is_link for file in listed if not is_dependency(file.path)) > MAX_LINKS:
            raise TooLarge(f"{name} 的符号链接太多了，一个模块最多 {MAX_LINKS} 个。")
        if sum(file.size for file in listed) > MAX_BYTES:
            raise TooLarge(f"{name} 太大了，一个模块最多 {filesizeformat(MAX_BYTES)}。")
        self.files = {file.path: file for file in listed}

    @classmethod
    def or_empty(cls, backend: Backend, edition: Edition) -> "Folder":
        """For what is live. After a rewritten history it is gone, and everything counts as new."""
        try:
            return cls(backend, edition)
        except NotFound:
            return cls(backend, edition._replace(commit=""))

    def read(self, files: Iterable[File]) -> Iterator[tuple[File, bytes]]:
        if wanted := list(files):
            yield from self.backend.read(self.commit, wanted)

    def texts(self, files: Iterable[File]) -> Iterator[tuple[File, str]]:
        for file, content in self.read(files):
            yield file, text_of(content)

    @cached_property
    def links(self) -> dict[str, str]:
        links = (
            file for file in self.files.values() if file.is_link and not is_dependency(file.path)
        )
        return {file.path: target for file, target in self.texts(links)}

    @cached_property
    def site(self) -> dict[str, File]:
        return site_of(self.name, self.root, self.files.values(), self.links)

    @cached_property
    def is_app(self) -> bool:
        """Whether it is a single-page app: its scripts read the address, or it has one page."""
        if ENTRY_PAGE not in self.site:
            return False
        ((_, entry),) = self.read([self.site[ENTRY_PAGE]])
        if b"<script" not in entry.lower():
            return False
        if _ROUTER.search(entry) or sum(path.lower().endswith(PAGES) for path in self.site) == 1:
            return True
        scripts = {file for path, file in self.site.items() if path.lower().endswith(SCRIPTS)}
        return any(_ROUTER.search(content) for _, content in self.read(scripts))

    def way_to_an_entry_page(self) -> str:
        """The advice for a folder whose site has none."""
        inside = (path.removeprefix(f"{self.name}/") for path in self.files)
        for path in sorted(inside, key=len):
            folder, _, name = path.rpartition("/")
            if name == ENTRY_PAGE and folder != self.output and not is_dependency(folder):
                change = f"设成 {folder}" if folder else "清空"
                return f"我看到了 {self.name}/{path}：请管理者把这个模块的「输出文件夹」{change}。"
        return f"在 {self.root}/ 里放一个 {ENTRY_PAGE}，文件名要全部小写，并确认它已经提交。"
