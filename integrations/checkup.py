"""What a check finds, for the health page and for `guanghu doctor`.

An app adds its own checks to the doctor in a module named doctor.py: a function under
`@check(heading)` that yields findings. A `Refusal` that it raises is shown as a fault.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from accounts.errors import Refusal
from audit.masking import mask


@dataclass(frozen=True)
class Finding:
    state: Literal["fine", "off", "fault"]
    sentence: str
    private: tuple[str, ...] = ()  # further lines, which the health page shows only to managers


def fine(sentence: str) -> Finding:
    return Finding("fine", sentence)


def off(sentence: str) -> Finding:
    """Something optional is not set up, or nothing is known yet."""
    return Finding("off", sentence)


def fault(sentence: str, *private: str) -> Finding:
    """The sentence says what is wrong and what to do about it."""
    return Finding("fault", mask(sentence), tuple(mask(line) for line in private if line))


Check = Callable[[], Iterable[Finding]]

CHECKS: dict[str, Check] = {}


def check(subject: str) -> Callable[[Check], Check]:
    def register(examine: Check) -> Check:
        CHECKS[subject] = examine
        return examine

    return register


def findings_of(examine: Check) -> Iterator[Finding]:
    """A refusal ends the check and counts as a fault."""
    try:
        yield from examine()
    except Refusal as refusal:
        yield fault(str(refusal))
