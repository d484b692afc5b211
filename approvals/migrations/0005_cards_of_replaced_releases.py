from typing import Any

from django.db import migrations


def correct_cards(apps: Any, schema_editor: Any) -> None:
    """They still said 已上线, since a release did not use to know that it had been replaced."""
    alias = schema_editor.connection.alias
    releases = apps.get_model("approvals", "Release").objects.using(alias)
    messages = apps.get_model("conversations", "Message").objects.using(alias)
    for release in releases.exclude(replaced_by=None).select_related("replaced_by"):
        state = "已回滚" if release.replaced_by.restores_id else "上线过，已换下"
        subjects = [f"approval:{each.pk}" for each in release.approvals.all()]
        for message in messages.filter(subject__in=[f"release:{release.pk}", *subjects]):
            message.card |= {"state": state, "tone": "", "replacedBy": release.replaced_by_id}
            message.save(update_fields=["card"])


class Migration(migrations.Migration):
    dependencies = [("approvals", "0004_carry_sites_over"), ("conversations", "0001_initial")]

    operations = [migrations.RunPython(correct_cards, migrations.RunPython.noop)]
