"""The real settings, on a data folder of this process's own and with nothing from outside."""

import atexit
import os
import shutil
import tempfile
from contextlib import chdir
from unittest.mock import patch

from tests.support.servers import Postgres, Redis

for name in [name for name in os.environ if name.startswith("GUANGHU_")]:
    del os.environ[name]

_folder = tempfile.mkdtemp(prefix="guanghu-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ["GUANGHU_DATA_DIR"] = _folder
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = (
    "1"  # Playwright leaves an event loop in the test's thread
)

SERVER_URLS = {}
# TEST_SETUP=scaled runs the same tests on a PostgreSQL and a Redis of this process's own.
if os.environ.get("TEST_SETUP") == "scaled":
    for name, kind in [("GUANGHU_DATABASE_URL", Postgres), ("GUANGHU_REDIS_URL", Redis)]:
        _server = kind().start()
        atexit.register(_server.remove)
        SERVER_URLS[name] = _server.url

with chdir(_folder), patch.dict(os.environ, SERVER_URLS):  # away from any .env
    from guanghu.settings import *  # noqa: F403
    from guanghu.settings import EMBEDDED_DATABASE

EMBEDDED_DATABASE["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
