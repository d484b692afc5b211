"""Noticing that a new ticket says what an open one already does."""

import re
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

from django.db.models import QuerySet

from accounts.names import name_key
from audit.compiled import compiled
from records.models import Ticket

LOOKED_AT = 200  # of the newest open tickets, so that filing takes no longer as they grow
ALIKE = 0.6  # the share of the two titles' letter pairs that is common to them
_BITS = 2039  # a prime; two unlike titles share one bit by chance, if any
_KIND = re.compile(r"^\W*(bug|需求|优化|问题|建议)\s*[:：\]】]", re.IGNORECASE)


def likely_original(ticket: Ticket) -> tuple[int, str] | None:
    """The number and title of the real, open ticket that is most like this one, if any is."""
    wanted, size = _pairs(ticket.title)
    best, original = ALIKE, None
    for number, title in _open_before(ticket.pk):
        theirs, their_size = _pairs(title)
        likeness = 2 * (wanted & theirs).bit_count() / (size + their_size or 1)
        if likeness > best:
            best, original = likeness, (number, title)
    return original


@compiled
def _open_before(number: int) -> QuerySet[Ticket, tuple[int, str]]:
    earlier = Ticket.objects.filter(closed_at=None, sandbox=False, deleted=False, pk__lt=number)
    still_open = earlier.exclude(status=Ticket.Status.DONE)  # an imported one may lack the date
    return still_open.values_list("pk", "title")[:LOOKED_AT]


@lru_cache(maxsize=2 * LOOKED_AT)
def _pairs(title: str) -> tuple[int, int]:
    """As bits, which compare far faster than sets, and their count.

    The single letters are among them, so that a word put in between costs little.
    """
    plain = name_key(_KIND.sub("", title))
    pieces = [*(letter for letter in plain if not letter.isascii()), *map("".join, pairwise(plain))]
    bits = sum({1 << crc32(piece.encode()) % _BITS for piece in pieces})
    return bits, bits.bit_count()
