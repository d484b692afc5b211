"""Giving others one file of one's own, for good: on a ticket, or to a colleague.

Only rows are written, since a version's objects never change. Call it inside the write's lock.
"""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import Q, QuerySet

from accounts.errors import NotFound
from accounts.models import Developer
from audit.compiled import compiled
from audit.trail import image
from mindspace import filetypes, orphans
from mindspace.models import Artifact, Asset, Handout, Kind, Version

UPLOADED = (Kind.INPUT_IMAGE, Kind.INPUT_FILE)


def _assets(owner: Developer | int, session: str | None, **listed_as: object) -> QuerySet[Asset]:
    """Newest first. With no session, from the whole of the owner's space."""
    owned = Asset.objects.filter(owner=owner).select_related("current")
    if session is not None:
        listed_as |= {"package__owner": owner, "package__session": session}
    if listed_as:
        return owned.filter(pk__in=Artifact.objects.filter(**listed_as).values("asset"))
    return owned


def find(owner: Developer, session: str | None, typed: str) -> Asset:
    """By its id or that of a handout of it; or by name, in this conversation before any other."""
    handed_out = Handout.objects.filter(pk=typed).values("key")
    if asset := _assets(owner, None).filter(Q(pk=typed) | Q(current__key__in=handed_out)).first():
        return asset
    newest = dict(_assets(owner, session).reverse().values_list("name", "pk"))
    try:
        return _assets(owner, None).get(pk=newest[filetypes.name_meant(typed, newest)])
    except NotFound:
        if session is None:
            raise
        return find(owner, None, typed)


def newest(owner: Developer, session: str | None, most: int) -> list[Asset]:
    return list(_assets(owner, session)[:most])


def uploads(owner: Developer | int, session: str | None) -> QuerySet[Asset]:
    """Newest first."""
    return _assets(owner, session, kind__in=UPLOADED) if session else _assets(owner, None)


def unused_uploads(owner: Developer, session: str | None, since: datetime) -> list[Asset]:
    """Those that nobody has been given yet, newest first."""
    return _unused(owner.pk, session, since) if _saved_since(owner.pk, since) else []


@compiled
def _unused(owner: int, session: str, since: datetime) -> QuerySet[Asset]:
    given = Handout.objects.values("key")
    return uploads(owner, session).filter(created_at__gt=since).exclude(current__key__in=given)


@compiled
def _saved_since(owner: int, since: datetime) -> QuerySet[Asset, tuple[str]]:
    return Asset.objects.filter(owner=owner, created_at__gt=since).values_list("pk")[:1]


def hand_out(asset: Asset, recipient: Developer | None = None) -> Handout:
    content = image(asset.current, Handout.CONTENT)
    return Handout.objects.create(
        owner_id=asset.owner_id, recipient=recipient, name=asset.name, **content
    )


def take_back(handout_ids: Iterable[str]) -> None:
    for handout in Handout.objects.filter(pk__in=handout_ids):
        handout.delete()
        holders = [Version.objects.filter(asset__owner=handout.owner_id), Handout.objects.all()]
        if not any(rows.filter(key=handout.key).exists() for rows in holders):
            orphans.let_go(handout.version.keys)
