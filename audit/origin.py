from dataclasses import dataclass, field
from typing import Any

from audit.models import Door, Entry, Environment


@dataclass(kw_only=True)
class Origin:
    """Who is acting and through which door. Every function that writes takes one, as `by`."""

    number: str
    name: str
    door: Door
    environment: str = Environment.PRODUCTION
    sentence: str = ""
    # What was asked for, if it came through the gate or the admin.
    operation: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    counted: bool = False
    undoing: str = ""  # the target of the entry being reverted, whose change is the revert
    entries: list[Entry] = field(default_factory=list, init=False)

    @property
    def request_entry(self) -> Entry | None:
        """The entry that stands for what was asked: it has the arguments, and it is counted."""
        return next((each for each in self.entries if each.operation == self.operation), None)

    @property
    def in_sandbox(self) -> bool:
        return self.environment == Environment.PREVIEW


def the_system(door: Door = Door.SYSTEM) -> Origin:
    return Origin(number="SYSTEM", name="系统", door=door)
