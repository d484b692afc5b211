"""Who must approve a release, and whether they have."""

from collections.abc import Iterable
from datetime import timedelta

from accounts import access
from accounts.errors import Conflict
from accounts.models import Developer, Module
from approvals.backends import backend_name_for
from approvals.models import Approval, Release

PATIENCE = timedelta(hours=72)  # silence is a no


def approvals_for(module: Module, requester: Developer) -> list[Approval]:
    """Unsaved, one for each person who would be asked."""
    people = Developer.objects.people()
    named = list(people.filter(approves__channel=module.channel))
    readerships = (Module.Channel.MALE, Module.Channel.FEMALE)
    if not named and module.channel not in readerships:
        named = list(people.filter(approves__channel__in=readerships).distinct())
    approvals = [Approval(approver=person) for person in named]
    if all(person == requester for person in named):
        managers = Developer.objects.managers().exclude(pk=requester.pk)
        approvals += [Approval(approver=manager, stands_in=True) for manager in managers]
    return approvals


def require_approvers(module: Module, requester: Developer) -> list[Approval]:
    approvals = approvals_for(module, requester)
    if all(approval.approver == requester for approval in approvals):
        raise Conflict(
            f"上线要有申请人之外的人授权，可是 {module.name}（{module.channel}）现在没有人可以问。"
            "请管理者到「管理后台 → 授权人」里指定一位，再来申请。"
        )
    return approvals


def outstanding(approvals: Iterable[Approval]) -> list[Approval]:
    """Those whose answer is still wanted. One manager answers for all who stand in."""
    approvals = list(approvals)
    stood_in = any(each.stands_in and each.decision for each in approvals)
    return [each for each in approvals if not each.decision and not (each.stands_in and stood_in)]


def names_of(approvals: Iterable[Approval]) -> str:
    """Such as 肥猫、桔子 or 肥猫、冰朔或燕樊."""
    approvals = list(approvals)
    named = [each.approver.name for each in approvals if not each.stands_in]
    managers = "或".join(each.approver.name for each in approvals if each.stands_in)
    return "、".join(filter(None, [*named, managers]))


def what_changed(release: Release) -> str:
    """Why a request no longer stands as it was made, or "" if it does."""
    module, requester = release.module, release.requester
    if (module.name, backend_name_for(module)) != (release.folder, release.backend):
        return "模块的名字或部署方式变了"
    if module.output != release.output:
        return "模块的输出文件夹变了"
    if module.channel != release.channel:
        return f"模块的频道从{release.channel}改成了{module.channel}"
    if not (access.has(requester, "deploy:production") and access.owns(requester, module)):
        return f"{requester.name}已经不能上线这个模块"
    if _seats(release.approvals.all()) != _seats(approvals_for(module, requester)):
        return "授权人变了"
    return ""


def _seats(approvals: Iterable[Approval]) -> set[tuple[int, bool]]:
    return {(each.approver_id, each.stands_in) for each in approvals}
