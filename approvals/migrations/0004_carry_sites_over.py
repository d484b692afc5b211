from typing import Any

from django.db import migrations
from django.db.models.functions import Length


def carry_over(apps: Any, schema_editor: Any) -> None:
    """The sites' bytes stay where they are: `approvals.sites.upkeep` moves them later."""

    def rows(model: str) -> Any:
        return apps.get_model("approvals", model).objects.using(schema_editor.connection.alias)

    rows("Blob").update(size=Length("content"))
    rows("Version").update(is_whole=True)
    live: dict[int, int] = {}
    published = rows("Deploy").filter(target="production", status="succeeded").order_by("id")
    for module, release in list(published.values_list("module", "release")):
        rows("Release").filter(pk=live.get(module)).update(replaced_by=release)
        live[module] = release


class Migration(migrations.Migration):
    dependencies = [("approvals", "0003_sites_of_their_own")]

    operations = [migrations.RunPython(carry_over, migrations.RunPython.noop)]
