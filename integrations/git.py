"""A git repository on this machine, read with dulwich so that git need not be installed."""

import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils.timezone import localtime

from accounts.errors import Invalid, NotFound
from audit.decoding import decode

if TYPE_CHECKING:
    from dulwich.repo import Repo

# For each repository and folder, a tip and its last commit there, at which the next search stops.
_last_commits: dict[tuple[Path, str], tuple[bytes, "Commit"]] = {}


@dataclass(frozen=True)
class Commit:
    sha: str
    subject: str
    author: str = ""
    at: datetime | None = None
    message: str = ""

    def as_json(self) -> dict[str, str | None]:
        at = localtime(self.at).isoformat() if self.at else None
        return {"sha": self.sha, "subject": self.subject, "author": self.author, "at": at}


@dataclass(frozen=True)
class File:
    path: str  # from the root of the repository
    blob: str  # git's id of the content
    size: int
    is_link: bool = False  # a symbolic link, whose content is where it leads


def subject_of(message: str) -> str:
    return message.strip().partition("\n")[0].strip()[:200]


def checked_path(folder: str, inside: str) -> str:
    """Refuses names that git itself never writes, and that on disk lead out of the folder."""
    path = f"{folder}/{inside}" if folder else inside
    if {"", ".", "..", ".git"} & set(path.lower().split("/")):
        raise Invalid(f"仓库里有不合法的路径：{path}")
    return path


def default_branch(repository: Path) -> str:
    with _open(repository) as repo:
        return _text(_default_ref(repo)).removeprefix("refs/heads/")


def tip(repository: Path) -> Commit:
    return history(repository, 1)[0]


def history(repository: Path, limit: int) -> list[Commit]:
    """The default branch's latest commits, its tip first."""
    with _open(repository) as repo:
        walker = repo.get_walker([repo.refs[_default_ref(repo)]], max_entries=limit)
        return [_described(entry.commit) for entry in walker]


def last_commit(repository: Path, folder: str) -> Commit:
    """The commit that made the folder what it is at the tip; the tip itself, if it has none."""
    with _open(repository) as repo:
        commit = head = _stored(repo, _text(repo.refs[_default_ref(repo)]))
        tree = _tree_at(repo, _text(head.id), folder)
        known_tip, known = _last_commits.get((repository, folder), (None, None))
        while tree and commit.id != known_tip:
            if not (alike := _parents_alike(repo, commit, folder)):
                break
            commit = alike[0]
        found = known if known and commit.id == known_tip else _described(commit)
        _last_commits[repository, folder] = head.id, found
        return found


def commits_in(repository: Path, folder: str, commit: str, since: str, limit: int) -> list[Commit]:
    """Those that changed the folder, the newest first, leaving out what `since` holds."""
    with _open(repository) as repo:
        old: list[Any] = [since.encode()] if since and since.encode() in repo else []
        walked = (
            entry.commit for entry in repo.get_walker([_stored(repo, commit).id], exclude=old)
        )
        own = (
            each
            for each in walked
            if not _parents_alike(repo, each, folder)
            and (each.parents or _tree_at(repo, _text(each.id), folder))
        )
        return [_described(each) for each in islice(own, limit)]


def is_same(repository: Path, folder: str, one: str, other: str) -> bool:
    """Whether two commits hold the same folder. A commit that is gone is like no other."""
    with _open(repository) as repo:
        if not (one.encode() in repo and other.encode() in repo):
            return False
        return bool(_tree_at(repo, one, folder) == _tree_at(repo, other, folder))


def files(repository: Path, commit: str, folder: str = "") -> list[File]:
    """Every file under `folder`, or none if there is no such folder. Submodules are left out."""
    from dulwich.object_store import iter_tree_contents
    from dulwich.objects import S_ISGITLINK

    with _open(repository) as repo:
        tree = _tree_at(repo, commit, folder)
        if tree is None:
            return []
        return [
            File(
                path=checked_path(folder, _text(path)),
                blob=_text(blob),
                size=len(_content(repo, _text(blob))),
                is_link=stat.S_ISLNK(mode),
            )
            for path, mode, blob in iter_tree_contents(repo.object_store, tree)
            if not S_ISGITLINK(mode)
        ]


def has_folder(repository: Path, commit: str, folder: str) -> bool:
    """Quick enough for a reply, unlike `files`, which reads each file to learn its size."""
    with _open(repository) as repo:
        return _tree_at(repo, commit, folder) is not None


def read(repository: Path, wanted: Iterable[File]) -> Iterator[tuple[File, bytes]]:
    with _open(repository) as repo:
        for file in wanted:
            yield file, _content(repo, file.blob)


def commit_everything(repository: Path, message: str, author: str) -> str:
    """Commits a work tree as it stands, making it a repository first if it is not one yet."""
    from dulwich import porcelain
    from dulwich.repo import Repo

    if not (repository / ".git").exists():
        Repo.init(repository, default_branch=b"main").close()
    porcelain.add(repository)
    identity = f"{author} <>".encode()
    return _text(
        porcelain.commit(repository, message, author=identity, committer=identity, sign=False)
    )


def _open(repository: Path) -> "Repo":
    from dulwich.errors import NotGitRepository
    from dulwich.repo import Repo

    try:
        return Repo(repository)
    except NotGitRepository:
        if settings.SITE_REMOTE:
            raise NotFound(
                "还没有拉取到站点仓库。先部署一次预览，拉不下来的话我会说原因。"
            ) from None
        raise NotFound(
            "还没有站点仓库。请管理者把 GUANGHU_SITE_REPOSITORY 设成 git 仓库的地址或文件夹。"
        ) from None


def _default_ref(repo: "Repo") -> Any:
    """In a work tree HEAD is whatever someone is working on, so it is the last resort there."""
    pointers: dict[Any, Any] = repo.refs.get_symrefs()
    head = pointers.get(b"HEAD", b"")
    upstream = pointers.get(b"refs/remotes/origin/HEAD", b"").replace(b"remotes/origin", b"heads")
    usual: list[Any] = [b"refs/heads/main", b"refs/heads/master"]
    for ref in [head, *usual] if repo.bare else [upstream, *usual, head]:
        if ref and ref in repo.refs:
            return ref
    raise NotFound("站点仓库的默认分支上还没有提交。")


def _tree_at(repo: "Repo", commit: str, folder: str) -> Any:
    """The id of the folder's tree, or None."""
    from dulwich.errors import NotTreeError
    from dulwich.object_store import tree_lookup_path
    from dulwich.objects import SubmoduleEncountered

    root = _stored(repo, commit).tree
    try:
        mode, tree = tree_lookup_path(repo.__getitem__, root, folder.encode())
    except (KeyError, NotTreeError, SubmoduleEncountered):
        return None
    return tree if stat.S_ISDIR(mode) else None


def _parents_alike(repo: "Repo", commit: Any, folder: str) -> list[Any]:
    """Its parents that hold the same folder. A shallow clone may lack them."""
    tree = _tree_at(repo, _text(commit.id), folder)
    there = (parent for parent in commit.parents if parent in repo)
    return [repo[parent] for parent in there if _tree_at(repo, _text(parent), folder) == tree]


def _described(commit: Any) -> Commit:
    message = decode(commit.message).text
    return Commit(
        sha=_text(commit.id),
        subject=subject_of(message),
        author=_text(commit.author).partition("<")[0].strip(),
        at=datetime.fromtimestamp(commit.commit_time, UTC),
        message=message,
    )


def _stored(repo: "Repo", sha: str) -> Any:
    try:
        return repo[sha.encode()]
    except KeyError:
        raise NotFound(f"站点仓库里找不到 {sha[:7]}，它的历史可能被改写过。") from None


def _content(repo: "Repo", blob: str) -> bytes:
    return bytes(_stored(repo, blob).data)


def _text(raw: bytes) -> str:
    return raw.decode(errors="backslashreplace")
