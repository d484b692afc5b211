"""What a browser would load, from a site's pages outward, and what would answer each request."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from urllib.parse import unquote, urljoin

from approvals.backends.interface import Edition
from approvals.sites import layout
from approvals.sites.folder import Folder
from approvals.sites.layout import PAGES, SCRIPTS, STYLES
from approvals.tianyan.difference import MAX_READ_BYTES
from approvals.tianyan.references import Reference, Source, Use, parse

_ELSEWHERE = re.compile(r"[\w+.-]+:|//|.*(\{\{|\$\{|<%)")  # or filled in by a template


class Fault(Enum):
    MISSING = auto()
    ROOTED = auto()  # begins with /, and the site is not at the root of its host
    NESTED = auto()  # begins with /, and means a folder that is not the site's root
    UNBUILT = auto()  # only a bundler could make sense of it


@dataclass(frozen=True)
class Request:
    source: str
    reference: Reference
    address: str  # within the site
    answer: str = ""  # the site's own file, if one answers
    fault: Fault | None = None
    is_certain: bool = True


class Loading:
    def __init__(self, folder: Folder, modules: Mapping[str, Edition], has_origin: bool) -> None:
        """`modules` gives what is live of each of the team's modules."""
        self.folder, self.modules, self.has_origin = folder, modules, has_origin
        self.pages = [path for path in folder.site if path.lower().endswith(PAGES)]
        self.sources: dict[str, Source] = {}
        self._neighbours: dict[str, Folder] = {}

    @cached_property
    def requests(self) -> list[Request]:
        """A file that only a script's string leads to may never be loaded, so it comes last."""
        requests: list[Request] = []
        wave, doubtful = {page: page for page in self.pages}, dict[str, str]()
        is_certain = True
        while wave:
            following: dict[str, str] = {}
            for path in self._parse(wave):
                for request in self._requests_of(path, wave[path], is_certain):
                    requests.append(request)
                    found = following if request.is_certain or not is_certain else doubtful
                    found.setdefault(request.answer, wave[path])
            wave = self._unread(following)
            if not wave:
                wave, doubtful, is_certain = self._unread(doubtful), {}, False
        return requests

    def pages_showing(self, paths: set[str]) -> set[str]:
        """The pages that are among these files, or load any of them."""
        loaded_by = defaultdict(set)
        for request in self.requests:
            if request.reference.use != Use.LINK:
                loaded_by[request.answer].add(request.source)
        reached, wave = set(paths), paths
        while wave := {source for path in wave for source in loaded_by[path]} - reached:
            reached |= wave
        return reached.intersection(self.pages)

    def own_file(self, address: str) -> str:
        choices = layout.answering_in(self.folder.name, address)
        return next((path for path in choices if path in self.folder.site), "")

    def _unread(self, wave: dict[str, str]) -> dict[str, str]:
        return {
            path: page
            for path, page in wave.items()
            if path not in self.sources and path.lower().endswith(STYLES + SCRIPTS)
        }

    def _parse(self, paths: Mapping[str, str]) -> list[str]:
        """A symbolic link is read where it leads, and judged there."""
        folder = self.folder
        self.sources |= dict.fromkeys(paths, Source([]))
        files = {folder.site[path] for path in paths if folder.site[path].size <= MAX_READ_BYTES}
        for file, text in folder.texts(files):
            if (path := file.path.removeprefix(f"{folder.root}/")) in paths:
                self.sources[path] = parse(path, text)
        return sorted(paths)

    def _requests_of(self, path: str, page: str, is_certain: bool) -> Iterator[Request]:
        for reference in self.sources[path].references:
            written = re.split(r"[?#]", reference.address, maxsplit=1)[0].replace("\\", "/")
            if reference.use == Use.PACKAGE:
                if not self.sources[page].has_import_map:
                    yield Request(path, reference, written, "", Fault.UNBUILT, is_certain)
            elif written and not _ELSEWHERE.match(written):
                bases = {Use.WORKER: [page], Use.MENTION: [page, path, ""]}.get(
                    reference.use, [path]
                )
                tries = [self._ask(base, written, reference.use) for base in dict.fromkeys(bases)]
                outcome = next((each for each in tries if each[1]), tries[0])
                yield Request(
                    path, reference, *outcome, is_certain and reference.use != Use.MENTION
                )

    def _ask(self, base: str, written: str, use: Use) -> tuple[str, str, Fault | None]:
        """The address, the site's own file that answers it, and what is wrong."""
        name = self.folder.name
        root = "/" if self.has_origin else f"/{layout.LIVE_FOLDERS}{name}/"
        here = root + base.replace("%", "%25").replace("#", "%23").replace("?", "%3F")
        address = unquote(urljoin(f"http://site{here}", written).removeprefix("http://site/"))
        if not (self.has_origin or address.startswith(layout.LIVE_FOLDERS)):
            return address, "", Fault.ROOTED
        if answer := self.own_file(address):
            is_runnable = use != Use.MODULE or answer.lower().endswith((*SCRIPTS, ".json", ".css"))
            return address, answer, None if is_runnable else Fault.UNBUILT
        if self._is_answered(address, use):
            return address, "", None
        top, is_nested, _ = base.partition("/")
        is_beside = is_nested and written.startswith("/") and f"{top}/{address}" in self.folder.site
        return address, "", Fault.NESTED if is_beside else Fault.MISSING

    def _is_answered(self, address: str, use: Use) -> bool:
        """By another module, or by a single-page app's router."""
        other, rest = layout.neighbour_in(self.folder.name, address, is_app=False)
        if other in self.modules:
            if other not in self._neighbours:
                self._neighbours[other] = Folder.or_empty(self.folder.backend, self.modules[other])
            neighbour = self._neighbours[other]
            if not neighbour.commit:  # or two new modules could never link to each other
                return use == Use.LINK
            is_there = any(path in neighbour.site for path in layout.answering_in(other, rest))
            return is_there or _is_routed(neighbour, rest, use)
        return _is_routed(self.folder, address, use)


def _is_routed(folder: Folder, address: str, use: Use) -> bool:
    return use == Use.LINK and layout.is_route(address) and folder.is_app
