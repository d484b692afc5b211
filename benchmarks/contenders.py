"""The servers that `benchmarks.turns` compares, each on loopback in a process of its own."""

import asyncio
import itertools
import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from websockets.asyncio.client import connect

from tests.support.doors import PATIENCE, client_for
from tests.support.servers import free_port

ROOT = Path(__file__).parents[1]

CROWD = """
import json
from django.test import Client
from accounts.models import Developer
for n in range({count}):
    person = Developer.objects.create(
        number=f"DEV-{{1000 + n}}", name=f"作者{{n}}", level=2, environment="production", round=""
    )
    browser = Client()
    browser.force_login(person)
    print(json.dumps([browser.session.session_key, str(person.conversations.create().pk)]))
"""

OPSDROID_SKILL = """
from opsdroid.matchers import match_regex

def filing(pattern):
    @match_regex(pattern)
    async def skill(opsdroid, config, message):
        for kind in ("ticket", "audit", "message"):
            await opsdroid.memory.put(f"{kind}:{message.user}", message.text)
        await message.respond(f"answered {message.user}")
    return skill

file_ticket = filing(".*(工单|Bug)")
globals().update({f"other_{n}": filing(f"^命令{n} (.+)$") for n in range(29)})
"""


@contextmanager
def running(command, url, **options):
    """Gives the seconds until the server first answered."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with httpx.Client(**client_for(url)) as probe:
        started = time.perf_counter()
        with subprocess.Popen(list(map(str, command)), **quiet, **options) as process:
            try:
                while True:
                    assert process.poll() is None and time.perf_counter() - started < PATIENCE
                    with suppress(httpx.TransportError):
                        probe.get("/healthz")
                        break
                    time.sleep(0.01)
                yield time.perf_counter() - started
            finally:
                process.terminate()


class Talker:
    """One open socket. `frame(text, id)` is what the server expects; its answer holds the id."""

    def __init__(self, socket, frame, success):
        self.socket, self.frame, self.success = socket, frame, success

    async def say(self, text):
        id = uuid.uuid4().hex
        await self.socket.send(json.dumps(self.frame(text, id)))
        while id not in (answer := await asyncio.wait_for(self.socket.recv(), PATIENCE)):
            pass
        assert self.success in answer, answer


def _frame(text, id):
    return {"text": text, "id": id}


async def _socket(url, **options):
    address = url.replace("http", "ws", 1)
    return await connect(address, proxy=None, compression=None, open_timeout=PATIENCE, **options)


class Guanghu:
    def __init__(self, installation, people, urls=None):
        self.serve_from(urls or [installation.url])
        script = CROWD.format(count=people)
        lines = installation.output("shell", "--no-imports", "-c", script).splitlines()
        self.seats = iter(map(json.loads, lines))
        self.installation = installation

    def serve_from(self, urls):
        """People sit down at each in turn."""
        self.urls = itertools.cycle(urls)

    async def talker(self):
        session, conversation = next(self.seats)
        url = next(self.urls)
        cookie = {"Cookie": f"sessionid={session}"}
        socket = await _socket(
            f"{url}/ws/chat/{conversation}", origin=url, additional_headers=cookie
        )
        await socket.recv()
        return Talker(socket, _frame, "建好了")


class Bare:
    def __init__(self, door, folder, database=None):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        command = [sys.executable, "-m", "daphne", "-v0", "-b", "127.0.0.1", "-p", port]
        variables = {"BARE": door, "BARE_DATABASE": database or str(folder / f"{door}.sqlite3")}
        self.running = running(
            [*command, "benchmarks.bare.project:application"],
            self.url,
            env=os.environ | variables,
            cwd=ROOT,
        )

    async def talker(self):
        return Talker(await _socket(self.url), _frame, "rows")


class Opsdroid:
    """30 regex skills and three puts to its stock SQLite, which syncs each as fully as ours."""

    def __init__(self, program, folder):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        (folder / "filing.py").write_text(OPSDROID_SKILL)
        configuration = {
            "welcome-message": False,
            "module-path": str(folder),
            "logging": {"level": "error", "path": False},
            "web": {"host": "127.0.0.1", "port": port},
            "connectors": {"websocket": {"max-connections": 100}},
            "databases": {"sqlite": {"path": str(folder / "opsdroid.db")}},
            "skills": {"filing": {"path": str(folder / "filing.py"), "no-cache": True}},
        }
        (folder / "configuration.yaml").write_text(json.dumps(configuration))
        variables = os.environ | {"XDG_DATA_HOME": str(folder)}
        self.running = running([program, "start"], self.url, cwd=folder, env=variables)

    async def talker(self):
        with httpx.Client(**client_for(self.url)) as client:
            name = client.post("/connector/websocket").json()["socket"]
        socket = await _socket(f"{self.url}/connector/websocket/{name}")
        return Talker(socket, lambda text, id: {"message": text, "user": id, "socket": name}, "ans")
