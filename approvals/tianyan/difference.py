"""How a module's folder differs from what is live."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from approvals.models import Change
from approvals.sites.folder import Folder
from approvals.sites.layout import is_dependency, is_key_file
from approvals.tianyan import secrets
from integrations.git import File

MAX_READ_BYTES = 10 * 2**20
CONTEXT = 3  # lines
MOST_COMPARISONS = 3_000**2  # past it, a stretch of lines is shown as replaced whole
LONGEST_WRITTEN_LINE = 1000  # on average; people's code is far below it, and a bundle far above

_GENERATED = re.compile(
    r"(\.min\.\w+|\.map|\.lock|[/-]lock\.(json|yaml))$|/(dist|build|vendor|node_modules)/"
)
_BUNDLED = (".js", ".mjs", ".css", ".json", ".svg")


@dataclass(frozen=True)
class Edit:
    old: File | None
    new: File | None
    path: str

    @property
    def kind(self) -> Change.Kind:
        if self.old and self.new:
            return Change.Kind.MODIFIED if self.old.path == self.path else Change.Kind.RENAMED
        return Change.Kind.ADDED if self.new else Change.Kind.REMOVED


def edits_between(live: Folder, proposed: Folder) -> list[Edit]:
    gone: dict[str, list[File]] = {}
    for path, file in live.files.items():
        if path not in proposed.files:
            gone.setdefault(file.blob, []).append(file)
    edits = []
    for path, file in proposed.files.items():
        old = live.files.get(path)
        if old is None and gone.get(file.blob):
            old = gone[file.blob].pop()
        if old != file:
            edits.append(Edit(old, file, path))
    edits += [Edit(file, None, file.path) for files in gone.values() for file in files]
    return sorted(edits, key=lambda edit: edit.path)


def with_texts(
    live: Folder, proposed: Folder, edits: list[Edit]
) -> Iterator[tuple[Edit, str, str]]:
    """Each edit with its text before and after, which is empty for a file too large to read."""
    by_old = {edit.old: edit for edit in edits if edit.old and edit.old.size <= MAX_READ_BYTES}
    by_new = {edit.new: edit for edit in edits if edit.new and edit.new.size <= MAX_READ_BYTES}
    before = {by_old[file]: text for file, text in live.texts(by_old) if "\0" not in text}
    for file, text in proposed.texts(by_new):
        yield by_new[file], before.pop(by_new[file], ""), text
    for edit in edits:
        if edit.new not in by_new:
            yield edit, before.pop(edit, ""), ""


def is_generated(folder: Folder, path: str, text: str) -> bool:
    is_output = bool(folder.output) and path.startswith(f"{folder.root}/")
    is_dense = path.endswith(_BUNDLED) and len(text) > LONGEST_WRITTEN_LINE * (text.count("\n") + 1)
    return is_output or is_dense or bool(_GENERATED.search(path))


def describe(edit: Edit, before: str, after: str, room: int) -> Change:
    """`room` is how many characters of its diff may be kept."""
    change = Change(kind=edit.kind, path=edit.path)
    size = max(file.size for file in (edit.old, edit.new) if file)
    if edit.old and edit.kind == Change.Kind.RENAMED:
        change.note = f"原来是 {edit.old.path}，内容没有变。"
    elif is_dependency(edit.path):
        change.note = "依赖包里的文件，不会发布。"
    elif size > MAX_READ_BYTES:
        change.note = "文件太大，不显示内容。"
    elif "\0" in after or (size and not before and not after):
        change.note = "不是文本文件，请在预览里查看。"
    elif is_key_file(edit.path) or secrets.holds_private_key(before + after):
        change.note = "里面可能有密钥，不显示内容。"
    else:
        diff = "\n".join(_diff(_lines(before), _lines(after)))
        change.diff = secrets.masked(edit.path, diff, room)
        if len(diff) > room:
            change.note = "改动太多，没有全部显示，请在预览里查看。"
    return change


def _diff(old: list[str], new: list[str]) -> Iterator[str]:
    head = max(_alike(old, new) - CONTEXT, 0)
    tail = max(_alike(old[head:][::-1], new[head:][::-1]) - 2 * CONTEXT, 0)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(old) * len(new) <= MOST_COMPARISONS:
        groups = list(SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT))
    else:
        groups = [[("replace", 0, len(old), 0, len(new))]]
    for group in groups:
        yield f"@@ 第 {head + group[0][3] + 1} 行"
        for tag, old_start, old_end, new_start, new_end in group:
            is_equal = tag == "equal"
            yield from ((" " if is_equal else "-") + line for line in old[old_start:old_end])
            yield from ("+" + line for line in new[new_start:new_end] if not is_equal)


def _alike(old: list[str], new: list[str]) -> int:
    """How many lines the two begin with in common."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(old), len(new)))


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
