"""Django's SQLite back end, with connections that outlive a request's thread.

A new connection reads the whole schema first, which is a third of a small request.
"""

import sqlite3
from collections import defaultdict
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from django.db.backends.sqlite3 import base

MOST_SPARE = 4

_spare: dict[str, list[sqlite3.Connection]] = defaultdict(list)


class DatabaseWrapper(base.DatabaseWrapper):
    reuses_connections = False  # only a server may: other commands replace the database's file

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()
        with suppress(IndexError):
            return _spare[self.alias].pop()
        return super().get_new_connection(conn_params)

    def create_cursor(self, name: str | None = None) -> Any:
        cursor = super().create_cursor(name)
        self._cursors.add(cursor)
        return cursor

    def _close(self) -> None:
        spare = _spare[self.alias]
        is_sound = not (self.errors_occurred or self.connection.in_transaction)
        if not (self.reuses_connections and is_sound and len(spare) < MOST_SPARE):
            return super()._close()  # type: ignore[misc, no-any-return]
        for cursor in list(self._cursors):
            cursor.close()  # one that is half read would keep the next request in the past
        return spare.append(self.connection)
