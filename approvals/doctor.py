import secrets
import socket
from collections.abc import Iterator

from django.conf import settings

from accounts.errors import NotFound
from accounts.models import Module
from approvals.backends import PRACTICE_MODULE
from approvals.models import Approver
from approvals.sites import origins, upkeep
from integrations import git, mirror
from integrations.checkup import Finding, check, fault, fine, off


@check("发布")
def releases() -> Iterator[Finding]:
    if names := {
        each.developer.name for each in Approver.objects.filter(developer__is_active=True)
    }:
        yield fine(f"授权人：{'、'.join(sorted(names))}。")
    else:
        yield off("还没有授权人，上线只能请另一位管理者授权。可以在「管理后台 → 授权人」里指定。")
    if settings.DEPLOY_BACKEND == "builtin":
        yield _site_repository()
        yield _site_names()
        if lost := upkeep.lost():
            yield fault(
                f"存储里少了这些站点的文件：{'、'.join(lost)}。请从备份里找回 sites/ 下的内容。"
            )


def _site_names() -> Finding:
    if not origins.domain():
        return off(
            "站点没有自己的域名，只能隔离运行：以 / 开头的地址、浏览器存储和 Worker 都用不了，"
            "天眼会拦下。设置 GUANGHU_SITES_DOMAIN 就好了。"
        )
    if settings.SITES_DOMAIN:
        name = f"{secrets.token_hex(4)}.{settings.SITES_DOMAIN}"
        try:
            socket.getaddrinfo(name, None)
        except OSError:
            return fault(f"查不到 {name}。请给 *.{settings.SITES_DOMAIN} 加一条泛解析，指向光湖。")
    return fine(f"每个站点有自己的域名：{origins.origin('*')}。")


def _site_repository() -> Finding:
    repository = settings.SITE_REPOSITORY
    if settings.SITE_REMOTE:
        mirror.fetch(settings.SITE_REMOTE, repository)
    try:
        tip = git.tip(repository)
    except NotFound as missing:
        was_chosen = repository != settings.DATA_DIR / "site"
        return fault(f"{repository}：{missing}") if was_chosen else off(str(missing))
    modules = Module.objects.exclude(name=PRACTICE_MODULE).values_list("name", flat=True)
    if absent := [name for name in modules if not git.has_folder(repository, tip.sha, name)]:
        return off(f"站点仓库里还没有这些模块的文件夹，它们暂时不能部署：{'、'.join(absent)}。")
    where = mirror.shown(settings.SITE_REMOTE) or repository
    return fine(f"站点仓库在 {where}，最新的提交是 {tip.sha[:7]}。")
