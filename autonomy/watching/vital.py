from dataclasses import dataclass
from datetime import timedelta


@dataclass(frozen=True)
class Vital:
    """One thing that is watched."""

    key: str
    subject: str
    # How long mending, or time alone, gets before a fault becomes a ticket.
    patience: timedelta = timedelta()
