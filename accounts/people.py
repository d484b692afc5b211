"""Changes to a developer. Levels change in `onboarding.levels`."""

import re

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.dispatch import Signal
from django.utils import timezone

from accounts import live
from accounts.actor import Actor
from accounts.errors import Conflict, Invalid
from accounts.links import issue_link
from accounts.models import Developer, Level, Link
from accounts.names import name_key, plain_id, quoted
from audit.models import Environment
from audit.origin import Origin
from audit.trail import image, record
from audit.transactions import exclusive

NUMBER = re.compile(r"(?=.{3,20}$)[A-Z]+(-[A-Z0-9]+)+")

locked_out = Signal()  # for the apps above, which hand out tokens of their own


def free_number(typed: str) -> str:
    """The number in its usual spelling, if nobody has it."""
    number = plain_id(typed)
    if not NUMBER.fullmatch(number):
        raise Invalid(f"编号{quoted(number)}不太对，请写成 DEV-001 这样。")
    if name_key(number) in map(name_key, Developer.objects.values_list("number", flat=True)):
        raise Conflict(f"编号 {number} 已经有人用了。")
    return number


def next_number() -> str:
    taken = Developer.objects.filter(number__regex=r"^DEV-[0-9]+$")
    return f"DEV-{max((int(each.number[4:]) for each in taken), default=0) + 1:03}"


@exclusive()
def add_developer(
    by: Origin, number: str, name: str, level: int = Level.OBSERVER, *, is_agent: bool = False
) -> Developer:
    """A new account, with no password until an invitation sets one."""
    works_for_real = is_agent or level == Level.MANAGER
    developer = Developer(
        number=free_number(number),
        name=name,
        level=level,
        is_agent=is_agent,
        environment=Environment.PRODUCTION if works_for_real else Environment.PREVIEW,
    )
    if is_agent or level != Level.OBSERVER:
        developer.round = ""
    developer.set_unusable_password()
    developer.save()
    after = image(developer, ["number", "name", "level", "environment", "is_agent"])
    record(by, "add_developer", f"添加了{developer}", row=developer, after=after)
    return developer


@exclusive()
def change(
    by: Origin, developer: Developer, operation: str, summary: str, **values: object
) -> None:
    """Saves some of a developer's fields, with their audit entry."""
    developer.refresh_from_db(fields=list(values))
    before = image(developer, values)
    note_progress(developer, **values)
    record(by, operation, summary, row=developer, before=before, after=values)


def note_progress(developer: Developer, **values: object) -> None:
    """Saves how far someone has come. That is bookkeeping, with no audit entry of its own."""
    for field, value in values.items():
        setattr(developer, field, value)
    developer.save(update_fields=list(values))
    live.account_changed(developer)


def switch_environment(by: Actor, environment: Environment) -> None:
    summary = f"切到{environment.label}"
    change(by, by.developer, "switch_environment", summary, environment=environment)


@exclusive()
def set_active(by: Origin, developer: Developer, active: bool) -> None:
    if not active:
        require_another_manager(developer)
    if active != developer.is_active and not developer.is_agent:  # an agent is only stopped
        _lock_out(developer)
    summary = f"{'恢复' if active else '停用'}了{developer}"
    change(by, developer, "set_active", summary, is_active=active)


def _lock_out(developer: Developer) -> None:
    """Ends for good whatever opens this account without its password."""
    developer.links.all().delete()
    developer.tokens.all().delete()
    sessions = Session.objects.filter(expire_date__gt=timezone.now())
    theirs = [s.pk for s in sessions if s.get_decoded().get(SESSION_KEY) == str(developer.pk)]
    sessions.filter(pk__in=theirs).delete()
    locked_out.send(Developer, developer=developer)


def require_another_manager(developer: Developer) -> None:
    if list(Developer.objects.managers()) == [developer]:
        raise Conflict(f"{developer.name}是最后一位管理者，不能降级或停用。请先任命另一位管理者。")


@exclusive()
def reset_password(by: Origin, developer: Developer) -> str:
    """Ends the old password, sessions, tokens and links. Gives the link to a new password."""
    _lock_out(developer)
    developer.set_unusable_password()
    set_password(by, developer, developer.password, "清除")
    return issue_link(by, Link.Purpose.INVITE, developer)


@exclusive()
def set_password(by: Origin, developer: Developer, hashed: str, verb: str = "设置") -> None:
    """Takes the hash, as making one is too slow to do while other writers wait."""
    developer.password = hashed
    developer.save(update_fields=["password"])
    developer.links.all().delete()
    record(by, "set_password", f"{verb}了{developer}的密码", row=developer)
    live.account_changed(developer)
