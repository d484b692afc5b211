"""Adopting a database, keeping up with its columns, and correcting how they are read."""

from dataclasses import asdict
from itertools import count

from accounts.errors import Conflict, Invalid
from accounts.names import quoted
from audit.origin import Origin
from audit.trail import image, record
from audit.transactions import exclusive
from integrations.notion import client
from integrations.notion.sources import Source
from records.notion.fields import Field
from records.notion.layout import Layout, fits, guess_columns
from records.notion.models import Mirror
from records.notion.tables import KEY, TABLES, Table


@exclusive()
def propose(table: Table, source: Source, sandbox: bool) -> Mirror:
    """The mirror that this database would be, with its columns guessed. Notion is not touched."""
    if sandbox and not table.holds_records:
        raise Invalid(f"{table.label}没有沙箱数据库。")
    mirror = Mirror.objects.filter(source_id=source.id).first()
    if mirror and (mirror.table, mirror.sandbox) != (table.name, sandbox):
        if mirror.state == Mirror.State.ON or mirror.linked_pages.exists():
            raise Conflict(f"{mirror}已经用来放{purpose_of(mirror)}了，请换一个数据库。")
        mirror.delete()
        mirror = None
    mirror = mirror or Mirror(table=table.name, sandbox=sandbox, source_id=source.id)
    if mirror.state != Mirror.State.ON:
        mirror.state = Mirror.State.PENDING
    mirror.columns = mirror.columns or guess_columns(table.fields, source.columns)
    describe(mirror, source)
    mirror.save()
    return mirror


def purpose_of(mirror: Mirror) -> str:
    return f"{'沙箱' if mirror.sandbox else '正式'}的{TABLES[mirror.table].label}"


def refresh(mirror: Mirror) -> bool:
    """Reads the columns again, adding those of ours that it lacks. True if anything changed."""
    described = ["title", "url", "schema"]
    before = image(mirror, described)
    describe(mirror, source := Source.fetch(mirror.source_id))
    layout = Layout(mirror)
    lacking = [
        f for f in layout.table.fields if f.added_if_missing and f.name not in mirror.columns
    ]
    lacking += [KEY] * (KEY.name not in layout.slots)
    found = {}
    if lacking:
        found = _columns_for(lacking, source, set(mirror.columns.values()))
        describe(mirror, Source.fetch(mirror.source_id))
    elif image(mirror, described) == before:
        return False
    with exclusive():
        mirror.refresh_from_db(fields=["columns", "reconciled_at"])
        mirror.columns |= found
        if found:
            mirror.reconciled_at = None  # so that the rows that are there get their values
        mirror.save(update_fields=[*described, "columns", "reconciled_at"])
    return True


def describe(mirror: Mirror, source: Source) -> None:
    mirror.title, mirror.url = source.title, source.url
    mirror.schema = [asdict(column) for column in source.columns]


def _columns_for(fields: list[Field], source: Source, in_use: set[str]) -> dict[str, str]:
    """Their ids. A column of the team's own that has the name and does not fit is left as it is."""
    free = [column for column in source.columns if column.id not in in_use]
    found = guess_columns(tuple(fields), free)
    by_name = {column.name: column for column in source.columns}
    new: dict[str, Field] = {}
    for field in (each for each in fields if each.name not in found):
        for name in (f"{field.label} {n}" if n > 1 else field.label for n in count(1)):
            if name not in by_name:
                new[name] = field
                break
            if by_name[name] in free and fits(field, by_name[name]):  # from an earlier attempt
                found[field.name] = by_name[name].id
                break
    if new:
        added = client.add_columns(source.id, {name: each.schema for name, each in new.items()})
        found |= {each.name: added["properties"][name]["id"] for name, each in new.items()}
    return found


@exclusive()
def correct(
    by: Origin, mirror: Mirror, columns: dict[str, str], options: dict[str, dict[str, str]]
) -> None:
    """Sets {field: column id, or "" for none} and {field: {option: our value}}, for those named."""
    mirror.refresh_from_db()
    before = image(mirror, ["columns", "options"])
    # A field whose column would be added remembers that it was turned off.
    kept = [field.name for field in TABLES[mirror.table].fields if field.added_if_missing]
    chosen = {k: column for k, column in (mirror.columns | columns).items() if column or k in kept}
    require_sound(mirror, chosen)
    mirror.columns = chosen
    mirror.options = mirror.options | {
        name: mirror.options.get(name, {}) | meanings for name, meanings in options.items()
    }
    if (after := image(mirror, before)) != before:
        mirror.reconciled_at = None  # so that every row is read again in the new light
        mirror.save()
        summary = f"修改了 Notion 数据库{mirror}的列对应关系"
        record(by, "map_notion_columns", summary, row=mirror, before=before, after=after)


def require_sound(mirror: Mirror, chosen: dict[str, str]) -> None:
    layout = Layout(mirror)
    for field in layout.table.fields:
        column = layout.columns.get(chosen.get(field.name, ""))
        if field.type == "title" and not column:
            raise Invalid(f"{field.label}必须对应标题列。")
        if not column:
            continue
        if chosen[field.name] != mirror.columns.get(field.name) and not fits(field, column):
            raise Invalid(f"{quoted(column.name)}列的类型是 {column.type}，放不了{field.label}。")
        if list(chosen.values()).count(column.id) > 1:
            raise Invalid(f"{quoted(column.name)}列只能对应一项。")


@exclusive()
def switch(by: Origin, mirror: Mirror, on: bool) -> None:
    """Switching one on switches off the one that it replaces."""
    if on:
        same_purpose = Mirror.objects.filter(table=mirror.table, sandbox=mirror.sandbox)
        for other in same_purpose.exclude(state=Mirror.State.OFF).exclude(pk=mirror.pk):
            switch(by, other, on=False)
    before = image(mirror, ["state"])
    mirror.state = Mirror.State.ON if on else Mirror.State.OFF
    mirror.save(update_fields=["state"])
    summary = f"{'开始' if on else '不再'}把{purpose_of(mirror)}同步到 Notion 的{mirror}"
    after = image(mirror, ["state", "source_id", "columns"])
    record(by, "switch_notion_database", summary, row=mirror, before=before, after=after)
