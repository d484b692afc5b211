"""Keeping the wordings that people have explained. Only a manager lets one write, or spread."""

import re
from typing import Any

from django.db.models import Q
from django.urls import reverse

from accounts.errors import Conflict
from accounts.models import Developer
from audit.folding import narrow
from audit.masking import mask
from audit.origin import Origin, the_system
from audit.trail import image, record
from audit.transactions import exclusive
from autonomy.models import Wording
from conversations.notices import tell_managers

LONGEST = 100  # characters; nobody says a longer sentence twice
Reach = Wording.Reach


def key_of(sentence: str) -> str:
    """Width, case, spacing and a closing full stop mean nothing. A question mark does."""
    plain = narrow(sentence).casefold()
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(plain.split())).rstrip("。.!~")


def recall(speaker: Developer, sentence: str) -> Wording | None:
    """A person's own wording goes before the team's."""
    if len(sentence) > LONGEST:
        return None
    in_force = Q(reach=Reach.EVERYONE) | Q(reach=Reach.SPEAKER, speaker=speaker)
    found = Wording.objects.filter(in_force, key=key_of(sentence))
    return min(found, key=lambda each: each.reach != Reach.SPEAKER, default=None)


@exclusive()
def learn(speaker: Developer, sentence: str, *, writes: bool, **reading: Any) -> Wording | None:
    """`reading` is the operation, its arguments and their meaning. None if nothing is new."""
    key = key_of(sentence)
    if not 0 < len(key) <= LONGEST or len(sentence) > LONGEST or mask(sentence) != sentence:
        return None
    earlier = Wording.objects.filter(key=key, speaker=speaker).first()
    if earlier and (earlier.reach != Reach.NOBODY or earlier.meaning == reading["meaning"]):
        return None
    if earlier:  # not changed in place: a manager may have the old proposal open, and accept it
        forget(the_system(), earlier)
    is_only_proposal = writes and not Wording.objects.filter(reach=Reach.NOBODY).exists()
    reach = Reach.NOBODY if writes else Reach.SPEAKER
    wording = Wording.objects.create(
        sentence=sentence, key=key, speaker=speaker, writes=writes, reach=reach, **reading
    )
    summary = f"{'提议记住' if writes else '记住了'}{speaker.name}的说法：{wording}"
    after = image(wording, Wording.AUDITED)
    record(the_system(), "learn_wording", summary, row=wording, after=after)
    if is_only_proposal:  # one notice for however many come to wait
        text = f"{summary}。它会写入，要管理者在后台的「学到的说法」里采纳才生效。"
        tell_managers(text, link=reverse("admin:autonomy_wording_changelist"))
    return wording


@exclusive()
def accept(by: Origin, wording: Wording, reach: Wording.Reach) -> None:
    if wording.reach == reach:
        return
    rival = Wording.objects.filter(key=wording.key, reach=Reach.EVERYONE).first()
    if rival and reach == Reach.EVERYONE:
        raise Conflict(f"已经有一条对所有人生效的{rival}。要换的话，请先删掉它。")
    before = image(wording, Wording.AUDITED)
    wording.reach = reach
    wording.save(update_fields=["reach"])
    summary, after = f"采纳了说法{wording}，{reach.label}", image(wording, Wording.AUDITED)
    record(by, "accept_wording", summary, row=wording, before=before, after=after)


@exclusive()
def forget(by: Origin, wording: Wording) -> None:
    before = image(wording, Wording.AUDITED)
    record(by, "forget_wording", f"删掉了说法{wording}", row=wording, before=before)
    wording.delete()
