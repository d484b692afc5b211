"""Keeping a bare copy of a remote repository's default branch, for `integrations.git` to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from accounts.errors import Denied, NotFound, Unavailable
from integrations.child import in_child

PATIENCE = 15  # seconds of silence
LONGEST_FETCH = 600
MOST_PACKS = 50  # each fetch adds one, and every read looks through them all


class Unreachable(Unavailable):
    pass


def shown(url: str) -> str:
    """The address without the credentials that it may hold."""
    scheme, is_url, rest = url.partition("://")
    return f"{scheme}://{rest.rpartition('@')[2].partition('?')[0]}" if is_url else url


def fetch(url: str, mirror: Path) -> None:
    """Brings the mirror up to date. When nothing is new, that is one small request."""
    from dulwich.repo import Repo

    with _connected(url) as (client, path):
        branch, tip = _default_branch(client.get_refs(path))
    with FileLock(f"{mirror}.lock"):
        if not (mirror / "HEAD").exists():
            mirror.mkdir(mode=0o700, exist_ok=True)
            Repo.init_bare(mirror).close()
        with Repo(mirror) as repo:
            if repo.refs.follow(b"HEAD") == ([b"HEAD", branch], tip):  # type: ignore[arg-type]
                return
        in_child(_download, url, mirror, what="拉取站点仓库", seconds=LONGEST_FETCH, mib=1024)


def _download(url: str, mirror: Path) -> None:
    from dulwich.repo import Repo

    def wanted(refs: Any, depth: int | None = None) -> list[Any]:
        return [tip for tip in _tips(refs)[:1] if tip not in repo.object_store]

    with Repo(mirror) as repo, _connected(url) as (client, path):
        branch, tip = _default_branch(client.fetch(path, repo, determine_wants=wanted))
        repo.refs[branch] = tip
        repo.refs.set_symbolic_ref(b"HEAD", branch)  # type: ignore[arg-type]
        if repo.object_store.count_pack_files() > MOST_PACKS:
            repo.object_store.repack()


def _tips(refs: Any) -> list[Any]:
    """A new bare repository's HEAD may name a branch that nobody pushes to."""
    return [
        refs[ref] for ref in (b"HEAD", b"refs/heads/main", b"refs/heads/master") if refs.get(ref)
    ]


def _default_branch(advertised: Any) -> tuple[Any, Any]:
    if not (tips := _tips(advertised.refs)):
        raise NotFound("站点仓库的默认分支上还没有提交。")
    named = advertised.symrefs.get(b"HEAD")
    return named if advertised.refs.get(named) else b"refs/heads/main", tips[0]


@contextmanager
def _connected(url: str) -> Iterator[tuple[Any, Any]]:
    """A failure is named in our own words only: the library's may quote the credentials."""
    from dulwich.client import HTTPUnauthorized, get_transport_and_path
    from dulwich.errors import GitProtocolError, NotGitRepository
    from urllib3.exceptions import HTTPError

    where = f"站点仓库 {shown(url)}"
    refused = Denied(f"{where} 不认这个账号或密钥。请管理者检查 GUANGHU_SITE_REPOSITORY 里的凭据。")
    ssh = f"ssh -o BatchMode=yes -o ConnectTimeout={PATIENCE} -o ServerAliveInterval=5"
    try:
        yield get_transport_and_path(url, ssh_command=ssh, timeout=PATIENCE, quiet=True)
    except HTTPUnauthorized:
        raise refused from None
    except NotGitRepository:
        raise NotFound(f"没有找到{where}：地址写错了，或者这个账号看不到它。") from None
    except (GitProtocolError, HTTPError, OSError) as error:
        if any(sign in str(error) for sign in ("http resp 403", "Permission denied")):
            raise refused from None
        raise Unreachable(f"连不上{where}，请检查地址和网络。") from None
