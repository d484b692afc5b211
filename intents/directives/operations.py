from collections import Counter
from dataclasses import dataclass

from django.utils.text import Truncator
from pydantic import Field

from accounts.errors import Conflict, NotFound
from audit.trail import record
from conversations.notices import tell_managers
from intents.arguments import Arguments, Missing, Text, Title
from intents.directives import progress, runner, sources
from intents.directives.planning import Planned, Planner
from intents.directives.progress import LONGEST_QUOTE
from intents.directives.reader import Document
from intents.directives.receipts import InstructionId
from intents.directory import load_directory
from intents.models import Directive, Step
from intents.registry import OPERATIONS, Call, Preview, Result, operation


class DirectiveToRun(Arguments):
    instruction_id: InstructionId | None = Field(
        None, title="指令编号", description="正文里有「指令编号」一行的话可以不填"
    )
    content: Text | None = Field(
        None, title="内容", description="带编号的步骤；继续一条已有的指令时可以不填"
    )
    file: Title | None = Field(None, title="文件名", description="上传过的 Markdown 文件")


@dataclass(frozen=True)
class Prepared:
    directive: Directive
    earlier: list[Step]
    preview: Preview | None


def _prepare(by: Call, args: DirectiveToRun) -> Prepared:
    directive, document = sources.find(
        by, args.instruction_id or "", args.content or "", args.file or ""
    )
    earlier = _steps_of(directive)
    # An agent can only submit, so it is offered nothing to confirm.
    preview = None if by.developer.is_agent else _preview(by, directive, document, earlier)
    return Prepared(directive, earlier, preview)


def _steps_of(directive: Directive) -> list[Step]:
    return list(directive.steps.all()) if directive.pk else []


def _preview(by: Call, directive: Directive, document: Document, earlier: list[Step]) -> Preview:
    planner = Planner(by, directive.instruction_id, load_directory())
    plan = planner.remaining(document.steps, earlier)
    facts = {"提交者": str(directive.submitter)} if directive.submitter else {}
    if done := {step.number for step in earlier if step.has_run} - {each.number for each in plan}:
        facts["不再重做"] = f"前 {len(done)} 步已经执行过了"
    facts |= _steps(plan)
    if document.unread:
        facts["不是步骤"] = Truncator(" / ".join(document.unread)[:600]).chars(300)
    facts["谁能看到"] = (
        "回执里有每一步的第一行，所有成员和 Notion 都看得到；给个人的广播、提醒除外。"
    )
    unseen = {"content": directive.content, "steps": [each.as_fields() for each in plan]}
    return Preview(_question(directive, plan), facts, unseen)


def _steps(plan: list[Planned]) -> dict[str, str]:
    facts: dict[str, str] = {}
    parts: Counter[int] = Counter()
    phase = ""
    for each in plan:
        parts[each.number] += 1
        part = f"之 {parts[each.number]}" if parts[each.number] > 1 else ""
        heading = f"【{each.written.phase}】\n" if each.written.phase not in (phase, "") else ""
        phase = each.written.phase
        words = "→ " if part else f"{Truncator(each.written.whole).chars(LONGEST_QUOTE)}\n→ "
        facts[f"第 {each.number} 步{part}"] = heading + words + each.explanation
    return facts


def _question(directive: Directive, plan: list[Planned]) -> str:
    dangerous = {e.number for e in plan if e.order and OPERATIONS[e.order.operation].is_dangerous}
    handed = len({each.number for each in plan if each.hands_over})
    total = len({each.number for each in plan})
    return (
        f"{directive}，{'还剩' if directive.receipt_id else '共'} {total} 步，我读成了下面这样。"
        + (f"标 ⚠️ 的 {len(dangerous)} 步是危险操作，只确认这一次。" if dangerous else "")
        + (f"有 {handed} 步我办不了，会转成工单。" if handed else "")
    )


def _submit(by: Call, directive: Directive) -> Result:
    stored = Directive.objects.filter(pk=directive.pk).first()
    if stored and (stored.state != Directive.State.SUBMITTED or stored.submitter != by.developer):
        raise Conflict(f"{progress.standing(stored)}这个编号不能再提交了。")
    if stored is None or stored.content != directive.content:
        directive.state, directive.submitter = Directive.State.SUBMITTED, by.developer
        directive.save()
        summary = f"提交了{directive}，等管理者确认"
        record(by, "run_directive", summary, row=directive, after={"content": directive.content})
        text = f"{by.name}{summary}。说「执行指令 {directive.instruction_id}」，我先读给你看。"
        tell_managers(text, progress.card_of(directive))
    return Result(progress.standing(directive), progress.directive_data(directive))


@operation(
    "执行指令",
    permission="permission:manage",
    writes=True,
    sandbox_form=False,
    open_to_agents=True,
    prepare=_prepare,
    confirm=lambda by, args: by.prepared.preview,
    examples=["执行指令 ZY-OPS-2027-0102-001：1. 把12号工单关了 2. 生成本周周报"],
)
def run_directive(by: Call, args: DirectiveToRun) -> Result:
    """按顺序执行一条指令里的步骤，或者继续一条停下的指令。Agent 只能提交，由管理者确认。"""
    read = by.prepared.directive
    directive, _ = sources.find(by, read.instruction_id, read.content, "")  # as it is by now
    if _steps_of(directive) != by.prepared.earlier:
        raise Conflict(f"{directive}刚刚又执行过了，这次没有执行。请重新发起，再看一遍。")
    if by.developer.is_agent:
        return _submit(by, directive)
    assert by.confirmed
    runner.start(by, directive, by.confirmed.unseen["steps"])
    reply = f"开始执行{directive}，做完或者停下我都会告诉你。"
    return Result(reply, progress.directive_data(directive), progress.card_of(directive))


class DirectiveChoice(Arguments):
    instruction_id: InstructionId | None = Field(
        None, title="指令编号", description="只有一条在执行的话可以不填"
    )


def _running(instruction_id: str | None) -> Directive:
    if instruction_id:
        directive = Directive.objects.filter(instruction_id=instruction_id).first()
        if directive is None:
            raise NotFound(f"没有找到指令 {instruction_id}。")
        if directive.state != Directive.State.RUNNING:
            raise Conflict(f"{progress.standing(directive)}它现在没有在执行。")
        return directive
    running = list(Directive.objects.filter(state=Directive.State.RUNNING))
    if not running:
        raise NotFound("现在没有正在执行的指令。")
    if len(running) > 1:
        question = f"要停下哪一条？{'、'.join(map(str, running))}"
        raise Missing("instruction_id", "缺少指令编号（instruction_id）。", question)
    return running[0]


@operation(
    "停止指令",
    permission="permission:manage",
    writes=True,
    sandbox_form=False,
    examples=["那个指令先停下"],
)
def stop_directive(by: Call, args: DirectiveChoice) -> Result:
    """让一条正在执行的指令停下。做过的步骤不会撤销，以后可以继续。"""
    directive = _running(args.instruction_id)
    reply = runner.stop(by, directive)
    return Result(reply, progress.directive_data(directive), progress.card_of(directive))
