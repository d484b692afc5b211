from contextlib import suppress
from typing import Annotated

from django.utils.timezone import localtime
from pydantic import Field

from accounts.errors import Denied, Invalid, NotFound
from accounts.names import quoted
from audit.days import named_period
from audit.trail import record
from intents.arguments import Arguments, DeveloperName, Missing, Span, Text, Title, one_of
from intents.registry import Call, Preview, Result, operation
from intents.reports import jobs as reports
from intents.reports.summary import title_of
from mindspace import access, facade, filetypes, jobs
from mindspace.documents import SUFFIXES

LONGEST_NOTE = 2000


class ReportRequest(Arguments):
    format: Annotated[str, one_of(SUFFIXES)] = Field("html", title="格式")
    period: Span | None = Field(None, title="时段", description="不填是本周")
    dev_id: DeveloperName | None = Field(None, title="成员", description="不填是整个团队")
    note: Annotated[Text, Field(max_length=LONGEST_NOTE)] | None = Field(None, title="补充的一段")


class PageChoice(Arguments):
    name: Title | None = Field(None, title="文件名")


@operation(
    "生成周报",
    permission="file:write",
    writes=True,
    prepare=lambda by, args: reports.require_room(by, by.conversation),
    examples=["生成本周周报", "生成一份PDF格式的周报", "上周的周报也来一份"],
)
def create_report(by: Call, args: ReportRequest) -> Result:
    """用一段时间里团队或某个人的工单、日志和发布记录生成报告：网页、Word、PDF 或长图。"""
    period = args.period or named_period("this_week")
    title = title_of(period, args.dev_id)
    wanted = {"format": args.format, "period": period.ends, "note": args.note or ""}
    person = args.dev_id and args.dev_id.pk
    where = reports.start(
        "files.report", by, by.conversation, f"生成{title}", person=person, **wanted
    )
    record(by, "create_report", f"开始生成{title}（{period.ends}，{args.format}）")
    data = {"format": args.format, "period": period.ends, "status": "pending"}
    return Result(f"正在整理{period.spelled}的记录，{title}好了就发到{where}。", data)


def _only_page(by: Call) -> facade.File:
    pages = facade.listing(by.developer, by.session, limit=5, pages_only=True).files
    names = list(dict.fromkeys(page.name for page in pages))
    if not names:
        raise NotFound("这里还没有可以发布的网页。先上传一个 HTML 文件，或者说「生成本周周报」。")
    if len(names) > 1:
        raise Missing("name", "缺少文件名（name）。", "要发布哪一个？", names)
    return pages[0]


def _page_meant(by: Call, args: PageChoice) -> facade.File:
    if args.name:
        return facade.find(by.developer, by.session, args.name, prefer_pages=True)
    return _only_page(by)


def _what_is_published(by: Call, args: PageChoice) -> Preview:
    file: facade.File = by.prepared
    if not file.page_id:
        raise Invalid(f"{quoted(file.name)}不是网页，只有 HTML 可以发布。别的文件可以发临时链接。")
    if by.in_sandbox and file.public_url and not file.members_only:
        raise Denied(f"{quoted(file.name)}已经公开了，在沙箱里不能改动。先说「切到正式环境」。")
    facts = {
        "文件": file.name,
        "版本": f"第 {file.version} 版，保存于 {localtime(file.saved_at):%m-%d %H:%M}",
        "谁能看到": "登录的成员（沙箱）" if by.in_sandbox else "互联网上任何拿到链接的人",
        "链接": f"不变，内容换成这一版：{file.public_url}" if file.public_url else "发布后生成",
    }
    return Preview(
        f"要发布{quoted(file.name)}吗？", facts, {"page": file.page_id, "version": file.version}
    )


@operation(
    "发布页面",
    permission="file:write",
    writes=True,
    prepare=_page_meant,
    confirm=_what_is_published,
    examples=["把 report.html 公开发布"],
)
def publish_page(by: Call, args: PageChoice) -> Result:
    """把对话里的一个网页发布到固定的链接。"""
    assert by.confirmed
    label = f"发布{quoted(by.confirmed.facts['文件'])}"
    jobs.start("files.publish", by, by.conversation, label, **by.confirmed.unseen)
    record(by, "publish_page", f"开始{label}", after=by.confirmed.unseen)
    data = {"page_id": by.confirmed.unseen["page"], "status": "pending"}
    return Result(f"正在{label}，好了就把链接发给你。", data)


def _published_page(by: Call, args: PageChoice) -> facade.File:
    """One of this conversation's, or else of anywhere in the speaker's space."""
    name = args.name
    for session in dict.fromkeys([by.session, None]):
        pages = facade.published(by.developer, session)
        if name:
            with suppress(NotFound):
                name = filetypes.name_meant(name, {page.name for page in pages})
            pages = [page for page in pages if name in (page.name, page.asset_id)]
        if len(pages) == 1:
            return pages[0]
        names = list(dict.fromkeys(page.name for page in pages))
        if len(names) > 1:
            raise Missing("name", "缺少文件名（name）。", "要撤下哪一个？", names[:10])
        if names:
            raise Invalid(f"有好几个页面叫{quoted(names[0])}，请到「我的空间 → 已发布」里撤下。")
    raise NotFound(f"你没有发布着的页面{quoted(name) if name else ''}。")


@operation(
    "撤下页面",
    permission="file:write",
    writes=True,
    prepare=_published_page,
    examples=["把人物表撤下"],
)
def withdraw_page(by: Call, args: PageChoice) -> Result:
    """撤下自己发布的一个网页，它的链接从此打不开。文件还在。"""
    file: facade.File = by.prepared
    access.require_reach(by, not file.members_only, f"{quoted(file.name)}的公开页面")
    label = f"撤下{quoted(file.name)}"
    which = {"publication": file.publication_id, "asset": file.asset_id}
    jobs.start("files.unpublish", by, by.conversation, label, **which)
    record(by, "withdraw_page", f"开始{label}", before=which)
    return Result(f"正在{label}，好了就告诉你。", {"page_id": file.page_id, "status": "pending"})
