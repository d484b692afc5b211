"""How a mirror is read, in words."""

from collections.abc import Iterator

from records.notion.fields import Edits
from records.notion.layout import Layout, Slot
from records.notion.models import Mirror
from records.notion.tables import KEY


def mapping_of(mirror: Mirror) -> Iterator[str]:
    layout = Layout(mirror)
    for field in layout.table.fields:
        if slot := layout.slots.get(field.name):
            yield f"{field.label} {_arrow(slot)} 「{slot.column.name}」（{slot.column.type}）"
            for option in slot.column.options if field.choices else []:
                yield f"    {option} = {slot.meanings.get(option, '？ 没有对应，不会带回光湖')}"
        elif field is KEY:
            yield f"{field.label} → 新增一列文本，用来认出每一行"
        elif field.added_if_missing and field.name not in mirror.columns:
            yield f"{field.label} → 新增一列"
        else:
            yield f"{field.label}：没有对应的列，不同步"


def _arrow(slot: Slot) -> str:
    if not slot.column.writable:
        return "←"
    return "↔" if slot.field.edits is Edits.TAKEN else "→"


def gaps_in(mirror: Mirror) -> Iterator[str]:
    """What a manager should put right."""
    layout = Layout(mirror)
    for field in layout.table.fields:
        slot = layout.slots.get(field.name)
        if not slot and mirror.columns.get(field.name):
            yield f"{field.label}对应的列被删除或改了类型"
        elif slot and field.choices and field.edits is Edits.TAKEN:
            for option in slot.column.options.keys() - slot.meanings.keys():
                yield f"「{slot.column.name}」列的选项「{option}」没有对应"
