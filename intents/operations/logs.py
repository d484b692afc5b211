from typing import Annotated, Any

from django.db.models import QuerySet
from django.urls import reverse
from pydantic import Field

from accounts.names import quoted
from audit.search import matching
from audit.trail import Image
from intents.arguments import Arguments, DeveloperName, Number, Span, Text, Title, one_of
from intents.listing import PageSize, badge, counted, page_of, scope_of, table
from intents.registry import Call, Result, operation
from records import rows
from records.models import MaintenanceEntry, Record, Syslog
from records.notion.changes import live_keys
from records.shapes import record_data

MAINTENANCE = "维护"


class LogQuery(Arguments):
    dev_id: DeveloperName | None = Field(None, title="提交人")
    period: Span | None = Field(None, title="时段")
    keyword: Title | None = Field(None, title="关键词")
    type: Annotated[str, one_of([*Syslog.Type.values, MAINTENANCE])] | None = Field(
        None, title="类型", description="「维护」是维护日志"
    )
    limit: PageSize = Field(10, title="条数")
    page: Number = Field(1, title="页码")


class NewSyslog(Arguments):
    content: Text = Field(title="内容", description="这条 SYSLOG 写些什么？")
    type: Annotated[str, one_of(Syslog.Type.values)] = Field("日常", title="类型")


class NewMaintenance(Arguments):
    content: Text = Field(title="内容", description="维护日志写些什么？")


def remove_again(by: Call, row: Record, before: Image) -> None:
    rows.remove(by, row)


def written(row: Record, data: dict[str, Any]) -> Result:
    card = {"kind": "record", "heading": str(row), **live_keys(row), **data}
    return Result(f"{row} 记好了。", data, card)


@operation(
    "看最近的日志",
    permission="syslog:read",
    route=("GET", "api/syslogs"),
    examples=["最近有什么日志", "系统最近怎么样"],
)
def query_recent_syslogs(by: Call, args: LogQuery) -> Result:
    """查看最近的 SYSLOG 或维护日志，可以按人、时段、关键词和类型找。"""
    model = MaintenanceEntry if args.type == MAINTENANCE else Syslog
    logs: QuerySet[Any] = model.visible_to(by.developer).select_related("author")
    if args.dev_id:
        logs = logs.filter(author=args.dev_id)
    if args.period:
        logs = logs.filter(args.period.covers("created_at"))
    if args.type and model is Syslog:
        logs = logs.filter(type=args.type)
    logs = logs.filter(matching(model, args.keyword or ""))
    shown, data = page_of(logs, args.page, args.limit, record_data, bool(args.keyword))
    card = table(
        ["内容", "类型", "提交人", "时间"],
        (
            [log.tagged(log.content), badge(log.type), log.author_name, log.created_at]
            for log in shown
        ),
        more=reverse("syslogs" if model is Syslog else "maintenance"),
    )
    scope = scope_of(
        args.dev_id and args.dev_id.name,
        args.period and args.period.spelled,
        model is Syslog and args.type,
        args.keyword and quoted(args.keyword),
    )
    noun = " SYSLOG" if model is Syslog else "维护日志"
    none = f"没有这样的{noun}。" if scope else f"还没有人写过{noun}。"
    return Result(scope + counted(data, f"条{noun}", none), data, card)


@operation(
    "写 SYSLOG",
    permission="syslog:submit",
    writes=True,
    route=("POST", "api/syslog/submit"),
    undo=remove_again,
    examples=["写SYSLOG：看板接口联调完成"],
)
def submit_syslog(by: Call, args: NewSyslog) -> Result:
    """记一条开发日志。"""
    log = rows.add(by, Syslog(content=args.content, type=args.type), "submit_syslog")
    return written(log, record_data(log))


@operation(
    "记维护日志",
    permission="maintenance:log",
    writes=True,
    route=("POST", "api/maintenance/log"),
    undo=remove_again,
    examples=["记一条维护日志：证书已续期"],
)
def log_maintenance(by: Call, args: NewMaintenance) -> Result:
    """记一条维护日志。"""
    log = rows.add(by, MaintenanceEntry(content=args.content), "log_maintenance")
    return written(log, record_data(log))
