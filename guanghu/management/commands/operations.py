from typing import Any

from django.core.management import BaseCommand

from accounts.access import LEVEL_OF
from intents.registry import OPERATIONS, Operation

INTRODUCTION = """# Operations

What 铸渊 can do. `guanghu operations` prints this page from the declarations.

The names are the same in chat replies, in [the API](api.md) and in a model's tool list. `?` marks
an optional argument, and ⚠ an operation that asks for a second confirmation. Approving a release is
no operation: only a signed-in person's click does it."""


class Command(BaseCommand):
    help = "以 Markdown 列出所有操作。"
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> str:
        heading = "| operation | arguments | needs | said as | own route |\n|---|---|---|---|---|"
        parts = [INTRODUCTION]
        for title, writes in [("Reads", False), ("Writes", True)]:
            rows = [_row(each) for each in OPERATIONS.values() if each.writes == writes]
            parts += [f"## {title}", "\n".join([heading, *sorted(rows)])]
        undoable = sorted(f"`{each.name}`" for each in OPERATIONS.values() if each.undo)
        return "\n\n".join([*parts, f"`revert_operation` can undo {', '.join(undoable)}."])


def _row(operation: Operation) -> str:
    schema = operation.arguments.model_json_schema()
    arguments = (
        f"`{name}{'' if name in schema.get('required', []) else '?'}`{_choices(field)}"
        for name, field in schema["properties"].items()
        if name not in ("page", "page_size")
    )
    needs = "anyone"
    if permission := operation.permission:
        needs = f"`{permission}` (level {LEVEL_OF[permission].value})"
    cells = [
        f"`{operation.name}`{' ⚠' if operation.is_dangerous else ''}",
        ", ".join(arguments),
        needs + ("" if operation.sandbox_form else ", in production"),
        " · ".join(operation.examples),
        "`{} /{}`".format(*operation.route) if operation.route else "",
    ]
    return f"| {' | '.join(cells)} |"


def _choices(field: dict[str, Any]) -> str:
    values = field.get("anyOf", [field])[0].get("enum")
    return f" {'/'.join(values)}" if values else ""
