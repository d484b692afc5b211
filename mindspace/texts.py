"""What files say, kept as passages so that they can be searched and read in parts."""

import time

from django.db.models import F, Q, QuerySet

from accounts.errors import Refusal
from audit import search
from audit.transactions import exclusive
from integrations.child import in_child
from mindspace import extraction, filetypes, storage
from mindspace.limits import MIB
from mindspace.models import Asset, FileText, Passage

LARGEST_READ = 30 * MIB


def unread(assets: QuerySet[Asset]) -> QuerySet[Asset]:
    kinds = (filetypes.PDF, filetypes.DOCX)
    wordy = Q(current__mime_type__startswith="text/") | Q(current__mime_type__in=kinds)
    return assets.filter(wordy).filter(Q(text=None) | ~Q(text__version=F("current")))


def read_unread(assets: QuerySet[Asset], seconds: float) -> None:
    """Newest first, and starts none after `seconds`. Not for inside a transaction."""
    deadline = time.monotonic() + seconds
    for asset in unread(assets).select_related("current")[:500]:
        if time.monotonic() > deadline:
            return
        _keep(asset, *_passages_of(asset))


def _passages_of(asset: Asset) -> tuple[list[str], bool]:
    """A store that is away is tried again later. A file that cannot be read is not."""
    version = asset.current
    if version.size > LARGEST_READ or storage.stat(version.key) is None:
        return [], False
    content = storage.get(version.key)
    try:
        return in_child(
            extraction.passages_in, content, version.mime_type, what="读取文件", seconds=20
        )
    except Refusal:
        return [], False


@exclusive()
def _keep(asset: Asset, passages: list[str], is_whole: bool) -> None:
    if unread(Asset.objects.filter(pk=asset.pk, current=asset.current)).exists():
        FileText.objects.filter(asset=asset).delete()
        text = FileText.objects.create(asset=asset, version=asset.current.pk, is_whole=is_whole)
        Passage.objects.bulk_create(
            Passage(file=text, number=number, text=each) for number, each in enumerate(passages, 1)
        )


def _passages_with(word: str, assets: QuerySet[Asset]) -> QuerySet[Passage]:
    present = Q(file__asset__in=assets.values("pk"), file__version=F("file__asset__current"))
    return Passage.objects.filter(search.matching(Passage, word), present)


def mentioning(assets: QuerySet[Asset], keyword: str) -> QuerySet[Asset]:
    """Those that have each word in their name or anywhere in their text."""
    names = list(assets.values_list("pk", "name")) if keyword else []
    found = assets
    for word in search.words_in(keyword):
        named = [key for key, name in names if search.has_all([word], name)]
        said = _passages_with(word, assets).values("file")
        found = found.filter(Q(pk__in=named) | Q(pk__in=said))
    return found


def excerpts(asset_ids: list[str], keyword: str) -> dict[str, tuple[int, str]]:
    """For each file whose text has one of the words, the first such passage's number and line."""
    found: dict[str, tuple[int, str]] = {}
    for word in search.words_in(keyword):
        rest = Asset.objects.filter(pk__in=set(asset_ids) - found.keys())
        hits = _passages_with(word, rest).order_by("-number").values_list("file", "pk")
        for passage in Passage.objects.filter(pk__in=dict(hits).values()):
            found[passage.file_id] = passage.number, search.excerpt(passage.text, keyword)
    return found


def not_searched(assets: QuerySet[Asset]) -> int:
    """Files with text that has not been read, or not all of it."""
    return unread(assets).count() + assets.filter(text__is_whole=False).count()
