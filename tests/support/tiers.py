"""`--tier quick` and `--tier database`: two parts of the suite, each for a purpose of its own."""

from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]

# What nearly every change passes through: sign-in, the gate, operations, approval and the audit.
QUICK = [
    "acceptance/test_manual.py",
    "accounts",
    "approvals/test_decisions.py",
    "audit",
    "conversations",
    "integrations/test_outbox.py",
    "intents/api/test_chat_route.py",
    "intents/api/test_idempotency.py",
    "intents/api/test_routes.py",
    "intents/chat/test_socket.py",
    "intents/dialogue/test_confirmations.py",
    "intents/operations",
    "intents/test_confirmation.py",
    "intents/test_rates.py",
    "intents/test_sandbox.py",
    "records",
]

# Where PostgreSQL and Redis can differ from SQLite and memory: triggers, locks, JSON, ordering,
# text matching, the widths and characters that a column takes, and pushes between processes.
DATABASE = [
    "admin",
    "audit",
    "autonomy/test_figures.py",
    "autonomy/test_tidying.py",
    "conversations",
    "integrations/test_outbox.py",
    "intents/api/test_idempotency.py",
    "intents/chat/test_socket.py",
    "intents/operations",
    "intents/test_bad_input.py",
    "intents/test_races.py",
    "intents/test_rates.py",
    "intents/test_turn.py",
    "mindspace/test_packages.py",
    "notion/test_reading.py",
    "operating/test_fuzzing.py",
    "operating/test_hints.py",
    "records",
    "routine",
]
# A test anywhere else that uses one of these races, or writes SQL.
DATABASE_NAMES = {"at_once", "connection", "ThreadPoolExecutor"}

# These start a browser or a whole installation, which is slow, and the same under either set-up.
APART = {"browser", "installation", "empty_installation", "demo_folder", "cluster"}


def pytest_addoption(parser):
    parser.addoption("--tier", choices=["quick", "database"], help="run only this part")


def pytest_sessionstart(session):
    if gone := [name for name in QUICK + DATABASE if not (TESTS / name).exists()]:
        raise pytest.UsageError(f"{__file__} names tests that are gone: {gone}")


def pytest_ignore_collect(collection_path, config):
    """Importing the other files would take a good part of the minute."""
    is_other = collection_path.match("test_*.py") and not _is_in(QUICK, collection_path)
    return (config.getoption("tier") == "quick" and is_other) or None


def pytest_collection_modifyitems(config, items):
    if tier := config.getoption("tier"):
        config.hook.pytest_deselected(items=[each for each in items if not _belongs(each, tier)])
        items[:] = [each for each in items if _belongs(each, tier)]


def _belongs(test, tier):
    if APART & set(test.fixturenames):
        return False
    if tier == "quick":
        return _is_in(QUICK, test.path)
    return _is_in(DATABASE, test.path) or DATABASE_NAMES & set(test.function.__code__.co_names)


def _is_in(names, path):
    return any(path.is_relative_to(TESTS / name) for name in names)
