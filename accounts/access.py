"""Who may do what, and where. Every door asks these functions."""

from django.db.models import QuerySet

from accounts.errors import Denied
from accounts.models import Developer, Level, Module
from audit.models import Entry

LEVEL_OF = {
    permission: level
    for level, permissions in {
        Level.OBSERVER: "dev:read_self ticket:read syslog:read agent:read repo:read",
        Level.LEARNER: "ticket:create syslog:submit deploy:preview file:write",
        Level.EXECUTOR: "dev:update_self ticket:update deploy:production maintenance:log "
        "member:reach ticket:import",
        Level.MANAGER: "dev:read_all dev:update_all ticket:delete agent:update broadcast:create "
        "permission:manage",
    }.items()
    for permission in permissions.split()
}


def has(developer: Developer, permission: str) -> bool:
    return developer.is_active and developer.level >= LEVEL_OF[permission]


def require_active(developer: Developer) -> None:
    if not developer.is_active:
        raise Denied("这个账号已经停用了。")


def require(developer: Developer, permission: str, what: str = "这件事") -> None:
    if has(developer, permission):
        return
    require_active(developer)
    if developer.is_agent:
        raise Denied("Agent 只能查看，这件事要请团队成员来做。")
    needed = LEVEL_OF[permission]
    if developer.is_newcomer and needed == Level.LEARNER:
        raise Denied(f"{what}先不急：走完五轮入门，你就是 Level 1 学习者，可以随时做了。")
    raise Denied(
        f"权限不够：{what}需要 Level {needed.value} {needed.label}，"
        f"你现在是 Level {developer.level} {developer.get_level_display()}。"
        "需要的话，请管理者帮你升级。"
    )


def require_write(
    developer: Developer,
    permission: str,
    *,
    operation: str = "",
    what: str = "这件事",
    has_sandbox_form: bool = True,
) -> None:
    """The permission, and an environment in which this person may write.

    A newcomer needs no permission for the one operation that their round asks for.
    """
    asked_for = developer.is_active and developer.is_newcomer and developer.round == operation
    if not asked_for:
        require(developer, permission, what)
    if developer.in_sandbox and not has_sandbox_form:
        raise Denied(f"{what}在沙箱里做不了。先说「切到正式环境」，再来一次就好。")
    if not developer.in_sandbox and developer.level < Level.EXECUTOR:
        raise Denied("你在正式环境只能查看。说「回沙箱」，就可以放心练习了。")


def require_reach(developer: Developer, what: str) -> None:
    """For a reminder, a nudge, a mention or a shared file that goes to another person."""
    require_write(developer, "member:reach", what=what, has_sandbox_form=False)


def owns(developer: Developer, module: Module) -> bool:
    return developer.is_manager or module.owners.filter(pk=developer.pk).exists()


def require_owner(developer: Developer, module: Module) -> None:
    if not owns(developer, module):
        owners = "、".join(owner.name for owner in module.owners.all()) or "管理者"
        raise Denied(f"{module.name} 不是你负责的模块，可以请{owners}来操作。")


def audit_visible_to(developer: Developer) -> QuerySet[Entry]:
    if has(developer, "permission:manage"):
        return Entry.objects.all()
    return Entry.objects.filter(actor=developer.number)
