from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any

from django.utils import timezone
from pydantic import AfterValidator, BeforeValidator, Field

from accounts.errors import Denied, Invalid
from accounts.models import Developer, Module
from accounts.names import find_module, quoted
from audit.days import spell_day
from audit.models import Environment
from audit.trail import Image
from intents import attachments
from intents.arguments import (
    Arguments,
    DayOrNone,
    Missing,
    ModuleName,
    Number,
    Text,
    TextOrBlank,
    Title,
    one_of,
    or_word,
)
from intents.attachments import Files
from intents.operations.ticket_queries import PersonOrNobody, Priority, ticket_table
from intents.registry import OPERATIONS, Call, Preview, Result, operation
from intents.undoing import MOST_PARTS, as_one
from mindspace import handouts
from records import rows, tickets
from records.models import Ticket
from records.shapes import ticket_data
from records.tickets import labels, rights, telling, wording
from records.tickets.changing import Values
from records.tickets.duplicates import likely_original
from understanding.types import Focus

MOST_UNCONFIRMED = 5
MOST_LISTED = 30
NO_PRACTICE = "这不是练习，团队里的人会真的收到。"

Status = Annotated[str, one_of(Ticket.Status.values)]
Resolution = Annotated[str, one_of([Ticket.Resolution.WONT_FIX.value])]
ModuleOrNone = Annotated[Module | str, or_word(tickets.NOBODY, find_module, str)]
Labels = Annotated[
    list[Title],
    Field(max_length=labels.MOST_LABELS),
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    AfterValidator(lambda given: labels.split(",".join(given))),
]


class NewTicket(Arguments):
    title: Text = Field(title="标题", description="工单的标题是什么？")
    description: TextOrBlank = Field("", title="描述")
    priority: Priority = Field("P2", title="优先级")
    module: ModuleName | None = Field(None, title="模块")
    assignee: PersonOrNobody | None = Field(None, title="负责人")
    due: DayOrNone | None = Field(None, title="截止日期")
    labels: Labels | None = Field(None, title="标签")
    files: Files | None = Field(None, title="附件")


class OneTicket(Arguments):
    ticket: Number = Field(title="工单编号", description="是哪个工单？告诉我编号就好，比如 #12。")


class SeveralTickets(Arguments):
    tickets: list[Number] = Field(
        title="工单编号", description="是哪几个工单？", min_length=1, max_length=MOST_PARTS
    )
    by_filter: bool = Field(False, title="按条件或范围选出")


class Changes(Arguments):
    status: Status | None = Field(None, title="状态")
    priority: Priority | None = Field(None, title="优先级")
    title: Title | None = Field(None, title="标题")
    description: TextOrBlank | None = Field(None, title="描述")
    assignee: PersonOrNobody | None = Field(None, title="负责人")
    note: Text | None = Field(None, title="备注")
    module: ModuleOrNone | None = Field(None, title="模块")
    due: DayOrNone | None = Field(None, title="截止日期")
    add_labels: Labels | None = Field(None, title="加上标签")
    remove_labels: Labels | None = Field(None, title="去掉标签")
    resolution: Resolution | None = Field(None, title="关闭原因")
    duplicate_of: Number | None = Field(None, title="重复于")
    files: Files | None = Field(None, title="附件")

    @property
    def asked(self) -> Values:
        given = ((name, getattr(self, name)) for name in Changes.model_fields)
        return {name: value for name, value in given if value not in (None, [])}


class TicketChange(Changes, OneTicket):
    pass


class TicketsChange(Changes, SeveralTickets):
    pass


def _undo_button(by: Call) -> dict[str, int]:
    entry, me = by.request_entry, by.developer
    may_undo = rights.practises(me) if by.in_sandbox else rights.writes_for_real(me)
    return {"undoes": entry.id} if entry and may_undo else {}


def _about(by: Call, ticket: Ticket, reply: str, **more: Any) -> Result:
    card = tickets.ticket_card(ticket) | _undo_button(by) | more
    return Result(reply, ticket_data(ticket) | more, card, Focus((ticket.pk,)))


def _stored(values: Values) -> Values:
    """As a ticket holds them: where a field can be empty, NONE empties it."""
    assignee = values.get("assignee")
    if isinstance(assignee, Developer) and not assignee.is_active:
        raise Invalid(f"{assignee}已经停用了，请交给别人。")
    emptied = [name for name in ("assignee", "module", "due") if values.get(name) == tickets.NOBODY]
    return values | dict.fromkeys(emptied)


def _remarks(by: Call, ticket: Ticket, due: object, text: str | None) -> str:
    """On what may not have gone as the speaker thinks."""
    said = "截止日期已经过了，写错了的话再告诉我。" * (
        isinstance(due, date) and due < timezone.localdate()
    )
    names = "、".join(p.name for p in telling.mentioned_in(text or "") if p != by.developer)
    if names and telling.may_mention(by) and not ticket.sandbox:
        return f"{said}已经告诉{names}了。"
    return said + f"没有另外通知{names}：@ 别人要 Level 2，并且在正式环境。" * bool(names)


@operation(
    "建工单",
    permission="ticket:create",
    writes=True,
    route=("POST", "api/tickets/create"),
    undo=lambda by, ticket, before: tickets.set_deleted(by, ticket, True),
    examples=["帮我建一个工单，标题是测试工单", "提一个Bug：登录页白屏"],
)
def create_ticket(by: Call, args: NewTicket) -> Result:
    """新建一个工单，可以带上描述、优先级、模块、负责人、截止日期、标签和附件。"""
    values = _stored(dict(args))
    values["title"], values["description"] = wording.headline(args.title, args.description)
    values["labels"] = labels.changed([], args.labels or [])
    files = attachments.attachments_of(by, attachments.for_report(by, values.pop("files")))
    ticket = tickets.create_ticket(by, files, **values)
    details = [
        ticket.assignee and f"交给{ticket.assignee.name}",
        ticket.due and f"{spell_day(ticket.due)}截止",
        files and f"附上了{wording.names_of(files)}",
        ticket.title != args.title and "原话都在描述里",
    ]
    reply = "，".join([f"{ticket}建好了", *(str(each) for each in details if each)]) + "。"
    reply += _remarks(by, ticket, args.due, f"{args.title}\n{args.description}")
    if original := likely_original(ticket):
        number, title = original
        reply += (
            f"它和 #{number}{quoted(title)}很像，是同一件事就说「{ticket.pk}跟{number}重复了」。"
        )
        return _about(by, ticket, reply, similar_to=number)
    return _about(by, ticket, reply)


def _values_for(by: Call, ticket: Ticket, args: Changes) -> Values:
    """The fields that would really change."""
    values = _stored(args.asked)
    for name in ("note", "files", "add_labels", "remove_labels"):
        values.pop(name, None)
    if (args.resolution or args.duplicate_of) and args.status not in (None, Ticket.Status.DONE):
        raise Invalid(f"不修或重复的工单会关闭，不能同时改成「{args.status}」。")
    if args.duplicate_of:
        values["duplicate_of"] = tickets.find_ticket(by.developer, args.duplicate_of)
    values["labels"] = labels.changed(
        ticket.labels, args.add_labels or [], args.remove_labels or []
    )
    return {name: value for name, value in values.items() if value != getattr(ticket, name)}


def _require_changes(args: Changes, found: Sequence[Ticket]) -> None:
    these = str(found[0]) if len(found) == 1 else f"这 {len(found)} 个工单"
    if not args.asked:
        question = f"{these}要怎么改？比如「改成P0」「关掉」或「交给某人」。"
        raise Missing("change", "没有说要改工单的哪一项。", question)
    carried = {labels.key_of(name): name for ticket in found for name in ticket.labels}
    for name in args.remove_labels or []:
        if labels.key_of(name) not in carried:
            raise labels.unknown(f"{these}没有标签{quoted(name)}。", name, [*carried.values()])


def _change(by: Call, ticket: Ticket, args: Changes) -> str:
    """What changed, in words; empty if nothing had to."""
    values = _values_for(by, ticket, args)
    files = attachments.attachments_of(by, attachments.chosen(by, args.files or []))
    if not (values or args.note or files):
        return ""
    return tickets.update_ticket(by, ticket, args.note, files, **values)


def _is_answer(by: Call, ticket: Ticket, args: Changes) -> bool:
    """From the reporter or assignee of a real ticket, who could not otherwise write on it."""
    if ticket.sandbox or rights.writes_for_real(by.developer):
        return False
    only_adds = bool(args.asked) and args.asked.keys() <= {"note", "files"}
    return only_adds and rights.is_party(by.developer, ticket)


def _require_right(by: Call, args: TicketChange) -> None:
    ticket = tickets.find_ticket(by.developer, args.ticket)
    if not _is_answer(by, ticket, args):
        OPERATIONS["update_ticket"].require_permission(by.developer)
        rights.require_right(by, ticket, _values_for(by, ticket, args))


def _preview_answer(by: Call, args: TicketChange) -> Preview | None:
    if rights.writes_for_real(by.developer):
        return None
    ticket = tickets.find_ticket(by.developer, args.ticket)
    if not _is_answer(by, ticket, args):
        return None
    files = wording.names_of(attachments.chosen(by, args.files or []))
    facts = {"工单": f"#{ticket.pk} {ticket.title}", "备注": args.note, "附件": files}
    return Preview(f"将回复{ticket}。{NO_PRACTICE}", {k: v for k, v in facts.items() if v})


def _earlier_values(ticket: Ticket, before: Image) -> Values:
    fields: list[Any] = [Ticket._meta.get_field(column) for column in before]
    earlier = Ticket(**{each.attname: each.to_python(before[each.attname]) for each in fields})
    values = {each.name: getattr(earlier, each.name) for each in fields}
    return {name: value for name, value in values.items() if value != getattr(ticket, name)}


def _require_right_to_restore(by: Call, ticket: Ticket, before: Image) -> None:
    rights.require_right(by, ticket, _earlier_values(ticket, before))


def _restore(by: Call, ticket: Ticket, before: Image) -> None:
    values = _earlier_values(ticket, before)
    if "file_count" in values:
        handouts.take_back([file.handout for file in ticket.files.all()[values["file_count"] :]])
    # What follows from other fields is not worked out anew: the undoer closed and took nothing.
    unchanged = {name: getattr(ticket, name) for name in ("closed_at", "closed_by", "taken")}
    tickets.update_ticket(by, ticket, **unchanged | values)


_CHANGING: dict[str, Any] = {
    "permission": "ticket:update",
    "sandbox_permission": "ticket:create",
    "writes": True,
    "undo": _restore,
    "undo_guard": _require_right_to_restore,
}


@operation(
    "改工单",
    **_CHANGING,
    route=("PATCH", "api/tickets/<ticket>"),
    also_for=rights.has_ticket_to_answer,
    guard=_require_right,
    confirm=_preview_answer,
    examples=["把12号工单关了", "#7 改成P0", "把 #7 交给肥猫"],
)
def update_ticket(by: Call, args: TicketChange) -> Result:
    """修改工单的任何一项，添加备注或附件，或者以不修、重复为由关闭它。"""
    ticket = tickets.find_ticket(by.developer, args.ticket)
    _require_changes(args, [ticket])
    if by.confirmed:
        by.environment = Environment.PRODUCTION  # an answer is real, wherever it was given
    to_verify = args.status == Ticket.Status.TO_VERIFY != ticket.status
    what = _change(by, ticket, args)
    if not what:
        return _about(by, ticket, f"{ticket}已经是这样了，不用改。")
    reply = f"{ticket}改好了：{what}。{_remarks(by, ticket, args.due, args.note)}"
    if to_verify and (reporter := telling.verifier_of(by, ticket)):
        reply += f"已经请{reporter.name}来验证。"
    return _about(by, ticket, reply)


def _require_right_to_all(by: Call, args: TicketsChange) -> None:
    refused: dict[Ticket, Denied] = {}
    for ticket in tickets.find_tickets(by.developer, args.tickets):
        try:
            rights.require_right(by, ticket, _values_for(by, ticket, args))
        except Denied as refusal:
            refused[ticket] = refusal
    for reason in refused.values():
        raise Denied(f"你改不了 {wording.numbers_of(refused)}，所以一个都没有改。{reason}")


def _preview_several(by: Call, args: TicketsChange) -> Preview | None:
    found = tickets.find_tickets(by.developer, args.tickets)
    _require_changes(args, found)
    if len(found) <= MOST_UNCONFIRMED and not args.by_filter:
        return None
    lines = [f"#{each.pk} {each.tagged(each.title)}" for each in found[:MOST_LISTED]]
    if others := found[MOST_LISTED:]:
        lines.append(f"还有 {wording.numbers_of(others)}")
    facts = {"改动": _in_words(by, args), "工单": "\n".join(lines)}
    return Preview(f"将修改这 {len(found)} 个工单：{facts['改动']}。", facts)


def _in_words(by: Call, args: Changes) -> str:
    said = []
    for name, value in _stored(args.asked).items():
        if name == "files":
            said.append(f"附上{wording.names_of(attachments.chosen(by, value))}")
        elif name == "note":
            said.append(f"添加备注「{value}」")
        elif isinstance(value, list):
            said.append(f"{Changes.model_fields[name].title}{wording.names_of(value)}")
        else:
            said.append(
                wording.describe(name, Ticket(pk=value) if name == "duplicate_of" else value)
            )
    return "，".join(said) + "，并关闭" * bool(args.resolution or args.duplicate_of)


@operation(
    "改多个工单",
    **_CHANGING,
    guard=_require_right_to_all,
    confirm=_preview_several,
    examples=["8 9 18 给肥猫", "P3的全部关掉"],
)
def update_tickets(by: Call, args: TicketsChange) -> Result:
    """对几个工单做同样的修改，要么全改，要么都不改。按条件选出的或超过五个的，要二次确认。"""
    found = tickets.find_tickets(by.developer, args.tickets)
    if args.files:  # once, since a file that has been handed out is no longer "just uploaded"
        assets = attachments.chosen(by, args.files)
        args = args.model_copy(update={"files": [asset.pk for asset in assets]})
    changing = [each for each in found if args.note or args.files or _values_for(by, each, args)]
    reply = "这些工单已经是这样了，不用改。"
    if changing:
        these = f"{len(changing)} 个工单（{wording.numbers_of(changing)}）"
        summary = f"更新了 {these}：{_in_words(by, args)}"
        with as_one(by, summary, len(changing)):
            for ticket in changing:
                _change(by, ticket, args)
        reply = f"{summary}。{_remarks(by, changing[0], args.due, args.note)}"
        if as_they_were := [each for each in found if each not in changing]:
            reply += f"{wording.numbers_of(as_they_were)} 本来就是这样。"
    data = {"count": len(found), "results": [ticket_data(each) for each in found]}
    card = (ticket_table(found[:MOST_LISTED]) or {}) | _undo_button(by)
    return Result(reply, data, card, Focus(tuple(each.pk for each in found)))


def _require_within_reach(by: Call, args: OneTicket) -> None:
    rows.require_within_reach(by, tickets.find_ticket(by.developer, args.ticket))


def _preview_deletion(by: Call, args: OneTicket) -> Preview:
    ticket = tickets.find_ticket(by.developer, args.ticket)
    facts = {"工单": f"#{ticket.pk} {ticket.tagged(ticket.title)}", "状态": ticket.status}
    return Preview(f"将删除{ticket}。", facts | {"提交人": ticket.author_name})


@operation(
    "删工单",
    permission="ticket:delete",
    writes=True,
    route=("DELETE", "api/tickets/<ticket>"),
    guard=_require_within_reach,
    confirm=_preview_deletion,
    undo=lambda by, ticket, before: tickets.set_deleted(by, ticket, False),
    undo_guard=lambda by, ticket, before: rows.require_within_reach(by, ticket),
    examples=["删掉工单15"],
)
def delete_ticket(by: Call, args: OneTicket) -> Result:
    """删除一个工单。"""
    ticket = tickets.find_ticket(by.developer, args.ticket)
    tickets.set_deleted(by, ticket, True)
    return Result(f"{ticket}已删除。", ticket_data(ticket), focus=Focus())
