import re
from typing import Annotated

from django.urls import reverse
from pydantic import AfterValidator, Field

from accounts.names import plain_id
from intents.arguments import Arguments, Text, Title
from intents.directives import progress
from intents.listing import Paged, badge, counted, page_of, table
from intents.models import Directive
from intents.operations.logs import remove_again, written
from intents.registry import Call, Result, operation
from records import rows
from records.models import Receipt
from records.shapes import record_data


def _plain_id(typed: str) -> str:
    plain = plain_id(typed)
    if not re.fullmatch(r"[A-Z0-9][A-Z0-9.-]{0,63}", plain):
        raise ValueError("应该像 ZY-OPS-2027-0102-001 这样，最多 64 个字母、数字或横线")
    return plain


InstructionId = Annotated[Title, AfterValidator(_plain_id)]


class ReceiptQuery(Paged):
    instruction_id: InstructionId | None = Field(None, title="指令编号")


class NewReceipt(Arguments):
    instruction_id: InstructionId = Field(title="指令编号", description="是哪条指令的回执？")
    content: Text = Field(title="内容", description="回执里写些什么？")


@operation("查回执", permission="syslog:read", examples=["ZY-LANGDRIVE-2026-0325-001 的回执交了吗"])
def query_receipts(by: Call, args: ReceiptQuery) -> Result:
    """查看指令的回执，以及一条指令执行到了哪一步。"""
    receipts = Receipt.visible_to(by.developer).select_related("author")
    if args.instruction_id:
        receipts = receipts.filter(instruction_id=args.instruction_id)
    shown, data = page_of(receipts, args.page, args.page_size, record_data)
    if directive := Directive.objects.filter(instruction_id=args.instruction_id or "").first():
        data["directive"] = progress.directive_data(directive)
        others = sum(each.pk != directive.receipt_id for each in shown)
        reply = progress.standing(directive) + (f"另有 {others} 份成员交的回执。" if others else "")
        return Result(reply, data, progress.card_of(directive))
    card = table(
        ["指令编号", "状态", "内容", "提交人", "时间"],
        (
            [
                each.tagged(each.instruction_id),
                badge(each.status),
                each.content,
                each.author_name,
                each.created_at,
            ]
            for each in shown
        ),
        more=reverse("receipts"),
    )
    none = f"{args.instruction_id or '目前'} 还没有回执。"
    return Result(counted(data, "份回执", none), data, card)


@operation(
    "交回执",
    permission="syslog:submit",
    writes=True,
    route=("POST", "api/receipts/submit"),
    undo=remove_again,
    examples=["提交回执 ZY-LANGDRIVE-2026-0325-001：Phase 3 完成"],
)
def submit_receipt(by: Call, args: NewReceipt) -> Result:
    """为一条指令提交回执。"""
    receipt = rows.add(by, Receipt(**dict(args)), "submit_receipt")
    return written(receipt, record_data(receipt))
