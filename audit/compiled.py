"""Queries that are compiled once, for the few that every turn runs.

The ORM takes ten times as long to build a small query as the database takes to answer it.
"""

from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Model, QuerySet, Value
from django.db.models.query import get_related_populators  # type: ignore[attr-defined]

T = TypeVar("T")


def compiled(build: Callable[..., QuerySet[Any, T]]) -> Callable[..., list[T]]:
    """Turns a function that builds a queryset into one that fetches its rows or value tuples.

    Positional arguments are values to compare with, never None: `build` sees only placeholders.
    Keyword arguments may shape the query, and each combination is compiled on its own.
    """
    statements: dict[tuple[Any, ...], _Select] = {}

    @wraps(build)
    def fetch(*values: Any, **shape: Any) -> list[T]:
        key = (*map(type, values), *shape.items())
        if key not in statements:
            slots = [_Slot(place, value) for place, value in enumerate(values)]
            statements[key] = _Select(build(*slots, **shape))
        return statements[key].fetch(values)

    return fetch


class _Slot(Expression):
    def __init__(self, place: int, example: Any) -> None:
        super().__init__(Value(example).output_field)
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class _Select:
    def __init__(self, rows: Any) -> None:
        compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        self.converters = compiler.get_converters(columns).items()
        self.model = None if rows._fields else rows.model
        if self.model:
            own = compiler.klass_info["select_fields"]
            self.names = [columns[place].target.attname for place in own]
            self.own = slice(own[0], own[-1] + 1)
            self.related = get_related_populators(compiler.klass_info, compiler.select, rows.db)

    def fetch(self, values: Sequence[Any]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        parameters = [
            each.output_field.get_db_prep_value(values[each.place], connection)
            if type(each) is _Slot
            else each
            for each in self.parameters
        ]
        with connection.cursor() as cursor:
            cursor.execute(self.sql, parameters)
            rows = cursor.fetchall()
        if self.converters:
            rows = [self._converted(list(row), connection) for row in rows]
        return [self._instance(row) for row in rows] if self.model else rows

    def _converted(self, row: list[Any], connection: Any) -> tuple[Any, ...]:
        for place, (converters, column) in self.converters:
            for convert in converters:
                row[place] = convert(row[place], column, connection)
        return tuple(row)

    def _instance(self, row: Sequence[Any]) -> Model:
        assert self.model
        instance: Model = self.model.from_db(DEFAULT_DB_ALIAS, self.names, row[self.own])
        for related in self.related:
            related.populate(row, instance)
        return instance


def insert(*rows: Model) -> None:
    """As `bulk_create` does, for a few rows of one model whose values are all plain."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, fields = _insertion(type(rows[0]), len(rows), rows[0].pk is not None)
    values = [f.get_db_prep_save(f.pre_save(row, True), connection) for row in rows for f in fields]
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        for row, (pk,) in zip(rows, cursor.fetchall(), strict=True):
            row.pk = row.pk or pk
            row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


@cache
def _insertion(model: Any, count: int, has_pk: bool) -> tuple[str, list[Any]]:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if has_pk or not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    places = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * count)
    sql = f'INSERT INTO "{meta.db_table}" ({columns}) VALUES {places} RETURNING "{meta.pk.column}"'
    return sql, fields


def update(model: type[Model], where: dict[str, Any], **changes: Any) -> int:
    """As `filter(**where).update(**changes)` does, where each condition is an equality."""
    if any(isinstance(value, Expression) for value in changes.values()):
        return model._default_manager.filter(**where).update(**changes)
    connection = connections[DEFAULT_DB_ALIAS]
    sql, fields = _updating(model, tuple(changes), tuple(where))
    given = zip(fields, [*changes.values(), *where.values()], strict=True)
    with connection.cursor() as cursor:
        cursor.execute(sql, [field.get_db_prep_save(value, connection) for field, value in given])
        return int(cursor.rowcount)


@cache
def _updating(model: Any, changed: tuple[str], compared: tuple[str]) -> tuple[str, list[Any]]:
    fields = [model._meta.get_field(name) for name in (*changed, *compared)]
    terms = [f'"{field.column}" = %s' for field in fields]
    changes, where = ", ".join(terms[: len(changed)]), " AND ".join(terms[len(changed) :])
    return f'UPDATE "{model._meta.db_table}" SET {changes} WHERE {where or "TRUE"}', fields
