from typing import Annotated

from pydantic import Field

from accounts.errors import Invalid
from audit.models import Environment
from intents import attachments
from intents.arguments import Arguments, Missing, ModuleName, Number, Text, TextOrBlank, one_of
from intents.attachments import Files
from intents.operations.tickets import NO_PRACTICE
from intents.registry import Call, Preview, Result, operation
from records import problems, tickets
from records.problems import State
from records.tickets import wording
from understanding.types import Focus

Decision = Annotated[str, one_of([State.ACCEPTED.value, State.DECLINED.value])]


class NewProblem(Arguments):
    title: Text = Field(title="问题", description="遇到了什么问题？")
    description: TextOrBlank = Field("", title="描述")
    module: ModuleName | None = Field(None, title="模块")
    files: Files | None = Field(None, title="附件")


class Triage(Arguments):
    problem: Number = Field(title="反馈编号", description="是第几条反馈？")
    decision: Decision = Field(title="决定", description="受理还是不受理？")
    note: Text | None = Field(None, title="答复")


def _preview(by: Call, args: NewProblem) -> Preview:
    deciders = "、".join(person.name for person in problems.deciders_for(args.module))
    if not deciders:
        raise Invalid("团队里还没有能受理反馈的人。")
    title, description = wording.headline(args.title, args.description)
    facts = {
        "问题": title,
        "描述": description,
        "模块": args.module.name if args.module else "",
        "附件": wording.names_of(attachments.for_report(by, args.files)),
        "发给": deciders,
    }
    question = f"将把这个问题反馈给{deciders}。{NO_PRACTICE}"
    return Preview(question, {name: value for name, value in facts.items() if value})


@operation("反馈问题", writes=True, confirm=_preview, examples=["我想提个真的bug：目录页白屏"])
def report_problem(by: Call, args: NewProblem) -> Result:
    """把一个真实的问题告诉团队，任何等级、在沙箱里也可以。受理以后它就是你名下的工单。"""
    by.environment = Environment.PRODUCTION  # a report is real, wherever it was made
    title, description = wording.headline(args.title, args.description)
    files = attachments.attachments_of(by, attachments.for_report(by, args.files))
    report = problems.report(by, files, title=title, description=description, module=args.module)
    reply = f"{report}已经交给团队了，有结果我就告诉你。"
    return Result(reply, problems.report_data(report), problems.report_card(report))


def _require_decider(by: Call, args: Triage) -> None:
    problems.find_undecided(by, args.problem)


@operation(
    "受理反馈",
    permission="ticket:update",
    writes=True,
    sandbox_form=False,
    guard=_require_decider,
    examples=["受理第3条反馈"],
)
def triage_problem(by: Call, args: Triage) -> Result:
    """受理一条反馈，把它建成反馈人名下的工单；或者不受理，并说明原因。"""
    report = problems.find_undecided(by, args.problem)
    if args.decision == State.ACCEPTED:
        problems.accept(by, report, args.note or "")
    elif args.note:
        problems.decline(by, report, args.note)
    else:
        question = f"为什么不受理？我会转告{report.author_name}。"
        raise Missing("note", "不受理要说明原因（note）。", question)
    data, told = problems.report_data(report), f"已经告诉{report.author_name}了。"
    if ticket := report.ticket:
        reply = f"受理了，建成了{ticket}，{told}"
        return Result(reply, data, tickets.ticket_card(ticket), Focus((ticket.pk,)))
    return Result(f"{report}不受理，原因{told}", data, problems.report_card(report))
