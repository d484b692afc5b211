"""What is said to the door itself: linking and unlinking, and connecting a group."""

import re
from collections.abc import Callable
from functools import partial

from django.urls import reverse

from accounts.actor import acting
from accounts.errors import Refusal
from accounts.names import name_key
from audit.transactions import exclusive
from conversations.messengers import bindings, groups
from integrations import outbox
from integrations.messengers.interface import Incoming
from intents.doors.messengers.answering import Speaker

HOW_TO_BIND = (
    "我是铸渊，还不知道你是谁，所以什么都没做。"
    "请登录光湖，在「我的账号」领一个绑定码，私聊发给我，然后再说一遍。"
)
UNIDENTIFIED = "我是铸渊。我只能为本组织的成员办事；如果你是，请管理者确认这个机器人已经发布。"
CONNECTED = (
    "这个群连上光湖了。从现在起，群里所有人都能看到工单、日志和发布的消息，私人的事我仍然私聊回复。"
    "要停下，请管理者说「断开这个群」。"
)

_THIS_GROUP = "(?:这个|這個|本|此)?群聊?"
_CONNECT, _DISCONNECT, _UNBIND = (
    re.compile(f"[请請]?(?:{words})(?:一下|吧)?")
    for words in (
        f"(?:连接|連接|链接|接入|绑定){_THIS_GROUP}",
        f"(?:断开|斷開|解绑){_THIS_GROUP}",
        "解绑|解綁|解除绑定|取消绑定",
    )
)


def handle(speaker: Speaker, incoming: Incoming, job: outbox.Job) -> bool:
    """False if the message is one for the dialogue, from somebody who is known."""
    if not (act := _act_for(speaker, incoming)):
        return False
    with exclusive():
        try:
            act(speaker)
        except Refusal as refusal:  # caught here, so that its audit entry is kept
            speaker.tell(str(refusal))
        outbox.finish(job)
    return True


def _act_for(speaker: Speaker, incoming: Incoming) -> Callable[[Speaker], None] | None:
    if code := bindings.code_in(incoming.text):
        return partial(_bind, code)
    if not speaker.binding:
        return _explain
    words = name_key(incoming.text[:40])
    if _UNBIND.fullmatch(words):
        return _unbind
    if speaker.origin.group and _CONNECT.fullmatch(words):
        return partial(_connect, speaker.messenger.name_of_group(incoming))
    if speaker.origin.group and _DISCONNECT.fullmatch(words):
        return _disconnect
    return None


def _explain(speaker: Speaker) -> None:
    if not speaker.origin.person:  # there is no private way to them
        speaker.tell_where_they_spoke(UNIDENTIFIED)
    elif speaker.group:
        speaker.tell_where_they_spoke(HOW_TO_BIND)
    else:
        speaker.tell(HOW_TO_BIND, path=reverse("account"))


def _bind(code: str, speaker: Speaker) -> None:
    if speaker.origin.group:
        bindings.void(code)
    if not speaker.origin.person:
        _explain(speaker)
    elif speaker.origin.group:
        speaker.tell("绑定码发在群里，别人也看得到，所以我把它作废了。请重新领一个，私聊发给我。")
    else:
        speaker.binding = bindings.bind(speaker.messenger, speaker.origin.person, code)
        speaker.tell(
            f"绑定好了，你是{speaker.binding.developer}。以后在这里或者群里找我就行，"
            "通知也会发到这里。试试说「我的工单」；不想用了就说「解绑」。"
        )


def _unbind(speaker: Speaker) -> None:
    assert speaker.binding
    bindings.unbind(acting(speaker.binding.developer, speaker.messenger.door), speaker.binding)
    speaker.binding = None
    speaker.tell("解绑了。我不会再在这里替你办事，也不再往这里发通知。")


def _connect(name: str, speaker: Speaker) -> None:
    assert speaker.binding
    by = acting(speaker.binding.developer, speaker.messenger.door)
    groups.connect(by, speaker.messenger, speaker.origin.group, name)
    speaker.tell_where_they_spoke(CONNECTED)


def _disconnect(speaker: Speaker) -> None:
    assert speaker.binding
    by = acting(speaker.binding.developer, speaker.messenger.door)
    groups.disconnect(by, speaker.messenger, speaker.origin.group)
    speaker.tell_where_they_spoke("这个群断开了。以后在这里找我，我只私聊回复。")
