"""Real PostgreSQL and Redis servers on loopback, which a test may stop and start again."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path
from random import SystemRandom

import pytest

from tests.support.doors import PATIENCE, wait_until

# A port must stay free until its server is up. So each worker has its own, below those that the
# system hands out.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_OWN_PORTS = range(10_000 + _WORKER, 32_000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))
_PORTS = cycle(SystemRandom().sample(_OWN_PORTS, len(_OWN_PORTS)))


def free_port():
    while True:
        port = next(_PORTS)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, debian)]))
    return found or pytest.skip(f"{name} is not installed")


def certify(folder):
    """Puts a self-signed fullchain.pem for 127.0.0.1 there, and its privkey.pem."""
    openssl = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=guanghu -keyout privkey.pem"
    openssl += " -out fullchain.pem -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(openssl.split(), cwd=folder, check=True, capture_output=True)


class Server:
    STOP = signal.SIGTERM
    user = None

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="guanghu-server-"))
        self.port, self.log = free_port(), self.folder / "output.log"
        if self.user:
            shutil.chown(self.folder, self.user)

    def _launch(self, *words):
        with self.log.open("a") as log:
            command = list(map(str, words))
            return subprocess.Popen(
                command, cwd=self.folder, user=self.user, stdout=log, stderr=log
            )

    def start(self):
        self.process = self._launch(*self.command())
        wait_until(self.is_ready)
        return self

    def stop(self):
        self.process.send_signal(self.STOP)
        self.process.wait(PATIENCE)

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)


class Postgres(Server):
    STOP = signal.SIGINT  # its fast shutdown, which does not wait for clients
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self, durable=False):
        initdb = program("initdb")
        super().__init__()
        self.durable = durable
        self.url = f"postgresql://guanghu@127.0.0.1:{self.port}/postgres"
        options = ["--username=guanghu", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8"]
        assert self._launch(initdb, "--no-sync", *options, "data").wait() == 0

    def crash(self):
        """Its immediate shutdown, after which it recovers from its log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(PATIENCE)
        self.start()

    def command(self):
        where = ["-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", self.folder]
        return [program("postgres"), *where, *([] if self.durable else ["-F"])]

    def is_ready(self):
        return (
            self._launch(
                program("pg_isready"), "-h", "127.0.0.1", "-p", self.port, "-U", "guanghu"
            ).wait()
            == 0
        )


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", self.port, "--save", ""]

    def is_ready(self):
        return self.order("ping") == ["PONG"]

    def flush(self):
        assert self.order("flushall") == ["OK"]

    def listeners(self, topic):
        return int(self.order("pubsub", "numsub", topic)[1])

    def order(self, *words):
        command = [program("redis-cli"), "-p", str(self.port), *words]
        return subprocess.run(command, capture_output=True, text=True).stdout.split()
