"""One short message each working morning, to whoever has something due, overdue or waiting."""

from datetime import date

from django.utils.timezone import localtime

from accounts.actor import Actor
from accounts.models import Developer
from audit import days
from audit.models import Environment
from audit.origin import the_system
from audit.trail import record
from audit.transactions import exclusive
from conversations.notices import tell
from routine.agenda import Agenda, agenda_of
from routine.models import Morning

HOURS = range(9, 12)  # a server that was off at nine still sends it, but not in the afternoon


def send_due() -> None:
    now = localtime()
    today = now.date()
    if now.hour not in HOURS or not days.is_weekday(today):
        return
    people = Developer.objects.people().exclude(morning__is_wanted=False)
    for person in people.exclude(morning__seen_to_on=today):
        person.environment = Environment.PRODUCTION  # practice is never pressing
        _send(person, agenda_of(person), today)


@exclusive()
def _send(person: Developer, agenda: Agenda, today: date) -> None:
    morning, _ = Morning.objects.get_or_create(developer=person)
    if morning.seen_to_on == today or not morning.is_wanted:
        return
    morning.seen_to_on = today
    morning.save()
    if agenda.pressing:
        record(the_system(), "send_morning", f"给{person.name}发了早间消息")
        card = {"kind": "morning", "items": agenda.items}
        tell(person, f"早上好，{person.name}。{agenda.sentence}", card)


@exclusive()
def set_wanted(by: Actor, is_wanted: bool) -> None:
    morning, _ = Morning.objects.get_or_create(developer=by.developer)
    if morning.is_wanted != is_wanted:
        morning.is_wanted = is_wanted
        morning.save()
        record(by, "set_morning", f"{'打开' if is_wanted else '关闭'}了早间消息", row=morning)
