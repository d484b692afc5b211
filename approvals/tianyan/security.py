"""Secrets, key files and protected paths."""

from collections.abc import Iterator
from functools import cached_property, partial

from approvals.models import Check, Finding, ProtectedPath
from approvals.models.rules import comparable
from approvals.sites.folder import Folder
from approvals.sites.layout import PAGES, SCRIPTS, STYLES, is_dependency, is_key_file
from approvals.tianyan.difference import MAX_READ_BYTES, Edit
from approvals.tianyan.lines import LineCounter
from approvals.tianyan.repeats import without_repeats
from approvals.tianyan.secrets import Secret, hint_of, secrets_in

finding = partial(Finding, kind=Check.SECURITY)

REPLACE_IT = "它已经进了仓库的历史，所以还要作废它，换一个新的。"


class Published:
    """The secrets in what a release replaces on the live site, under whichever name.

    A bundle is renamed by every build, and what was waived in it must not be found anew.
    """

    def __init__(self, live: Folder, proposed: Folder) -> None:
        self.live, self.proposed = live, proposed

    def __contains__(self, secret: object) -> bool:
        return secret in self._secrets

    @cached_property
    def _secrets(self) -> set[str]:
        replaced = set(self.live.site.values()) - set(self.proposed.files.values())
        texts = self.live.texts(file for file in replaced if file.size <= MAX_READ_BYTES)
        return {value for file, text in texts for _, value in _found_in(file.path, text)}


def _found_in(path: str, text: str) -> list[tuple[Secret, str]]:
    if "\0" in text and not path.lower().endswith(PAGES + SCRIPTS + STYLES):
        return []
    return [(secret, text[secret.start : secret.end]) for secret in secrets_in(path, text)]


def check_file(path: str, before: str, after: str, published: Published) -> Iterator[Finding]:
    if is_key_file(path):
        yield finding(
            cause="key file",
            path=path,
            problem="这是密钥或环境变量文件，不能放进仓库。",
            fix=f"删掉这个文件，并写进 .gitignore。如果里面有密钥，{REPLACE_IT}",
        )
        return
    if not (found := _found_in(path, after)):
        return
    old = {value for _, value in _found_in(path, before)}
    lines = LineCounter(after)
    for secret, value in found:
        if secret.kind == "私钥" or not (value in old or value in published):  # keys begin alike
            yield finding(
                cause=f"secret:{secret.kind}",
                path=path,
                line=lines.at(secret.start),
                problem=f"像是写进了{secret.kind}（{hint_of(value)}），网站上的文件谁都能看到。",
                fix=f"把它从文件里删掉。{REPLACE_IT}",
            )


def check_paths(
    live: Folder, proposed: Folder, edits: list[Edit], protected: list[ProtectedPath]
) -> Iterator[Finding]:
    own = [edit for edit in edits if not is_dependency(edit.path)]
    return without_repeats(_protected_among(live, proposed, own, protected))


def _protected_among(
    live: Folder, proposed: Folder, edits: list[Edit], protected: list[ProtectedPath]
) -> Iterator[Finding]:
    rules = [(rule, rule.spec()) for rule in protected]

    def rule_for(path: str) -> ProtectedPath | None:
        return next((rule for rule, spec in rules if spec.match_file(comparable(path))), None)

    moved_in = _moved_in(live, proposed, edits) if rules else {}
    for edit in edits:
        origin = edit.old.path if edit.old else moved_in.get(edit.path, edit.path)
        if rule := rule_for(edit.path) or rule_for(origin):
            what = edit.kind.label if origin == edit.path else f"从 {origin} 移动"
            why = f"：{rule.reason}" if rule.reason else ""
            yield finding(
                cause=f"protected:{rule.pattern}",
                path=edit.path,
                problem=f"{what}了受保护的文件（{rule.pattern}{why}）。",
                fix="把它恢复成正式站上的样子。确实要改的话，请管理者豁免这一项。",
            )


def _moved_in(live: Folder, proposed: Folder, edits: list[Edit]) -> dict[str, str]:
    """For each file that was moved here from elsewhere in the repository, where it was."""
    added = [edit.new for edit in edits if edit.new and edit.new.size and not edit.old]
    if not added or not live.commit:
        return {}
    remaining = {file.path for file in proposed.backend.files(proposed.commit)}
    gone = {f.blob: f.path for f in live.backend.files(live.commit) if f.path not in remaining}
    return {file.path: gone[file.blob] for file in added if file.blob in gone}
