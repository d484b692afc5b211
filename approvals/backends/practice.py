"""The practice module: one page that comes with the app, so it needs no repository."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

from django.template.loader import render_to_string

from approvals.backends.builtin import Builtin
from integrations.git import Commit, File


class Practice(Builtin):
    is_local = True

    def __init__(self) -> None:
        self.page = render_to_string("approvals/practice_site.html").encode()
        self.digest = sha256(self.page).hexdigest()[:40]

    def known_tip(self, module: str) -> Commit:
        return Commit(self.digest, "练习用的小网页")

    tip = known_tip

    def commits(self, module: str, commit: str, since: str, limit: int) -> list[Commit]:
        return []

    def files(self, commit: str, folder: str = "") -> list[File]:
        return [File(f"{folder}/index.html", self.digest, len(self.page))]

    def read(self, commit: str, files: Iterable[File]) -> Iterator[tuple[File, bytes]]:
        return ((file, self.page) for file in files)
