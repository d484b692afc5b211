"""Messengers in which people talk to 铸渊. Each is one module behind `interface.Messenger`.

The official SDKs are not used. Feishu's need an older `websockets` and weigh up to 130 MB, and
DingTalk's cannot be stopped, waits without timeouts and logs its ticket.
"""

from integrations.messengers.dingtalk import DingTalk
from integrations.messengers.feishu import Feishu
from integrations.messengers.interface import Messenger

MESSENGERS: dict[str, Messenger] = {each.key: each for each in (Feishu(), DingTalk())}


def set_up() -> list[Messenger]:
    return [each for each in MESSENGERS.values() if each.is_set_up()]
