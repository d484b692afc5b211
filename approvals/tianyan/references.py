"""The addresses that a page, a style sheet or a script refers to. Nothing is run."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from html.parser import HTMLParser
from typing import Any, NamedTuple

from approvals.sites.layout import SCRIPTS, STYLES


class Use(Enum):
    LINK = auto()  # a reader may follow it
    LOAD = auto()
    MODULE = auto()  # loaded, and it must be a script
    PACKAGE = auto()  # an import by name, which only an import map can place
    WORKER = auto()  # loaded, from where the page is rather than the script
    MENTION = auto()  # a string in a script, which may only look like an address


class Reference(NamedTuple):
    line: int
    address: str
    use: Use


class Source(NamedTuple):
    references: list[Reference]
    title: str = ""
    has_import_map: bool = False


def parse(path: str, text: str) -> Source:
    if path.lower().endswith(STYLES):
        return Source(list(_in_style(text, 1)))
    if path.lower().endswith(SCRIPTS):
        return Source(list(_in_script(text, 1)))
    page = _Page()
    # Browsers take `<![` for a comment, where this parser may raise. It is never closed: that
    # takes quadratic time on a tag that does not end, which browsers drop anyway.
    page.feed(text.replace("<![", "<! ["))
    references = [
        each if each.use == Use.PACKAGE else each._replace(address=_under(page.base, each.address))
        for each in page.references
    ]
    return Source(references, " ".join(page.title.split()), page.has_import_map)


def _under(base: str, address: str) -> str:
    """An address as its page's <base> element makes it."""
    is_relative = not re.match(r"[\w+.-]+:|[/#]|$", address)
    return base[: base.rfind("/") + 1] + address if is_relative else address


def _in_style(text: str, first_line: int) -> Iterator[Reference]:
    import tinycss2

    lists = [tinycss2.parse_component_value_list(text, skip_comments=True)]
    found = []
    for tokens in lists:  # which grows by each block and function
        keyword = ""
        for token in tokens:
            if token.type == "url" or (token.type == "string" and keyword == "import"):
                found.append(token)
            elif token.type == "function" and token.lower_name in _TAKE_ADDRESSES:
                found += [each for each in token.arguments if each.type in ("string", "url")]
            elif inside := getattr(token, "content", None) or getattr(token, "arguments", None):
                lists.append(inside)
            if token.type != "whitespace":
                keyword = token.lower_value if token.type == "at-keyword" else ""
    for token in sorted(found, key=lambda token: token.source_line):
        yield Reference(first_line + token.source_line - 1, token.value.strip(), Use.LOAD)


_TAKE_ADDRESSES = ("url", "image-set", "-webkit-image-set")

_LITERAL = "[(string . (string_fragment) @{0} .) (template_string . (string_fragment) @{0} .)]"
_ADDRESSES = f"""
    (import_statement source: (string (string_fragment) @static))
    (export_statement source: (string (string_fragment) @static))
    (call_expression function: (import) arguments: (arguments {_LITERAL.format("dynamic")}))
    (new_expression constructor: (identifier) @_class (#eq? @_class "URL")
        arguments: (arguments . {_LITERAL.format("beside")} . (member_expression (meta_property))))
    (new_expression constructor: (identifier) @_class (#any-of? @_class "Worker" "SharedWorker")
        arguments: (arguments . {_LITERAL.format("worker")}))
    (call_expression function: (member_expression) @_name
        (#match? @_name "serviceWorker[.]register$")
        arguments: (arguments . {_LITERAL.format("worker")}))
    (call_expression function: (identifier) @_name (#eq? @_name "importScripts")
        arguments: (arguments {_LITERAL.format("beside")}))
    (string_fragment) @text
"""
_FILE_NAME = re.compile(r"[^\s]{1,300}\.\w{1,8}(\?\S{0,100})?")
_PATH = re.compile(r"\.{0,2}/|[\w+.-]+:")


@cache
def _javascript() -> tuple[Any, Any]:
    import tree_sitter_javascript
    from tree_sitter import Language, Query

    language = Language(tree_sitter_javascript.language())
    return language, Query(language, _ADDRESSES)


def _in_script(text: str, first_line: int) -> Iterator[Reference]:
    from tree_sitter import Parser, QueryCursor

    language, query = _javascript()
    source = text.encode(errors="replace")
    captured = QueryCursor(query).captures(Parser(language).parse(source).root_node)
    found: dict[int, Reference] = {}
    for role in ("text", "beside", "worker", "dynamic", "static"):  # the surer reading wins
        for node in captured.get(role, ()):
            address = source[node.start_byte : node.end_byte].decode(errors="replace")
            if use := _use_of(role, address):
                found[node.start_byte] = Reference(first_line + node.start_point[0], address, use)
    return (found[start] for start in sorted(found))


def _use_of(role: str, address: str) -> Use | None:
    if role in ("static", "dynamic") and _PATH.match(address):
        return Use.MODULE
    if role == "static":  # not a dynamic one: libraries keep those for Node, behind a condition
        return Use.PACKAGE
    if _FILE_NAME.fullmatch(address):
        return {"beside": Use.LOAD, "worker": Use.WORKER}.get(role, Use.MENTION)
    return None


# An address runs to the next space, commas and all, and its descriptors to the next comma.
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+|[^,]*)")
_RUNS = re.compile(r"|module|.*(java|ecma)script")


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.references: list[Reference] = []
        self.base = self.title = ""
        self.has_import_map = False
        self.inside = self.script_type = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        line, given = self.getpos()[0], {name: (value or "").strip() for name, value in attrs}
        self.inside, self.script_type = tag, given.get("type", "").lower()
        use = Use.LINK if tag in ("a", "area") or given.get("rel") == "canonical" else Use.LOAD
        use = Use.MODULE if (tag, self.script_type) == ("script", "module") else use
        for name, value in given.items():
            if (tag, name) == ("base", "href"):
                self.base = value
            elif name in ("href", "xlink:href", "src", "poster") or (tag, name) == (
                "object",
                "data",
            ):
                self.references.append(Reference(line, value, use))
            elif name in ("srcset", "imagesrcset"):
                sources = _CANDIDATE.findall(value.rstrip(", \t\r\n"))
                self.references += [Reference(line, source, use) for source in sources]
            elif name == "style" and "(" in value:
                self.references += _in_style(value, line)

    def handle_endtag(self, tag: str) -> None:
        self.inside = ""

    def handle_data(self, data: str) -> None:
        line = self.getpos()[0]
        if self.inside == "title":
            self.title = self.title or data
        elif self.inside == "style":
            self.references += _in_style(data, line)
        elif self.inside == "script" and self.script_type == "importmap":
            self.has_import_map = True
            with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                files = [to for to in json.loads(data)["imports"].values() if not to.endswith("/")]
                self.references += [Reference(line, address, Use.MODULE) for address in files]
        elif self.inside == "script" and _RUNS.fullmatch(self.script_type):
            self.references += _in_script(data, line)
