"""The entry page, data files that parse, and nothing left half merged or oversized."""

import json
import re
from collections.abc import Iterator
from functools import partial

from django.template.defaultfilters import filesizeformat

from approvals.models import Check, Finding
from approvals.sites.folder import Folder
from approvals.sites.layout import ENTRY_PAGE, destination, is_dependency
from approvals.tianyan.difference import MAX_READ_BYTES, Edit
from approvals.tianyan.lines import LineCounter

finding = partial(Finding, kind=Check.STRUCTURE)

MAX_DEPTH = 200

_CONFLICT = re.compile(r"^(<{7}|>{7})( |\r?$)", re.MULTILINE)
_JSON_WITH_COMMENTS = re.compile(r"/([tj]sconfig[^/]*|\.[^/]+(/.*)?)\.json$")


def check_folder(proposed: Folder, edits: list[Edit]) -> Iterator[Finding]:
    if ENTRY_PAGE not in proposed.site:
        yield finding(
            path=f"{proposed.root}/{ENTRY_PAGE}",
            problem="没有入口页，打开网站会是空的。",
            fix=proposed.way_to_an_entry_page(),
        )
    for file in filter(None, (edit.new for edit in edits if not is_dependency(edit.path))):
        if file.size > MAX_READ_BYTES:
            yield finding(
                cause="oversized",
                path=file.path,
                problem=f"文件有 {filesizeformat(file.size)}，"
                f"超过了 {filesizeformat(MAX_READ_BYTES)}，天眼没有检查它的内容。",
                fix="把它压缩或拆小，或者放到网盘上再链接过去。",
            )
        if file.is_link and not destination(proposed.name, file.path, proposed.links):
            yield finding(
                cause="link",
                path=file.path,
                problem="这个符号链接没有落在模块的文件夹里。",
                fix="删掉它，把需要的文件复制进来。",
            )


def check_file(path: str, text: str) -> Iterator[Finding]:
    name = path.lower()
    if "\0" not in text and (marker := _CONFLICT.search(text)):
        yield finding(
            cause="conflict",
            path=path,
            line=LineCounter(text).at(marker.start()),
            problem="留着合并冲突的标记。",
            fix="选定要保留的内容，再删掉 <<<<<<<、======= 和 >>>>>>> 这几行。",
        )
    elif name.endswith((".json", ".webmanifest")) and not _JSON_WITH_COMMENTS.search(name):
        if line := _bad_json_line(text):
            yield finding(
                cause="JSON",
                path=path,
                line=line,
                problem="JSON 格式不对，读不出来。",
                fix="看看这附近是不是多了或少了逗号、括号，或者用了中文的引号、逗号。",
            )
    elif name.endswith((".yml", ".yaml")) and (line := _bad_yaml_line(text)):
        yield finding(
            cause="YAML",
            path=path,
            line=line,
            problem="YAML 格式不对，读不出来。",
            fix="看看这附近的缩进（只能用空格）、冒号和引号。",
        )


def _bad_json_line(text: str) -> int | None:
    def refuse(constant: str) -> None:  # Python reads NaN and Infinity; browsers do not
        raise json.JSONDecodeError(constant, text, text.find(constant))

    try:
        json.loads(text, parse_constant=refuse, parse_int=str)
    except json.JSONDecodeError as error:
        return error.lineno
    except RecursionError:
        return 1
    return None


def _bad_yaml_line(text: str) -> int | None:
    """Only parses: nothing is built, so no tag runs and no alias is expanded."""
    import yaml

    depth = 0
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                return 1
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        return mark.line + 1 if mark else 1
    return None
