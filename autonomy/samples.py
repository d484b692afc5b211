"""Taking samples, adding them up and pruning them."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from itertools import accumulate, groupby, zip_longest

from django.utils import timezone

from audit.transactions import exclusive
from autonomy import memos
from autonomy.models import Problem, Sample
from autonomy.wording import duration
from conversations.models import Message

# Seconds. Stored histograms depend on these: a change needs a migration of the samples.
BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, math.inf)
KEPT = timedelta(days=35)
MESSAGES_EACH_ROUND = 5000


@dataclass
class Talk:
    sentences: int = 0
    not_understood: int = 0
    replies: list[int] = field(default_factory=list)  # how many took up to each of BOUNDS

    def add(self, other: "Talk | Sample") -> None:
        self.sentences += other.sentences
        self.not_understood += other.not_understood
        self.replies = [a + b for a, b in zip_longest(self.replies, other.replies, fillvalue=0)]

    @property
    def share_not_understood(self) -> float | None:
        return self.not_understood / self.sentences if self.sentences else None

    @property
    def slow_end(self) -> float | None:
        """The least bound that 95% of the replies kept."""
        if not self.sentences:
            return None
        return BOUNDS[bisect_left(list(accumulate(self.replies)), 0.95 * self.sentences)]

    @property
    def slow_end_in_words(self) -> str:
        if self.slow_end == math.inf:
            return f"可达 {duration(BOUNDS[-2])}以上"
        return f"不超过 {duration(self.slow_end)}" if self.slow_end else ""


def talk_in(samples: Iterable[Sample]) -> Talk:
    talk = Talk()
    for sample in samples:
        talk.add(sample)
    return talk


def talk_since(start: datetime) -> Talk:
    return talk_in(Sample.objects.filter(at__gte=_slot(start), sentences__gt=0))


def all_talk() -> tuple[Talk, float]:
    """Since the installation began, with the seconds that all its replies took."""
    totals = memos.values_of("talk")
    return Talk(**totals.get("talk", {})), totals.get("seconds", 0)


@exclusive()
def take(backlog: int, free_bytes: int, write_seconds: float) -> None:
    sample = _sample_at(timezone.now())
    sample.backlog = max(backlog, sample.backlog or 0)
    sample.free_bytes = min(free_bytes, sample.free_bytes or free_bytes)
    sample.write_seconds = max(write_seconds, sample.write_seconds or 0)
    sample.save()


@exclusive()
def tally_talk() -> None:
    """Counts each new sentence once. Writers take turns, so ids are committed in order."""
    unseen = Message.objects.filter(pk__gt=memos.values_of("talk").get("last", 0)).order_by("pk")
    rows = list(unseen.values_list("pk", "at", "took", "not_understood")[:MESSAGES_EACH_ROUND])
    if not rows:
        return
    total, seconds = all_talk()
    sentences = [
        (at, took, not_understood) for _, at, took, not_understood in rows if took is not None
    ]
    for slot, its_sentences in groupby(sentences, key=lambda sentence: _slot(sentence[0])):
        talk = Talk(replies=[0] * len(BOUNDS))
        for _, took, not_understood in its_sentences:
            talk.sentences += 1
            talk.not_understood += not_understood
            talk.replies[bisect_left(BOUNDS, took)] += 1
            seconds += took
        total.add(talk)
        sample = _sample_at(slot)
        talk.add(sample)
        sample.sentences, sample.not_understood = talk.sentences, talk.not_understood
        sample.replies = talk.replies
        sample.save()
    memos.remember("talk", last=rows[-1][0], talk=asdict(total), seconds=seconds)


@exclusive()
def prune() -> None:
    """A problem whose ticket may still be open stays, so that its return finds that ticket."""
    oldest = timezone.now() - KEPT
    Sample.objects.filter(at__lt=oldest).delete()
    Problem.objects.filter(ended_at__lt=oldest, ticket=None).delete()


def _slot(at: datetime) -> datetime:
    local = timezone.localtime(at)
    return local.replace(minute=local.minute // 10 * 10, second=0, microsecond=0)


def _sample_at(at: datetime) -> Sample:
    return Sample.objects.filter(at=_slot(at)).first() or Sample(at=_slot(at))
