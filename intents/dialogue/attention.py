"""What 它, 第二个, 她 and 不对 lean on."""

import re
from dataclasses import replace
from uuid import UUID

from django.db.models import QuerySet
from pydantic import BaseModel

from audit.compiled import compiled
from conversations.models import Conversation, Message, Status
from intents.gate import Verdict
from intents.registry import OPERATIONS
from understanding.types import NO_FOCUS, Focus, Reading

MOST_IN_A_GROUP = 200
PEOPLE = ("dev_id", "target", "assignee", "author")


class Attention(BaseModel, frozen=True):
    """A list stays in view while its tickets are dealt with one by one."""

    latest: Focus = NO_FOCUS
    listed: tuple[int, ...] = ()
    paged: Reading | None = None  # the last list that has pages
    group: tuple[int, ...] = ()  # those that the last message changed, or filed in a row
    person: str | None = None
    remark: str = ""  # the last message, if it ordered nothing
    last: Reading | None = None  # the last order that was done
    made: int | None = None  # the number of the record that it made
    entry: int | None = None
    clock: int = 0  # of the conversation, after the last turn

    @property
    def ticket(self) -> int | None:
        return self.latest.tickets[0] if len(self.latest.tickets) == 1 else None

    def after(self, operation: str, verdict: Verdict, speaker: str, is_first: bool) -> "Attention":
        named, data = verdict.arguments, verdict.result.data
        people = (named[each] for each in PEOPLE if isinstance(named.get(each), str))
        others = (each for each in people if each not in (None, speaker, "ALL", "NONE"))
        changes: dict[str, object] = {"person": next(others, self.person)}
        if verdict.status == Status.DONE:
            made = data.get("id") if isinstance(data, dict) else None
            changes["made"] = made if isinstance(made, int) else None
            changes["last"] = Reading(operation, named)
            if "page" in OPERATIONS[operation].arguments.model_fields and "ticket" not in named:
                changes["paged"] = changes["last"]
            changes["entry"] = verdict.entry.id if verdict.entry else None
        elif verdict.status not in (Status.ASK, Status.CONFIRM):
            changes |= {"last": None, "made": None, "entry": None}
        if (focus := self._focus_after(operation, verdict)) is not None:
            stays = focus.tickets and {*focus.tickets} <= {*self.listed} and _names_tickets(named)
            written = focus.tickets if OPERATIONS[operation].writes else ()
            files_more = self.last and self.last.operation == operation == "create_ticket"
            earlier = self.group if files_more or not is_first else ()
            group = tuple(dict.fromkeys(earlier + written))[-MOST_IN_A_GROUP:]
            listed = self.listed if stays else group if written else focus.tickets
            changes |= {"latest": focus, "listed": listed, "group": group}
        return self.model_copy(update=changes)

    def _focus_after(self, operation: str, verdict: Verdict) -> Focus | None:
        """None if 它 still means what it did."""
        named, shown = verdict.arguments, verdict.result.focus
        its_own = Focus((named["ticket"],)) if isinstance(named.get("ticket"), int) else None
        if verdict.status != Status.DONE:  # what was named may not exist; 它 means nothing older
            return its_own or (None if verdict.status in (Status.ASK, Status.CONFIRM) else NO_FOCUS)
        if shown := shown or its_own:
            return replace(shown, module=shown.module or named.get("module"))
        made_or_listed = OPERATIONS[operation].writes or (verdict.result.card or {}).get("rows")
        return Focus(module=named.get("module")) if made_or_listed else None

    def turned_to(self, tickets: tuple[int, ...], person: str | None = None) -> "Attention":
        """To what is spoken of, though nothing is done about it."""
        latest = Focus(tickets, self.latest.module) if tickets else self.latest
        return self.model_copy(update={"latest": latest, "person": person or self.person})

    def caught_up(self, conversation: Conversation) -> "Attention":
        """Under a notice about a ticket, 它 is that ticket."""
        if conversation.clock == self.clock:
            return self
        for (text,) in _pushed_since(conversation.pk, self.clock):
            if numbers := tuple(dict.fromkeys(map(int, re.findall(r"工单 #(\d{1,12})", text)))):
                if numbers == self.latest.tickets:
                    break
                return Attention(
                    latest=Focus(numbers), listed=numbers, paged=self.paged, person=self.person
                )
        return self


@compiled
def _pushed_since(conversation: UUID, clock: int) -> QuerySet[Message, tuple[str]]:
    later = Message.objects.filter(conversation=conversation, number__gt=clock)
    return later.filter(speaker=None, status="").order_by("-number").values_list("text")[:5]


def _names_tickets(arguments: dict[str, object]) -> bool:
    return "ticket" in arguments or "tickets" in arguments
