"""The reader by itself, with the demo's names and no records."""

from datetime import UTC, datetime

from guanghu.demo.team import MANAGER, NEWCOMERS
from intents.context import confirmed
from understanding.reader import is_write, understand
from understanding.types import NO_FOCUS, Context, Directory, Reading

DIRECTORY = Directory(
    people=(MANAGER, *NEWCOMERS),
    agents=(("AG-SY-01", "霜砚"), ("AG-ZY-01", "铸渊")),
    modules=tuple(
        (name, tuple(alias.split())) for own in NEWCOMERS.values() for name, alias in own.items()
    ),
)
WEDNESDAY = datetime(2027, 1, 6, 14, 10, tzinfo=UTC)


class NoRecords:
    def __getattr__(self, name):
        return lambda *arguments: []


def understood(text, focus=NO_FOCUS, directory=DIRECTORY, **more):
    if focus.tickets:
        more.setdefault("last", Reading("query_tickets"))
    more["confirmed"] = confirmed()
    return understand(text, Context(directory, WEDNESDAY, NoRecords(), "TCS-0002", focus, **more))


def orders(text, focus=NO_FOCUS):
    """What 铸渊 would act on, as (operation, arguments) pairs."""
    return [(order.operation, order.arguments) for order in understood(text, focus).orders]


def writes(text, focus=NO_FOCUS):
    return [order for order in orders(text, focus) if is_write(order[0])]


def readings(text):
    """What it would act on or offer."""
    heard = understood(text)
    return [(each.operation, each.arguments) for each in heard.orders + heard.suggestions]
