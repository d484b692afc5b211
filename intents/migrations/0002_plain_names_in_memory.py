from typing import Any

from django.db import migrations


def rename(apps: Any, editor: Any) -> None:
    """A choice between rival guesses is no longer offered, so one that waits is let go."""
    conversations = apps.get_model("conversations.Conversation").objects.using(
        editor.connection.alias
    )
    for pk, memory in conversations.values_list("pk", "memory").iterator():
        pending, puzzle = memory.pop("pending", None), memory.pop("puzzle", None)
        if pending and pending["awaited"] != "choice":
            pending["queue"] = pending.pop("errand")
            memory["pending"] = pending
        if puzzle:
            memory["for_model"] = puzzle | {"guesses": puzzle["guesses"][:1]}
        if pending or puzzle:
            conversations.filter(pk=pk).update(memory=memory)


class Migration(migrations.Migration):
    dependencies = [("intents", "0001_initial"), ("conversations", "0001_initial")]
    operations = [migrations.RunPython(rename)]
