"""A fresh database for each test. Transactions really commit, so threads and hooks work."""

import sqlite3
import uuid

import pytest
from django.contrib.auth.hashers import make_password
from django.core.management import call_command
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor

from accounts.models import Developer
from audit.origin import the_system
from audit.transactions import exclusive
from guanghu.demo.team import create_team
from records.agents import add_standing_agents

PASSWORD = "a lake of light"


def snapshot():
    """Gives the function that puts the database back as it is now."""
    return _postgres_snapshot() if connection.vendor == "postgresql" else _sqlite_snapshot()


def _sqlite_snapshot():
    copy = sqlite3.connect(":memory:", check_same_thread=False)
    connection.ensure_connection()
    connection.connection.backup(copy)

    def restore():
        connection.ensure_connection()
        copy.backup(connection.connection)

    return restore


def _postgres_snapshot():
    schema = f"copy_{uuid.uuid4().hex}"
    tables = connection.introspection.table_names()
    steps = ["SET LOCAL session_replication_role = replica"]  # no triggers, no foreign keys
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE SCHEMA {schema}")
        for table in tables:
            cursor.execute(f"CREATE TABLE {schema}.{table} AS TABLE {table}")
            steps += [f"DELETE FROM {table}", f"INSERT INTO {table} TABLE {schema}.{table}"]
        cursor.execute("SELECT sequencename, last_value FROM pg_sequences")
        steps += [
            f"SELECT setval('{name}', {last or 1}, {last is not None})"
            for name, last in cursor.fetchall()
        ]

    def restore():
        with exclusive(), connection.cursor() as cursor:
            cursor.execute(";".join(steps))

    return restore


@pytest.fixture(scope="session")
def snapshots(django_db_blocker):
    django_db_blocker.unblock()  # for good: the server's threads outlive a test
    call_command("migrate", verbosity=0)
    add_standing_agents(the_system())
    empty = snapshot()
    create_team(the_system(), make_password(PASSWORD))
    return {"empty": empty, "team": snapshot()}


@pytest.fixture
def database(snapshots):
    """Migrated, with the two standing agents and no people."""
    snapshots["empty"]()


@pytest.fixture
def team(database, snapshots):
    """The demo team. `team("小草莓", level=2, environment="production")` sets up and gives one."""
    snapshots["team"]()

    def member(name, **values):
        if values:
            Developer.objects.filter(name=name).update(**values)
        return Developer.objects.get(name=name)

    return member


@pytest.fixture
def unguarded(team):
    """The audit without the triggers that keep it from being changed."""
    with connection.cursor() as sql:
        if connection.vendor == "postgresql":
            sql.execute("ALTER TABLE audit_entry DISABLE TRIGGER USER")
            yield
            sql.execute("ALTER TABLE audit_entry ENABLE TRIGGER USER")
        else:  # the next test's database has them again
            sql.execute("SELECT name FROM sqlite_master WHERE name LIKE 'audit_entry_no_%'")
            for (name,) in sql.fetchall():
                sql.execute(f"DROP TRIGGER {name}")
            yield


@pytest.fixture
def old_database(tmp_path, settings, django_db_blocker):
    """Its migrations' executor, on a database of its own."""
    embedded = {"default": settings.EMBEDDED_DATABASE | {"NAME": tmp_path / "old.sqlite3"}}
    connections.settings["old"] = connections.configure_settings(embedded)["default"]
    with django_db_blocker.unblock():
        yield lambda: MigrationExecutor(connections["old"])
        connections["old"].close()
    del connections["old"], connections.settings["old"]
