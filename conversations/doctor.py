"""Checks of the ways in which notices leave the app. They send nothing."""

from collections.abc import Iterator
from functools import partial

from django.conf import settings

from conversations.messengers.models import Binding, TeamGroup
from conversations.models import NoticeAddress
from integrations import mail
from integrations.checkup import Finding, check, fault, fine, off
from integrations.messengers import MESSENGERS, connection
from integrations.messengers.interface import Messenger
from integrations.outbox.services import state_of


@check("邮件")
def mail_server() -> Iterator[Finding]:
    if not (settings.EMAIL_HOST or settings.EMAIL_HOST_USER):
        yield off("没有设置，不会发邮件。")
        return
    mail.try_signing_in()
    yield fine(f"连上了 {settings.EMAIL_HOST}，发件人是 {settings.DEFAULT_FROM_EMAIL}。")


@check("通知地址")
def notice_addresses() -> Iterator[Finding]:
    """A robot can only be tried by posting in its group, so this reports its latest notice."""
    addresses = NoticeAddress.objects.filter(developer__is_active=True).select_related("developer")
    if not addresses:
        yield off("还没有人设置。每个人可以在「我的账号」里填邮箱或群机器人。")
    for address in addresses:
        whose = f"{address.developer.name}的{address.get_kind_display()}"
        if address.trouble:
            yield fault(f"{whose}：{address.trouble}")
        elif address.unsent.exists():
            yield off(f"{whose}：还有通知在排队。")
        else:
            yield fine(f"{whose}：最近一条通知发出去了。")


def _messenger(messenger: Messenger) -> Iterator[Finding]:
    """It opens no socket, which would take messages away from the running one."""
    if not messenger.is_set_up():
        yield off(f"没有设置，不能在{messenger.label}里找铸渊。")
        return
    messenger.socket_address()
    people = Binding.in_use().filter(kind=messenger.key).select_related("developer")
    groups = TeamGroup.in_use().filter(kind=messenger.key)
    yield fine(f"应用的凭证有效。绑定了 {len(people)} 个人，连接了 {len(groups)} 个群。")
    listening = connection.observe(messenger)
    # The doctor is usually asked before the restart that puts new settings to work.
    yield (
        listening
        if listening.state == "fine"
        else off(" ".join([listening.sentence, *listening.private]))
    )
    if (state := state_of(messenger.service)).failures_in_a_row:
        yield fault(f"消息发不出去：{state.trouble}")
    yield from (fault(f"{it.developer.name}的{it}：{it.trouble}") for it in people if it.trouble)
    yield from (fault(f"{it}：{it.trouble}") for it in groups if it.trouble)


for _each in MESSENGERS.values():
    check(_each.label)(partial(_messenger, _each))
