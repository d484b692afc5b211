"""What is searched. Each app registers its sources in a module named `searched`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Model, QuerySet
from django.utils.module_loading import autodiscover_modules


class Document(NamedTuple):
    key: int
    text: str
    tags: Iterable[str] = ()  # found only by a word that is the whole of one


@dataclass(frozen=True)
class Source:
    """A model with growing integer keys. Its index is made by a migration: see `tables.create`."""

    model: type[Model]
    fields: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    read: Callable[[QuerySet[Any]], Iterable[Document]] | None = None  # if fields cannot say it
    is_edited: bool = False  # the audit then tells which rows have changed
    batch: int = 100  # rows that are indexed while the write lock is held once

    @property
    def label(self) -> str:
        return self.model._meta.label_lower

    @property
    def table(self) -> str:
        return f"search_{self.label.replace('.', '_')}"

    @property
    def rows(self) -> QuerySet[Any]:
        return self.model._base_manager.order_by("pk")

    def documents(self, rows: QuerySet[Any]) -> Iterator[Document]:
        if self.read:
            yield from self.read(rows)
            return
        count = len(self.fields)
        for key, *values in rows.values_list("pk", *self.fields, *self.tags).iterator():
            yield Document(key, "\n".join(values[:count]), values[count:])


_SOURCES: dict[type[Model], Source] = {}


def register(*sources: Source) -> None:
    _SOURCES.update({source.model: source for source in sources})


@cache
def sources() -> dict[type[Model], Source]:
    autodiscover_modules("searched")
    return _SOURCES
