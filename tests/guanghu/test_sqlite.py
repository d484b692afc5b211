import sqlite3

import pytest

from guanghu.sqlite import base


@pytest.fixture
def connect(snapshots, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(base.DatabaseWrapper, "reuses_connections", True)
    monkeypatch.setitem(base._spare, "trial", [])
    usual = {"AUTOCOMMIT": True, "TIME_ZONE": None, "CONN_MAX_AGE": 0, "CONN_HEALTH_CHECKS": False}
    database = settings.EMBEDDED_DATABASE | usual | {"NAME": tmp_path / "trial.sqlite3"}
    return lambda: base.DatabaseWrapper(database, "trial")


def test_a_reused_connection_sees_what_was_written_since(connect, tmp_path):
    first, second = connect(), connect()
    first.cursor().execute("CREATE TABLE numbers AS VALUES (1), (2), (3)")
    abandoned = first.cursor()
    abandoned.execute("SELECT * FROM numbers").fetchone()
    reused = first.connection
    first.close()
    with sqlite3.connect(tmp_path / "trial.sqlite3") as other:
        other.execute("INSERT INTO numbers VALUES (4)")
    assert second.cursor().execute("SELECT count(*) FROM numbers").fetchone() == (4,)
    assert second.connection is reused
