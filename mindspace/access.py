"""Who may see and change what. Someone else's looks the same as a missing one."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from django.conf import settings
from django.db.models import Model, QuerySet

from accounts import access, rates
from accounts.actor import Actor
from accounts.errors import Conflict, Denied, NotFound
from accounts.guard import guarded_write
from audit.models import Environment
from audit.origin import Origin
from audit.transactions import exclusive
from mindspace.models import Artifact, Asset, Capability, Package, Page, Publication, Tool

M = TypeVar("M", bound=Model)

# What the audit calls MindSpace's writes. They have a rate limit of their own.
WRITES = (
    *("ensure_package", "archive_package", "delete_package", "add_artifact"),
    *("save_file", "delete_file", "share_file", "publish_page", "withdraw_page"),
    *("issue_capability", "revoke_capability"),
)


@dataclass(kw_only=True)
class AgentRun(Actor):
    """An outside agent, acting for a developer within one capability."""

    capability: Capability


def run_of(by: Origin) -> str:
    return by.capability.pk if isinstance(by, AgentRun) else ""


def require_tool(by: Origin, tool: Tool | None) -> None:
    """With no tool, only the person may."""
    if not isinstance(by, AgentRun):
        return
    if tool is None:
        raise Denied("Agent 的令牌做不了这件事，需要本人来操作。")
    if tool not in by.capability.tools or tool not in settings.AGENT_TOOLS:
        raise Denied(f"这个令牌没有获准使用 {tool}。")


def require_allowance(by: Origin) -> None:
    limit = settings.FILE_WRITES_PER_MINUTE
    writes = rates.uncounted_writes(by.number, WRITES)
    rates.require_fewer(writes, limit, f"文件操作太快啦，每分钟最多 {limit} 次。")


def require_write(by: Origin, tool: Tool | None = None) -> None:
    """Refuses early, before an upload is stored. `writing` asks again."""
    if isinstance(by, Actor):
        _admit(by, tool)
        require_allowance(by)


def writing(by: Origin, tool: Tool | None = None) -> AbstractContextManager[None]:
    """An origin that is no actor is the system, or a job whose sentence has passed the gate."""
    if not isinstance(by, Actor):
        return exclusive()
    admit = partial(_admit, by, tool)
    return guarded_write(by, None, admit=admit, allowance=lambda _: require_allowance(by))


def _admit(by: Actor, tool: Tool | None) -> None:
    if by.developer.in_sandbox:
        by.environment = Environment.PREVIEW
    require_tool(by, tool)
    access.require_write(by.developer, "file:write")


def require_reach(by: Origin, is_real: bool, what: str) -> None:
    if by.in_sandbox and is_real:
        raise Denied(f"{what}属于正式环境，在沙箱里不能改动。先说「切到正式环境」，再来一次就好。")


def require_active(package: Package) -> None:
    status = Package.objects.values_list("status", flat=True).get(pk=package.pk)
    if status == Package.Status.ARCHIVED:
        raise Conflict("这个对话的文件已经归档了。到「我的空间」恢复以后才能改动。")
    if status == Package.Status.DELETED:
        raise Conflict("这个文件包已经删除了。")


def packages_of(by: Actor) -> QuerySet[Package]:
    packages = Package.objects.filter(owner=by.developer).select_related("owner", "conversation")
    return packages.filter(pk=by.capability.package_id) if isinstance(by, AgentRun) else packages


def assets_of(by: Actor) -> QuerySet[Asset]:
    assets = in_full(Asset.objects.filter(owner=by.developer))
    return within(by.capability.package, assets) if isinstance(by, AgentRun) else assets


def in_full(assets: QuerySet[Asset]) -> QuerySet[Asset]:
    return assets.select_related("owner", "current", "page__publication__version")


def within(package: Package, assets: QuerySet[Asset]) -> QuerySet[Asset]:
    return assets.filter(pk__in=Artifact.objects.filter(package=package).values("asset"))


def one(rows: QuerySet[M], what: str, **lookup: Any) -> M:
    row = None if "\0" in "".join(map(str, lookup.values())) else rows.filter(**lookup).first()
    if row is None:
        raise NotFound(f"没有找到这个{what}。")
    return row


def package_of(by: Actor, package_id: str) -> Package:
    return one(packages_of(by), "文件包", pk=package_id)


def asset_of(by: Actor, asset_id: str) -> Asset:
    return one(assets_of(by), "文件", pk=asset_id)


def page_of(by: Actor, page_id: str) -> Page:
    return one(assets_of(by), "页面", page=page_id).page


def publication_of(by: Actor, publication_id: str) -> Publication:
    return one(assets_of(by), "发布", page__publication=publication_id).page.publication
