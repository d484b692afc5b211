"""What a new installation still needs. It is read from the facts, so nothing is ticked by hand."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.conf import settings

from accounts.errors import Refusal
from accounts.models import Developer, Module
from approvals import fetching
from approvals.approvers import require_approvers
from approvals.backends import PRACTICE_MODULE
from approvals.models import Approver
from integrations import git, mirror


@dataclass(frozen=True)
class Step:
    title: str
    is_done: bool
    text: str
    button: str = ""
    page: str = ""  # the name of the button's URL


@dataclass(frozen=True)
class Service:
    name: str
    purpose: str
    is_set: bool
    variables: str


@dataclass(frozen=True)
class Checklist:
    steps: list[Step]
    services: list[Service]  # each is optional

    @property
    def left(self) -> int:
        return sum(not step.is_done for step in self.steps)


def read() -> Checklist:
    return Checklist([_people(), _modules(), _approvers(), _repository()], _services())


def _people() -> Step:
    count = Developer.objects.people().count()
    text = "每人一个一次性链接。新人登录后，铸渊会带着走完五轮入门。"
    text = f"团队现在有 {count} 位成员。" if count > 1 else text
    if not settings.CHOSEN_URL:
        text += f"链接会指向 {settings.PUBLIC_URL}；别人打不开的话，请设置 GUANGHU_PUBLIC_URL。"
    return Step("成员", count > 1, text, "邀请成员", "admin:accounts_developer_add")


def _modules() -> Step:
    count = Module.objects.exclude(name=PRACTICE_MODULE).count()
    text = "一个模块就是站点仓库里的一个文件夹，由它的负责人部署。"
    text = f"已经有 {count} 个模块。" if count else text
    return Step("模块", count > 0, text, "添加模块", "admin:accounts_module_add")


def _approvers() -> Step:
    named = Approver.objects.filter(developer__is_active=True).select_related("developer")
    text = "，".join(f"{each.channel}由{each.developer.name}授权" for each in named)
    text = f"{text or '上线正式站之前，要有申请人之外的人点头'}。"
    gaps = "".join(_unanswerable())
    is_done = bool(named) and not gaps
    return Step("授权人", is_done, text + gaps, "指定授权人", "admin:approvals_approver_add")


def _unanswerable() -> Iterator[str]:
    """Whose request to go live would find nobody to ask, by the rule that releases use."""
    modules = Module.objects.exclude(name=PRACTICE_MODULE)
    managers = list(Developer.objects.managers())
    if len(managers) > 1:  # one stands in for whoever is missing
        return
    for module in {each.channel: each for each in modules}.values():
        for manager in managers:
            try:
                require_approvers(module, manager)
            except Refusal:
                yield f"{manager.name}要上线{module.channel}的模块时没人可问，还差一位授权人。"


def _repository() -> Step:
    title = "服务：站点仓库"
    if settings.DEPLOY_BACKEND == "github":
        return Step(title, True, f"用 GitHub Actions 部署 {settings.GITHUB_REPOSITORY}。")
    if settings.SITE_REMOTE:
        trouble = fetching.trouble()
        text = trouble or f"从 {mirror.shown(settings.SITE_REMOTE)} 部署，推送之后说一声就行。"
        return Step(title, not trouble, text)
    try:
        git.tip(settings.SITE_REPOSITORY)
    except Refusal:
        text = (
            f"还没有可以部署的站点仓库。把团队的 git 仓库克隆到 {settings.SITE_REPOSITORY} 就行；"
            "仓库在别处的话，在 .env 里把 GUANGHU_SITE_REPOSITORY 设成它的地址，再重启光湖。"
            "在这之前，新人会用练习模块完成入门。"
        )
        return Step(title, False, text)
    text = f"从 {settings.SITE_REPOSITORY} 部署，新的提交要推送或拉取到这里。"
    return Step(title, True, text)


def _services() -> list[Service]:
    optional = [
        ("Notion", "把工单和日志同步过去", ["NOTION_TOKEN"]),
        ("GitHub", "看 PR 和 CI，提交广播", ["GITHUB_TOKEN", "GITHUB_REPOSITORY"]),
        ("大模型", "听懂更多说法", ["LLM_BASE_URL", "LLM_MODEL"]),
        ("邮件", "把通知发到邮箱", ["EMAIL_HOST"]),
    ]
    return [
        Service(
            name,
            purpose,
            is_set=all(getattr(settings, each, "") for each in needed),
            variables="、".join(f"GUANGHU_{each}" for each in needed),
        )
        for name, purpose, needed in optional
    ]
