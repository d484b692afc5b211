"""Letting others in for a while: a signed link for people, a capability for an agent."""

import re
import time
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from accounts import access as levels
from accounts import people, tokens
from accounts.actor import Actor
from accounts.errors import Denied
from accounts.models import Developer
from accounts.names import quoted
from audit.models import Door, Environment
from audit.trail import image, record
from audit.transactions import exclusive
from mindspace import access, packages
from mindspace.links import Share
from mindspace.models import Asset, Capability, Package, Tool

LINK_SECONDS, LONGEST_LINK = 24 * 3600, 7 * 24 * 3600
CAPABILITY_SECONDS, LONGEST_CAPABILITY = 3600, 8 * 3600
UNLESS_CHOSEN = (Tool.READ, Tool.WRITE, Tool.EDIT)

AGENT_TOKEN = re.compile(rf"{tokens.PREFIX}(run_[0-9a-f]{{24}})_[0-9a-f]{{64}}")


def share(by: Actor, asset: Asset, seconds: int) -> Share:
    """Of the present version. Like a publication, it stays within the team from the sandbox."""
    with access.writing(by):
        shared = Share(asset.pk, asset.current.number, int(time.time()) + seconds, by.in_sandbox)
        record(by, "share_file", f"生成了{quoted(asset)}的临时链接", row=asset, after=vars(shared))
        return shared


def allowed_tools(package: Package, granted: Collection[str]) -> list[str]:
    """Those that the owner's present level and the installation's policy both allow."""
    tools = [tool for tool in settings.AGENT_TOOLS if tool in granted]
    try:
        levels.require_write(package.owner, "file:write")
    except Denied:
        return [tool for tool in tools if tool == Tool.READ]
    return tools


@exclusive()
def issue_capability(
    by: Actor, package: Package, granted: Collection[str], seconds: int
) -> Capability:
    access.require_tool(by, None)
    access.require_allowance(by)
    access.require_active(package)
    tools = allowed_tools(package, granted)
    if not tools:
        raise Denied("所选的工具都不能交给 Agent：你的等级或者系统设置不允许。")
    now = timezone.now()
    package.capabilities.filter(expires_at__lte=now).delete()
    capability = package.capabilities.create(
        tools=tools, environment=by.environment, expires_at=now + timedelta(seconds=seconds)
    )
    packages.touch(Package.objects.filter(pk=package.pk))
    after = image(capability, ["package_id", "tools", "expires_at"])
    summary = f"授权 Agent 使用文件包{quoted(package)}"
    record(by, "issue_capability", summary, row=capability, after=after)
    return capability


@exclusive()
def revoke_capability(by: Actor, run_id: str) -> None:
    access.require_tool(by, None)
    capability = access.one(unexpired(package__owner=by.developer), "授权", pk=run_id)
    record(by, "revoke_capability", "收回了给 Agent 的授权", row=capability)
    packages.touch(Package.objects.filter(pk=capability.package_id))
    capability.delete()


@receiver(people.locked_out)
def _revoke_all(developer: Developer, **signal: Any) -> None:
    Capability.objects.filter(package__owner=developer).delete()


def unexpired(**lookup: Any) -> QuerySet[Capability]:
    return Capability.objects.filter(expires_at__gt=timezone.now(), **lookup).order_by("expires_at")


def token_of(run_id: str) -> str:
    """Worked out from the secret key, so that the database holds nothing that opens anything."""
    proof = salted_hmac("mindspace.capability", run_id, algorithm="sha256").hexdigest()
    return f"{tokens.PREFIX}{run_id}_{proof}"


def run_with(token: str, door: Door) -> access.AgentRun | None:
    found = AGENT_TOKEN.fullmatch(token)
    if not found or not constant_time_compare(token, token_of(found[1])):
        return None
    live = unexpired(pk=found[1], package__owner__is_active=True)
    capability = live.select_related("package__owner").first()
    if capability is None:
        return None
    owner = capability.package.owner
    return access.AgentRun(
        developer=owner,
        number=owner.number,
        name=owner.name,
        door=door,
        # What was granted in the sandbox stays there, wherever its owner goes.
        environment=Environment.PREVIEW if owner.in_sandbox else capability.environment,
        capability=capability,
    )
