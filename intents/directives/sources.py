"""Finding the text that is meant: pasted, attached, or stored when it was submitted or stopped."""

from accounts.errors import Conflict, Invalid, TooLarge
from accounts.names import quoted
from audit.masking import mask
from intents.arguments import LONGEST_MESSAGE, Missing
from intents.directives import progress
from intents.directives.reader import Document, read
from intents.models import Directive
from intents.registry import Call
from mindspace import facade

MOST_STEPS = 100
LONGEST_ID = 64
SUFFIXES = (".md", ".markdown", ".txt")


def find(by: Call, instruction_id: str, content: str, file: str) -> tuple[Directive, Document]:
    """The directive, unsaved, with the text that it is to have; and that text as read."""
    if content and file:
        raise Invalid("指令的内容（content）和文件（file）给一个就好。")
    if file:
        content = _text_of(by, facade.find(by.developer, by.session, file))
    known = Directive.objects.filter(instruction_id=instruction_id).first()
    content = content or (known.content if known else _attached(by, instruction_id))
    document = _checked(read(content))
    written = document.instruction_id
    if instruction_id and written and instruction_id != written:
        raise Invalid(f"你说的是 {instruction_id}，正文里的编号却是 {written}。请改成一样的再发。")
    if not (instruction_id := instruction_id or written):
        question = "这条指令的编号是什么？比如 ZY-OPS-2027-0102-001。"
        raise Missing("instruction_id", "缺少指令编号（instruction_id）。", question)
    directive = Directive.objects.filter(instruction_id=instruction_id).first()
    if directive and directive.state in (Directive.State.RUNNING, Directive.State.DONE):
        raise Conflict(f"{progress.standing(directive)}同一个编号不会执行两遍。")
    directive = directive or Directive(instruction_id=instruction_id)
    if directive.content != content:
        directive.submitter = None
    directive.title, directive.content = document.title, content
    return directive, document


def _checked(document: Document) -> Document:
    if not document.steps:
        raise Invalid("指令里没有找到步骤。请每步一行，用 1.、1、、（一）或 - [ ] 开头。")
    if len(document.steps) > MOST_STEPS:
        raise TooLarge(f"这条指令有 {len(document.steps)} 步，最多 {MOST_STEPS} 步。请拆成几条。")
    if len(document.instruction_id) > LONGEST_ID:
        raise Invalid(f"指令编号太长了，最多 {LONGEST_ID} 个字符。")
    return document


def _attached(by: Call, instruction_id: str) -> str:
    """The conversation's newest text file, if it may be this directive."""
    files = facade.listing(by.developer, by.session).files if by.conversation else []
    if newest := next((each for each in files if each.name.lower().endswith(SUFFIXES)), None):
        text = _text_of(by, newest)
        document = read(text)
        ids = {instruction_id, document.instruction_id} - {""}
        if document.steps and len(ids) < 2:
            return text
    question = "请把指令的步骤贴给我，或者先把 Markdown 文件拖进对话再说「执行附件里的指令」。"
    raise Missing("content", "缺少指令内容（content）。", question)


def _text_of(by: Call, file: facade.File) -> str:
    if not file.name.lower().endswith(SUFFIXES):
        raise Invalid(f"{quoted(file.name)}不是 Markdown 或文本文件。请导出成 .md 再传。")
    text = facade.read_text(by.developer, file.asset_id, limit=4 * LONGEST_MESSAGE)
    if len(text) > LONGEST_MESSAGE:
        raise TooLarge(f"{quoted(file.name)}太长了，一条指令最多 {LONGEST_MESSAGE:,} 个字。")
    if not text.strip():
        raise Invalid(f"{quoted(file.name)}里没有文字。")
    return mask(text)
