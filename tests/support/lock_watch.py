"""Fails any test in which something slow is done while the write lock is held."""

import os
import sys
import tempfile
import traceback
from functools import wraps
from pathlib import Path
from pkgutil import resolve_name

import pytest

from audit.transactions import is_writing

ROOT = str(Path(__file__).parents[2])
CODE = (ROOT, sys.prefix, sys.base_prefix)  # modules and templates load when first used
OUTSIDE = {"socket.connect", "socket.getaddrinfo", "subprocess.Popen"}
FILES = {"open", "os.listdir", "os.scandir", "os.remove", "os.rename"}
SLOW = [
    "intents.dialogue.reading:read",
    "intents.directives.recognition:_read",
    "integrations.child:_Child.call",
]

_seen = []


def _note(what):
    ours = [each for each in traceback.extract_stack()[:-2] if each.filename.startswith(ROOT)]
    trail = (f"{Path(each.filename).stem}.{each.name}" for each in ours if ".venv" not in each[0])
    _seen.append(f"{what}: {' > '.join(trail)}")


def _is_data(path):
    """Every file store, repository and upload of a test is in the temporary folder."""
    path = "" if path is None or isinstance(path, int) else os.fsdecode(path)
    return path.startswith(tempfile.gettempdir()) and not path.startswith(CODE)


def _listen(event, details):
    if (event in OUTSIDE or (event in FILES and _is_data(details[0]))) and is_writing():
        _note(event)


def _watched(function):
    @wraps(function)
    def watched(*arguments, **options):
        if is_writing():
            _note(function.__qualname__)
        return function(*arguments, **options)

    return watched


@pytest.fixture(scope="session")
def _watching():
    sys.addaudithook(_listen)
    for name in SLOW:
        holder, _, attribute = name.replace(":", ".").rpartition(".")
        setattr(resolve_name(holder), attribute, _watched(resolve_name(name)))


@pytest.fixture(autouse=True)
def slow_under_lock(_watching):
    """What was seen so far. Whatever is left in it at the end fails the test."""
    _seen.clear()
    yield _seen
    assert not _seen, f"under the write lock, {_seen[0]}"
