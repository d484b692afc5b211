"""Branches, commits, pull requests and files on GitHub."""

import base64
import hashlib
import tarfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from django.conf import settings

from accounts.errors import Conflict, Invalid, NotFound, TooLarge, Unavailable
from integrations.git import Commit, File, checked_path, subject_of
from integrations.github.client import Protected, repository

if TYPE_CHECKING:
    from github.Commit import Commit as GitHubCommit
    from github.Repository import Repository

READING, WRITING = "Contents: Read", "Contents: Read and write"
# Past this many files, one archive is kinder to the rate limit than a request for each.
ARCHIVE_FROM = 25


@dataclass(frozen=True)
class PullRequest:
    number: int
    title: str
    author: str
    is_draft: bool
    url: str


def default_branch() -> str:
    with repository("Metadata: Read") as repo:
        return repo.default_branch


def is_private() -> bool:
    with repository("Metadata: Read") as repo:
        return repo.private


def home_page() -> tuple[str, str]:
    """The repository's address for people, and its default branch."""
    with repository("Metadata: Read") as repo:
        return repo.html_url, repo.default_branch


def history(limit: int) -> list[Commit]:
    """The default branch's latest commits, its tip first."""
    # GitHub answers 409 for a repository that has none yet.
    with suppress(Conflict), repository(READING) as repo:
        return [_described(entry) for entry in islice(repo.get_commits(), limit)]
    return []


def commits_in(folder: str, commit: str, since: str, limit: int) -> list[Commit]:
    """Those that changed the folder, the newest first, leaving out what `since` holds."""

    def leading_to(sha: str) -> list[Commit]:
        with repository(READING) as repo:
            return list(map(_described, islice(repo.get_commits(sha, folder), limit)))

    live = set()
    with suppress(NotFound):  # the history was rewritten
        live = {each.sha for each in leading_to(since)} if since else set()
    return [each for each in leading_to(commit) if each.sha not in live]


def _described(entry: "GitHubCommit") -> Commit:
    return Commit(
        sha=entry.sha,
        subject=subject_of(entry.commit.message),
        author=entry.commit.author.name if entry.commit.author else "",
        at=entry.commit.committer.date if entry.commit.committer else None,
        message=entry.commit.message,
    )


def open_pull_requests(limit: int) -> list[PullRequest]:
    with repository("Pull requests: Read") as repo:
        pulls = repo.get_pulls(state="open", sort="updated", direction="desc")
        return [
            PullRequest(
                pull.number,
                pull.title,
                pull.user.login if pull.user else "",
                pull.draft,
                pull.html_url,
            )
            for pull in islice(pulls, limit)
        ]


def files(commit: str, folder: str = "") -> list[File]:
    """Every file under `folder`, or none if there is no such folder. Submodules are left out."""
    with repository(READING) as repo:
        sha = commit
        for name in folder.split("/") if folder else ():
            inside = {entry.path: entry for entry in repo.get_git_tree(sha).tree}
            if name not in inside or inside[name].type != "tree":
                return []
            sha = inside[name].sha
        listing = repo.get_git_tree(sha, recursive=True)
        if listing.truncated:
            raise TooLarge(f"{folder or '仓库'} 里的文件太多，GitHub 列不全（上限 10 万个）。")
        return [
            File(checked_path(folder, entry.path), entry.sha, entry.size, entry.mode == "120000")
            for entry in listing.tree
            if entry.type == "blob"
        ]


def read(commit: str, wanted: Iterable[File]) -> Iterator[tuple[File, bytes]]:
    waiting = {file.path: file for file in wanted}
    with repository(READING) as repo:
        if len(waiting) >= ARCHIVE_FROM:
            yield from _take_from_archive(repo.get_archive_link("tarball", commit), waiting)
        for file in waiting.values():
            yield file, base64.b64decode(repo.get_git_blob(file.blob).content)


def _take_from_archive(link: str, wanted: dict[str, File]) -> Iterator[tuple[File, bytes]]:
    """Leaves in `wanted` the files that .gitattributes has dropped from it or rewritten."""
    import requests
    import urllib3

    try:
        with requests.get(link, stream=True, timeout=settings.GITHUB_TIMEOUT) as answer:
            answer.raise_for_status()
            with tarfile.open(fileobj=answer.raw, mode="r|gz") as archive:
                for member in archive:
                    file = wanted.get(member.name.partition("/")[2])
                    if not (file and member.isfile() and member.size == file.size):
                        continue
                    stream = archive.extractfile(member)
                    if stream and blob_id(content := stream.read()) == file.blob:
                        yield wanted.pop(file.path), content
                        if not wanted:
                            return
    except (tarfile.TarError, urllib3.exceptions.HTTPError):
        raise Unavailable("从 GitHub 下载代码时中断了。") from None


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def preview_branch() -> str:
    """The name of the preview branch, which is first made from the default one if need be."""
    name: str = settings.GITHUB_PREVIEW_BRANCH
    default = default_branch()
    if name == default:
        raise Invalid(f"预览分支不能是默认分支 {default}，请改 GUANGHU_GITHUB_PREVIEW_BRANCH。")
    if not branch_tip(name):
        try:
            create_branch(name, branch_tip(default))
        except Invalid:
            if not branch_tip(name):  # unless someone else has just made it
                raise
    return name


def branch_tip(name: str) -> str:
    """The commit that a branch is at, or "" if there is no such branch."""
    with suppress(NotFound), repository(READING) as repo:
        return repo.get_git_ref(f"heads/{name}").object.sha
    return ""


def create_branch(name: str, commit: str) -> None:
    with repository(WRITING) as repo:
        repo.complete().create_git_ref(f"refs/heads/{name}", commit)


def text_of(path: str, ref: str) -> str | None:
    with suppress(NotFound), repository(READING) as repo:
        found = repo.get_contents(path, ref=ref)
        if not isinstance(found, list):
            return base64.b64decode(found.content).decode(errors="replace")
    return None


def add_file(path: str, text: str, message: str, branch: str) -> str:
    """Commits a new file and gives its address. Safe to repeat, and never overwrites.

    A `Conflict` usually means that someone else committed at the same moment.
    """
    try:
        with repository(WRITING) as repo:
            return _existing(repo, path, text, branch) or str(
                repo.complete().create_file(path, message, text, branch)["content"].html_url
            )
    except Protected as demand:
        raise Invalid(f"{branch} 分支受保护，请允许这个令牌直接提交。（{demand}）") from None


def _existing(repo: "Repository", path: str, text: str, branch: str) -> str:
    from github import UnknownObjectException

    try:
        found = repo.get_contents(path, ref=branch)
    except UnknownObjectException:
        return ""
    if isinstance(found, list) or found.sha != blob_id(text.encode()):
        raise Invalid(f"仓库里已经有内容不同的 {path}，没有覆盖它。")
    return found.html_url
