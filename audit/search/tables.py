"""The index in each database: FTS5 in SQLite, and GIN in PostgreSQL.

Chinese has no spaces and its words are mostly two characters, so a token is each character and
each pair of neighbours. SQLite matches a word's pairs as a phrase. PostgreSQL's phrases fail in
long texts, so there the tokens find candidates, and the folded text decides.
"""

import hashlib
import json
import string
from collections.abc import Collection, Sequence
from functools import lru_cache
from operator import add
from typing import Any

from django.db import connection
from django.db.migrations import RunPython

from audit.folding import fold
from audit.search.sources import Document

Sql = tuple[str, list[Any]]

# FTS5's ascii tokenizer splits only at these. Folded text never holds their full-width forms.
_UNSPLIT = {
    **dict.fromkeys([*range(33), 127], "\u3000"),
    **{ord(mark): chr(ord(mark) + 0xFEE0) for mark in string.punctuation},
}


def create(table: str, *, forgets: bool = False) -> RunPython:
    """A migration's step. An FTS5 table can drop a row only if it keeps the row's tokens."""

    def forwards(apps: Any, editor: Any) -> None:
        if editor.connection.vendor == "postgresql":
            editor.execute(
                f"CREATE TABLE {table} (rowid bigint PRIMARY KEY, tokens text[], folded text)"
            )
            editor.execute(f"CREATE INDEX ON {table} USING gin (tokens)")
        else:
            options = "" if forgets else ", content='', columnsize=0"
            editor.execute(
                f"CREATE VIRTUAL TABLE {table} USING fts5(tokens, tokenize=ascii{options})"
            )

    return RunPython(forwards, lambda apps, editor: editor.execute(f"DROP TABLE {table}"))


def _is_postgresql() -> bool:
    return connection.vendor == "postgresql"


def _pairs(text: str) -> list[str]:
    return list(map(add, text, text[1:]))


@lru_cache(1024)
def _tag(name: str) -> str:
    return hashlib.blake2b(fold(name).encode(), digest_size=6).hexdigest()


def row_of(document: Document) -> tuple[Any, ...]:
    text = fold(document.text).translate(_UNSPLIT)
    tokens = [*_pairs(text), *set(text), *map(_tag, document.tags)]
    if _is_postgresql():
        return document.key, list(set(tokens)), text
    return document.key, " ".join(tokens)


def insert(table: str, rows: Sequence[tuple[Any, ...]]) -> None:
    columns = ["rowid", "tokens", *["folded"] * _is_postgresql()]
    blanks = ", ".join(["%s"] * len(columns))
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({blanks})", rows)


def delete(table: str, keys: Collection[int]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(f"DELETE FROM {table} WHERE rowid = %s", [(key,) for key in keys])


def keys_without_rows(table: str, rows_table: str) -> list[int]:
    keys = table if _is_postgresql() else f"{table}_docsize"  # which spares reading the tokens
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT rowid FROM {keys} EXCEPT SELECT id FROM {rows_table}")
        return [key for (key,) in cursor.fetchall()]


def listed(keys: Collection[int]) -> Sql:
    """As one parameter, however many they are."""
    if _is_postgresql():
        return "SELECT unnest(%s::bigint[])", [list(keys)]
    return "SELECT value FROM json_each(%s)", [json.dumps(list(keys))]


def hits(table: str, words: Sequence[str], but: Collection[int], newest: int | None) -> Sql:
    """Selects the keys of the indexed rows that have every word."""
    spelled = [(word.translate(_UNSPLIT), _tag(word)) for word in words]
    values: list[Any]
    if _is_postgresql():
        test = "(tokens @> %s::text[] AND strpos(folded, %s) > 0 OR tokens @> %s::text[])"
        where = " AND ".join([test] * len(words))
        values = [v for word, tag in spelled for v in (_pairs(word) or [word], word, [tag])]
    else:
        where = f"{table} MATCH %s"
        phrases = (f'("{" ".join(_pairs(word)) or word}" OR "{tag}")' for word, tag in spelled)
        values = [" AND ".join(phrases)]
    if but:
        others, keys = listed(but)
        where, values = f"{where} AND rowid NOT IN ({others})", values + keys
    limit = f" ORDER BY rowid DESC LIMIT {newest:d}" if newest else ""
    return f"SELECT rowid FROM {table} WHERE {where}{limit}", values


def count(selection: Sql) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM ({selection[0]}) AS selected", selection[1])
        return int(cursor.fetchone()[0])


def tidy(table: str) -> None:
    """After filling it at once."""
    merging = f"INSERT INTO {table} ({table}) VALUES ('optimize')"
    with connection.cursor() as cursor:
        cursor.execute(f"ANALYZE {table}" if _is_postgresql() else merging)
