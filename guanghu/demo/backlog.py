"""A sample backlog, which the demo's managers are offered to import."""

import json
from pathlib import Path

from accounts.models import Developer
from audit.origin import the_system
from conversations.inbox import inbox_of
from conversations.notices import tell
from mindspace import facade

SAMPLE = Path(__file__).with_name("backlog.csv")


def offer_backlog() -> None:
    content = SAMPLE.read_text("utf-8").encode("utf-8-sig")  # or Excel would garble a download
    for manager in Developer.objects.managers():
        file = facade.save(
            the_system(), manager, str(inbox_of(manager).pk), "示例待办.csv", content
        )
        card = {
            "kind": "offer",
            "text": "导入示例待办",
            "operation": "import_tickets",
            "arguments": json.dumps({"file": file.asset_id}),
            "url": file.url,
        }
        tell(manager, "想看看工单多起来是什么样？这里有一份示例待办表，可以导进来试试。", card)
