"""Django's PostgreSQL back end, quick to recover when the server has restarted.

The stock one, with its health checks on, then fails requests for twenty seconds and more.
"""

from typing import Any

from django.db.backends.postgresql import base
from psycopg import OperationalError


class DatabaseWrapper(base.DatabaseWrapper):
    pool: Any

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own check sleeps after each dead connection, twice as long each time."""
        connection = super().get_new_connection(conn_params)
        try:
            self.pool.check_connection(connection)
        except OperationalError:
            self.pool.putconn(connection)
            self.pool.check()  # the others have probably died with it
            return super().get_new_connection(conn_params)
        return connection
