"""Linking a person's account in a messenger to their own, by a one-time code."""

import re
from datetime import timedelta
from typing import Any

from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import get_random_string, salted_hmac

from accounts import rates
from accounts.actor import Actor, acting
from accounts.errors import Conflict, Invalid
from accounts.models import Developer
from accounts.people import locked_out
from audit.folding import narrow
from audit.trail import record
from audit.transactions import exclusive
from conversations.messengers.models import Binding, BindingCode
from conversations.notices import tell
from integrations.messengers.interface import Messenger

CODE_LIFETIME = timedelta(minutes=10)
_CODE = re.compile(r"(?<![a-z])gh((?:[\s\-‐-―_]{0,3}\d){12})(?!\d)", re.IGNORECASE)


@exclusive()
def issue_code(by: Actor) -> str:
    """It ends the person's earlier code."""
    rates.require_talk_allowance(rates.uncounted_writes(by.number, ["issue_binding_code"]))
    parts = [get_random_string(4, "0123456789") for _ in range(3)]
    values = {"digest": _digest("".join(parts)), "expires_at": timezone.now() + CODE_LIFETIME}
    BindingCode.objects.update_or_create(values, developer=by.developer)
    record(by, "issue_binding_code", "领取了聊天软件的绑定码", row=by.developer)
    return "-".join(["GH", *parts])


def has_code(developer: Developer) -> bool:
    return BindingCode.objects.filter(developer=developer, expires_at__gt=timezone.now()).exists()


def code_in(text: str) -> str:
    """The digits of a code, however it was typed; or nothing."""
    found = _CODE.search(narrow(text[:200]))
    return re.sub(r"\D", "", found[1]) if found else ""


@exclusive()
def void(code: str) -> None:
    BindingCode.objects.filter(digest=_digest(code)).delete()


@exclusive()
def bind(messenger: Messenger, their_id: str, code: str) -> Binding:
    """It replaces the person's earlier account in that messenger."""
    live = BindingCode.objects.filter(expires_at__gt=timezone.now(), developer__is_active=True)
    if not (issued := live.filter(digest=_digest(code)).first()):
        raise Invalid("这个绑定码不对，或者已经用过、过期了。请到光湖的「我的账号」重新领一个。")
    developer, present = issued.developer, Binding.find(messenger, their_id)
    if present and present.developer != developer:
        raise Conflict(f"这个{present}已经绑定了{present.developer}。要换人，请先对我说「解绑」。")
    issued.delete()
    if present:
        return present
    developer.bindings.filter(kind=messenger.key).delete()
    warning = "如果不是你本人绑定的，请马上到「我的账号」解绑。"
    tell(developer, f"你的账号绑定了一个{messenger.label}账号。{warning}", link=reverse("account"))
    binding = Binding.add(messenger, their_id, developer=developer)
    record(acting(developer, messenger.door), "bind_messenger", f"绑定了{binding}", row=binding)
    return binding


@exclusive()
def unbind(by: Actor, binding: Binding) -> None:
    record(by, "unbind_messenger", f"解绑了{binding}", row=binding)
    binding.delete()


@receiver(locked_out)
def _forget(developer: Developer, **signal: Any) -> None:
    developer.bindings.all().delete()
    BindingCode.objects.filter(developer=developer).delete()


def _digest(code: str) -> str:
    return salted_hmac("binding", code, algorithm="sha256").hexdigest()
