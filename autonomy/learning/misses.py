"""The sentences that 铸渊 most often fails to understand."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models.functions import Length
from django.utils import timezone

from audit.masking import mask
from autonomy.learning.wordings import LONGEST, key_of
from autonomy.models import Wording
from conversations.models import Message

DAYS = 30
MOST_READ = 5000
MOST_SHOWN = 50


@dataclass
class Miss:
    sentence: str
    last_at: datetime
    times: int = 0
    speakers: set[int] = field(default_factory=set)


def commonest() -> list[Miss]:
    """Long messages are left out: they do not recur, and may be someone's manuscript."""
    said = Message.objects.alias(length=Length("text")).filter(
        not_understood=True, at__gte=timezone.now() - timedelta(days=DAYS), length__lte=LONGEST
    )
    misses: dict[str, Miss] = {}
    for text, at, speaker in said.order_by("-id").values_list("text", "at", "speaker")[:MOST_READ]:
        miss = misses.setdefault(key_of(text), Miss(mask(text), at))
        miss.times += 1
        miss.speakers.add(speaker)
    for key in Wording.objects.filter(reach=Wording.Reach.EVERYONE).values_list("key", flat=True):
        misses.pop(key, None)
    return sorted(misses.values(), key=lambda each: -each.times)[:MOST_SHOWN]
