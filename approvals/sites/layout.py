"""Which files of a folder make up its site, and which of them answers an address."""

import posixpath
import re
from collections.abc import Iterable, Mapping

from integrations.git import File
from mindspace import filetypes

ENTRY_PAGE = "index.html"
NOT_FOUND_PAGE = "404.html"
PAGES = (".html", ".htm")
STYLES = (".css",)
SCRIPTS = (".js", ".mjs")
LIVE_FOLDERS = "sites/production/"  # on the app's host; a site may have been built for there
MAX_HOPS = 8

_KEY_FILE = re.compile(
    r"""(^|/) ( [^/]*\.env | \.env\.(?!(example|sample|template)$)[^/]+ | \.envrc
              | id_(rsa|dsa|ecdsa|ed25519) | \.(netrc|htpasswd|git-credentials)
              | [^/]*\.(key|pem|p12|pfx|ppk|jks|keystore) ) $""",
    re.VERBOSE | re.IGNORECASE,
)
_HIDDEN = re.compile(r"(^|/)\.(?!well-known/)")


def is_key_file(path: str) -> bool:
    return bool(_KEY_FILE.search(path))


def is_dependency(path: str) -> bool:
    return "/node_modules/" in f"/{path}/".lower()


def is_public(path: str) -> bool:
    """Whether a file may be served at all."""
    return not (is_key_file(path) or is_dependency(path) or _HIDDEN.search(path))


def answering(address: str) -> list[str]:
    """The files that would answer an address within a site, the best first."""
    if not address or address.endswith("/"):
        return [address + ENTRY_PAGE]
    return [address, f"{address}.html", f"{address}/{ENTRY_PAGE}"]


def answering_in(module: str, address: str) -> list[str]:
    """The same, where a module is also the folder of its own name."""
    head, _, rest = address.removeprefix(LIVE_FOLDERS).partition("/")
    return answering(address) + (answering(rest) if head == module else [])


def neighbour_in(module: str, address: str, is_app: bool) -> tuple[str, str]:
    """The other module that an address may mean, and the address within it.

    An app's route such as /settings stays its own: only /settings/ names the module.
    """
    head, slash, rest = address.removeprefix(LIVE_FOLDERS).partition("/")
    return (head, rest) if head != module and (slash or not is_app) else ("", "")


def is_route(address: str) -> bool:
    """Whether a single-page app should get it. A missing file must stay missing."""
    return is_public(address) and filetypes.type_of(address) == filetypes.UNKNOWN


def site_of(
    folder: str, root: str, files: Iterable[File], links: Mapping[str, str]
) -> dict[str, File]:
    """The file behind each path of the site. `links` says where each symbolic link points."""

    def may_be_served(path: str) -> bool:
        return is_public(path.removeprefix(f"{root}/"))  # which may be hidden: .output/public

    plain = {file.path: file for file in files if not file.is_link and may_be_served(file.path)}
    site = dict(plain)
    for link in filter(may_be_served, links):
        target = destination(folder, link, links)
        if target in plain:
            site[link] = plain[target]
        elif target:
            inside = (path for path in plain if path.startswith(f"{target}/"))
            site |= {link + path.removeprefix(target): plain[path] for path in inside}
    start = f"{root}/"
    return {path.removeprefix(start): file for path, file in site.items() if path.startswith(start)}


def destination(folder: str, link: str, links: Mapping[str, str]) -> str | None:
    """Where a symbolic link ends, or None if that is outside the folder or it never ends."""
    for _ in range(MAX_HOPS):
        link = posixpath.normpath(posixpath.join(posixpath.dirname(link), links[link]))
        if not f"{link}/".startswith(f"{folder}/"):
            return None
        if link not in links:
            return link
    return None
