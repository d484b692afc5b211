from typing import Any

from django.db import migrations


def rename_in_totals(apps: Any, schema_editor: Any) -> None:
    """The running totals behind /metrics are stored as JSON under the same names."""
    memos = apps.get_model("integrations", "Snapshot").objects.using(schema_editor.connection.alias)
    for memo in memos.filter(name="autonomy:talk"):
        memo.value["talk"]["not_understood"] = memo.value["talk"].pop("puzzles")
        memo.save()


class Migration(migrations.Migration):
    dependencies = [("autonomy", "0002_wording"), ("integrations", "0001_initial")]

    operations = [
        migrations.RenameField("sample", "puzzles", "not_understood"),
        migrations.RunPython(rename_in_totals),
    ]
