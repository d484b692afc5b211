"""The six things that are kept in Notion, and their columns."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from django.db.models import Model, QuerySet
from django.utils.timezone import localtime

from accounts.models import Developer
from audit.origin import Origin
from integrations.notion.properties import BETWEEN
from records import progress, rows, tickets
from records.models import Agent, MaintenanceEntry, Receipt, Record, Syslog, Ticket
from records.notion import fields
from records.notion.fields import Edits, Field, line
from records.tickets import labels
from records.tickets.changing import add_quietly

NOTES_SHOWN = 20_000  # characters


def key_of(row: Model) -> str:
    """The row's number, and a check by which another installation's #12 is not taken for ours."""
    birth = row.created_at.timestamp() if isinstance(row, Record) else account_of(row).number
    return f"#{row.pk}-{crc32(str(birth).encode()):08x}"


def account_of(row: Any) -> Developer:
    return row.account if isinstance(row, Agent) else row


def is_deleted(row: Model) -> bool:
    return isinstance(row, Record) and row.deleted


KEY = Field("key", "光湖编号", "rich_text", edits=Edits.PUT_BACK, show=key_of, only_shown=True)


@dataclass(frozen=True)
class Table:
    word: str  # for the command line
    label: str
    model: type[Model]
    fields: tuple[Field, ...]
    change: Callable[..., object] | None = None  # (by, row, **values), if edits come back
    create: Callable[..., Record] | None = None  # (by, **values), if new rows do
    store: Callable[..., Record] | None = None  # (by, operation, **values), if saving is not enough

    @property
    def name(self) -> str:
        return str(self.model._meta.model_name)

    @property
    def holds_records(self) -> bool:
        """The others list accounts, which have no sandbox and which Notion can never add to."""
        return issubclass(self.model, Record)

    def rows(self, sandbox: bool = False) -> QuerySet[Any]:
        if self.model is Agent:
            return Agent.objects.select_related("account")
        if self.model is Developer:
            return Developer.objects.filter(is_agent=False)
        related = [each.name for each in self.model._meta.fields if each.is_relation]
        return self.model._default_manager.filter(sandbox=sandbox).select_related(*related)

    def row_with_key(self, key: str, sandbox: bool) -> Model | None:
        number = re.fullmatch(r"#([0-9]{1,15})-\w{8}", key)
        row = self.rows(sandbox).filter(pk=number[1]).first() if number else None
        return row if row and key_of(row) == key else None


def _author(label: str, aliases: str, show: Callable[[Any], str] | None = None) -> Field:
    show = show or (lambda row: row.author_name)
    return Field(
        "author", label, "rich_text", aliases, Edits.TAKEN_IF_UNSET, show=show, take=fields.person
    )


def _account(label: str, aliases: str) -> tuple[Field, ...]:
    return (
        Field("name", "名字", "title", show=lambda row: account_of(row).name),
        Field("number", label, "rich_text", aliases, show=lambda row: account_of(row).number),
    )


def _notes(ticket: Ticket) -> str:
    notes = ticket.notes.all() if ticket.note_count else []
    return "\n".join(f"{note.author_name}：{note.text}" for note in notes)[-NOTES_SHOWN:]


def _add_syslog(by: Origin, **values: Any) -> Syslog:
    return rows.add(by, Syslog(**values), "submit_syslog")


def _change_syslog(by: Origin, log: Syslog, **values: Any) -> None:
    rows.change(by, log, "update_syslog", f"修改了 {log}", **values)


_TAKEN = Edits.TAKEN
_SUBMITTER = "提交者 创建人 创建者 报告人 作者 Author Reporter"
_DEV_NUMBER = "DEV编号 开发者ID DEVID 编号 开发者"
_TYPE = "类别 分类 日志类型 Type"
_STATUS = "当前状态 进度 进展 Status"
_DONE = "完成 已关闭 关闭 已解决 已修复 Done Complete Completed Closed Resolved"
_IN_PROGRESS = "处理中 开发中 In-progress Doing"

# fmt: off
TICKETS = Table("tickets", "工单", Ticket, (
    Field("title", "工单标题", "title", edits=_TAKEN, take=line(200, required=True)),
    Field("description", "描述", "rich_text", "详情 说明 内容 问题描述 Description", _TAKEN),
    Field("priority", "优先级", "select", "紧急程度 优先度 Priority", _TAKEN, choices={
        "P0": "紧急 最高 Urgent Critical", "P1": "高 High",
        "P2": "中 普通 一般 Medium Normal", "P3": "低 Low",
    }),
    Field("module", "模块", "select", "所属模块 相关模块 Module", _TAKEN, take=fields.module),
    _author("提交人", _SUBMITTER),
    Field("status", "状态", "select", f"工单状态 处理状态 {_STATUS}", _TAKEN, choices={
        "待处理": "未开始 待办 新建 未处理 未完成 To-do Not-started Open Backlog",
        "进行中": f"执行中 {_IN_PROGRESS}", "待验证": "待验收", "已完成": _DONE,
    }, stand_ins={"待验证": "进行中"}),
    Field(
        "assignee", "负责人", "rich_text", "处理人 指派给 经办人 Assignee", _TAKEN,
        show=lambda ticket: ticket.assignee.name if ticket.assignee else "",
        take=fields.active_person,
    ),
    Field(
        "due", "截止日期", "date", "截止 截止时间 到期日 期限 Due Due-date Deadline", _TAKEN,
        take=fields.day, added_if_missing=True,
    ),
    Field(
        "labels", "标签", "multi_select", "Tags Labels", _TAKEN, added_if_missing=True,
        show=lambda ticket: BETWEEN.join(ticket.labels),
        take=lambda text: labels.changed([], labels.split(text)),
    ),
    Field(
        "resolution", "关闭原因", "select", edits=_TAKEN, optional=True, added_if_missing=True,
        choices={"不修": "不做 Wontfix Won't-fix", "重复": "Duplicate"},
    ),
    Field(
        "duplicate_of", "重复于", "rich_text", added_if_missing=True, only_shown=True,
        show=lambda ticket: f"#{ticket.duplicate_of_id}" if ticket.duplicate_of_id else "",
    ),
    Field("notes", "光湖备注", "rich_text", show=_notes, only_shown=True),
    KEY,
), tickets.update_ticket, tickets.create_ticket, add_quietly)

SYSLOGS = Table("syslogs", "SYSLOG", Syslog, (
    Field("content", "SYSLOG内容", "title", edits=_TAKEN, take=line(sys.maxsize, required=True)),
    Field("type", "类型", "select", _TYPE, _TAKEN, choices={
        "日常": "日报", "Bug修复": "Bug 修复 Fix", "功能完成": "功能 Feature",
        "部署": "上线 发布 Deploy", "紧急": "Urgent",
    }),
    _author("开发者编号", f"{_DEV_NUMBER} 提交人 {_SUBMITTER}",
            lambda log: log.author.number if log.author else ""),
    KEY,
), _change_syslog, _add_syslog)

MAINTENANCE = Table("maintenance", "维护日志", MaintenanceEntry, (
    Field("content", "标题", "title"),
    Field("type", "类型", "select", f"维护类型 {_TYPE}", choices={
        "日常维护": "日常 维护", "权限变更": "权限", "部署": "上线 发布 Deploy",
    }),
    _author("操作者", f"操作人 执行人 维护人 提交人 {_SUBMITTER}"),
    KEY,
))

RECEIPTS = Table("receipts", "回执", Receipt, (
    Field("instruction_id", "指令编号", "title", take=fields.instruction_id),
    Field("status", "执行状态", "select", f"状态 {_STATUS}", choices={
        "已提交": "已接收 已回执 待处理 未开始 To-do", "执行中": f"进行中 {_IN_PROGRESS}",
        "已完成": _DONE, "未完成": "失败 已失败 Failed",
    }),
    Field("content", "铸渊回执", "rich_text", "回执 回执内容 内容"),
    Field(
        "created_at", "回执时间", "date", "时间 日期 完成时间 Date", take=fields.moment,
        show=lambda receipt: localtime(receipt.created_at).isoformat(timespec="seconds"),
    ),
    KEY,
))

AGENTS = Table("agents", "Agent", Agent, (
    *_account("Agent编号", "编号 AgentID ID"),
    Field("duty", "职责", "rich_text", "描述 说明"),
    Field("status", "状态", "select", f"运行状态 {_STATUS}", Edits.PUT_BACK, choices={
        "运行中": "运行 正常 在线 活跃 Active Running In-progress",
        "暂停": "已暂停 Paused To-do", "停用": "已停用 下线 Stopped Disabled Complete",
    }),
    KEY,
))

DEVELOPERS = Table("developers", "开发者", Developer, (
    *_account("开发者编号", _DEV_NUMBER),
    Field("status", "状态", "rich_text", _STATUS, _TAKEN, take=line(200)),
    Field("current_work", "当前工作", "rich_text", "当前任务 正在做 在做 工作内容", _TAKEN),
    KEY,
), progress.set_progress)
# fmt: on

TABLES = {
    table.name: table for table in (TICKETS, SYSLOGS, MAINTENANCE, RECEIPTS, AGENTS, DEVELOPERS)
}
