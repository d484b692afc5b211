"""Members, modules and approvers, through the functions and forms that the admin uses."""

from typing import Annotated, Any

from django.forms import ModelForm, modelform_factory
from django.urls import reverse
from pydantic import Field

from accounts import people
from accounts.errors import Conflict, Invalid, NotFound
from accounts.models import Developer, Module
from accounts.names import Misnamed, find_module, name_key, quoted
from approvals import decisions, rules
from approvals.backends import PRACTICE_MODULE
from approvals.models import Release
from conversations.notices import tell
from intents.arguments import (
    Arguments,
    DeveloperName,
    MemberName,
    ModuleName,
    Name,
    Title,
    one_of,
)
from intents.listing import Paged, badge, counted, page_of, table
from intents.operations.developers import developer_data
from intents.registry import Call, Preview, Result, operation
from onboarding.admin.forms import ModuleForm
from onboarding.ownership import save_with_owners

Channel = Annotated[str, one_of(Module.Channel.values)]
Members = Annotated[list[MemberName], Field(max_length=50)]
FOR_MANAGERS = {"permission": "permission:manage", "writes": True, "sandbox_form": False}


class ModuleQuery(Paged):
    module: ModuleName | None = Field(None, title="模块")
    dev_id: DeveloperName | None = Field(None, title="负责人")


class Invitation(Arguments):
    name: Name = Field(title="名字", description="新成员叫什么？")


class ModuleChange(Arguments):
    module: Title = Field(title="模块", description="哪个模块？新模块请给一个英文名。")
    owners: Members | None = Field(None, title="负责人", description="取代现在的负责人")
    aliases: Annotated[list[Name], Field(max_length=20)] | None = Field(
        None, title="别名", description="加在现有的别名之后"
    )
    channel: Channel | None = Field(None, title="频道")
    output: Title | None = Field(None, title="输出文件夹")


class ApproverChange(Arguments):
    channel: Channel = Field(title="频道", description="哪个频道？男频、女频、系统还是跨频？")
    approvers: Members = Field(title="授权人", description="请谁来授权？")


def _names(members: Any) -> str:
    return "、".join(each.name for each in members)


def module_data(module: Module) -> dict[str, Any]:
    return {
        "name": module.name,
        "aliases": module.aliases,
        "channel": str(module.channel),
        "owners": [each.number for each in module.owners.all()],
    }


@operation("看模块", examples=["我们有哪些模块", "frontend 是谁负责的"])
def query_modules(by: Call, args: ModuleQuery) -> Result:
    """查看有哪些模块，各由谁负责。"""
    modules = Module.objects.prefetch_related("owners")
    if args.module:
        modules = modules.filter(pk=args.module.pk)
    else:
        modules = modules.exclude(name=PRACTICE_MODULE)
    if args.dev_id:
        modules = modules.filter(owners=args.dev_id)
    shown, data = page_of(modules, args.page, args.page_size, module_data)
    card = table(
        ["模块", "别名", "负责人", "频道"],
        ([m.name, "、".join(m.aliases), _names(m.owners.all()), badge(m.channel)] for m in shown),
    )
    if args.module:
        owners = _names(args.module.owners.all())
        reply = f"{args.module} {f'由{owners}负责' if owners else '还没有负责人'}。"
    elif args.dev_id:
        owned = f"负责 {_names(shown)}" if shown else "名下没有模块"
        manages = "管理者可以操作所有模块。" if args.dev_id.is_manager else ""
        reply = f"{args.dev_id.name}{owned}。{manages}"
    else:
        reply = counted(data, "个模块", none="还没有模块。")
    return Result(reply, data, card)


def _preview_invitation(by: Call, args: Invitation) -> Preview:
    for member in Developer.objects.filter(is_active=True):
        if name_key(member.name) == name_key(args.name):
            raise Conflict(f"已经有一位{member}了。是另一个人的话，请换个分得开的叫法。")
    facts = {"名字": args.name, "编号": people.next_number(), "等级": "Level 0 观察者，从沙箱开始"}
    return Preview(f"将添加新成员{args.name}（{facts['编号']}）。", facts)


@operation("邀请成员", **FOR_MANAGERS, confirm=_preview_invitation, examples=["加个新人 叫阿蓝"])
def invite_member(by: Call, args: Invitation) -> Result:
    """添加一位新成员。设置密码的链接在页面上只显示一次，不进对话。"""
    member = people.add_developer(by, people.next_number(), args.name)
    page = reverse("admin:accounts_developer_button", args=[member.pk, "reset_password"])
    reply = f"{member}加好了。点下面的按钮生成邀请链接，再发给{member.name}。它只显示一次。"
    card = {"kind": "link", "text": "生成邀请链接", "url": page}
    return Result(reply, developer_data(member) | {"invitePage": page}, card)


def _module_form(args: ModuleChange) -> tuple["ModelForm[Module]", dict[str, str], str]:
    """The admin's form, valid; how the module was before; and a like name, if it is new."""
    alike = ""
    try:
        module = find_module(args.module)
    except NotFound as missing:
        module = Module(name=args.module)
        alike = missing.nearest if isinstance(missing, Misnamed) else ""
    owners = list(module.owners.all()) if module.pk else []
    before = _described(module, owners) if module.pk else {}
    typed = {
        "name": module.name,
        "aliases": "、".join([*module.aliases, *(args.aliases or [])]),
        "channel": args.channel or module.channel,
        "output": args.output or module.output,
        "owners": [each.pk for each in (owners if args.owners is None else args.owners)],
    }
    form = modelform_factory(Module, ModuleForm, list(typed))(typed, instance=module)
    for field, problems in form.errors.items():
        new = f"还没有{quoted(args.module)}这个模块，要新建的话，" if field == "name" else ""
        raise Invalid(f"{'' if before else new}{form[field].label}：{problems[0]}")
    return form, before, alike


def _described(module: Module, owners: Any) -> dict[str, str]:
    return {
        "负责人": _names(owners) or "暂缺",
        "别名": "、".join(module.aliases) or "无",
        "频道": str(module.channel),
    } | ({"输出文件夹": module.output} if module.output else {})


def _preview_module(by: Call, args: ModuleChange) -> Preview:
    form, before, alike = _module_form(args)
    module = form.instance
    after = _described(module, form.cleaned_data["owners"])
    if after == before:
        raise Conflict(f"{module} 已经是这样了。可以改它的负责人、别名或频道。")
    facts = {"模块": module.name} | {
        name: value if before.get(name, value) == value else f"{before[name]} → {value}"
        for name, value in after.items()
    }
    if not before:
        other = f"如果你说的是已有的 {alike}，请说「取消」。" if alike else ""
        return Preview(f"将新建模块 {module}，负责人{after['负责人']}。{other}", facts)
    facts |= _at_stake(Release.objects.unapproved().filter(module=module))
    return Preview(f"将修改模块 {module}。", facts)


def _at_stake(requests: Any) -> dict[str, str]:
    names = "、".join(release.folder for release in requests)
    return {"注意": f"{names} 有上线申请在途，可能因此作废，要重新申请"} if names else {}


@operation(
    "保存模块",
    **FOR_MANAGERS,
    confirm=_preview_module,
    examples=["新建一个模块 reader 肥猫负责", "把 status-board 转给页页"],
)
def save_module(by: Call, args: ModuleChange) -> Result:
    """新建一个模块，或者改它的负责人、别名和频道。"""
    form, before, _ = _module_form(args)
    module = form.instance
    save_with_owners(by, module, form.cleaned_data["owners"])
    decisions.end_outdated()
    now = "，".join(f"{k}：{v}" for k, v in _described(module, module.owners.all()).items())
    return Result(f"模块 {module} {'改' if before else '建'}好了。{now}。", module_data(module))


def _preview_approvers(by: Call, args: ApproverChange) -> Preview:
    now, then = rules.approvers_of(args.channel), list(dict.fromkeys(args.approvers))
    if set(now) == set(then):
        raise Conflict(f"{args.channel}的授权人本来就是{_names(now) or '空缺的'}。")
    facts = {"频道": args.channel, "现在": _names(now) or "空缺", "改为": _names(then) or "空缺"}
    facts |= _at_stake(Release.objects.unapproved())
    return Preview(f"将把{args.channel}的授权人从{facts['现在']}改为{facts['改为']}。", facts)


@operation(
    "设授权人", **FOR_MANAGERS, confirm=_preview_approvers, examples=["男频授权人先换成页页"]
)
def set_approvers(by: Call, args: ApproverChange) -> Result:
    """指定一个频道的上线由谁授权，取代现在的授权人。"""
    before = set(rules.approvers_of(args.channel))
    rules.set_approvers(by, args.channel, args.approvers)
    decisions.end_outdated()
    after = rules.approvers_of(args.channel)
    for person in (before ^ set(after)) - {by.developer}:
        change = "现在由你授权" if person in after else "不再由你授权"
        tell(person, f"{by.name}调整了授权人：{args.channel}的上线{change}。")
    data = {"channel": args.channel, "approvers": [each.number for each in after]}
    return Result(f"{args.channel}的授权人现在是{_names(after) or '空缺的'}。", data)
