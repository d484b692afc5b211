"""MindSpace's API as a client uses it, an S3 server, and the service as a process of its own."""

import io
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import quote

import httpx
from PIL import Image

from tests.support.doors import PATIENCE, client_for, wait_until
from tests.support.installation import MANAGE
from tests.support.servers import Server, free_port, program

API = "/api/mindspace/v1"
PAGE = "<!doctype html><h1>第一版</h1>"


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def refusal(response):
    return response.status_code, response.json()["message"]


def picture(format="PNG", size=(60, 40), mode="RGB", colour="teal", **options):
    output = io.BytesIO()
    Image.new(mode, size, colour).save(output, format, **options)
    return output.getvalue()


def memory_added(processes, work):
    """The most MiB by which any of these processes outgrows its present size. Linux only."""
    folders = [Path(f"/proc/{process.pid}") for process in processes]

    def peaks():
        statuses = ((folder / "status").read_text() for folder in folders)
        return [int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024 for status in statuses]

    for folder in folders:
        (folder / "clear_refs").write_text("5")  # starts the peak again from the present size
    before = peaks()
    work()
    return max(after - start for start, after in zip(before, peaks(), strict=True))


class Space(httpx.Client):
    """Whoever holds a token, on MindSpace's API."""

    def __init__(self, site, authorization):
        super().__init__(**client_for(f"{site}{API}", headers={"Authorization": authorization}))

    def ensure(self, session="s1", **more):
        asked = {"sessionId": session, **more}
        return ok(self.post("/conversation-packages/ensure", json=asked))["packageId"]

    def send_file(self, name, content, headers=None, **fields):
        files = {"file": (name, content)}
        return self.post("/assets/uploads", files=files, data=fields, headers=headers)

    def upload(self, name, content=b"words", **fields):
        return ok(self.send_file(name, content, **fields))

    def read_slowly(self, url):
        """The body's size, read after a pause in which a careless server would buffer it all."""
        with self.stream("GET", url) as response:
            time.sleep(1)
            return sum(map(len, response.iter_raw()))

    def page(self, title="report", html=PAGE, **more):
        return ok(self.post("/pages", json={"title": title, "html": html, **more}))

    def publish(self, page):
        return ok(self.post(f"/pages/{page['pageId']}/publish"))

    def artifacts(self, package):
        return ok(self.get(f"/conversation-packages/{package}/manifest"))["artifacts"]

    def grant(self, package, **asked):
        return ok(self.post(f"/conversation-packages/{package}/capabilities", json=asked))


class SeaweedFS(Server):
    STOP = signal.SIGKILL  # its orderly stop takes many seconds
    KEY, SECRET = "guanghu", "not/a+secret"

    def __init__(self):
        self.weed = program("weed")
        super().__init__()
        credentials = [{"accessKey": self.KEY, "secretKey": self.SECRET}]
        owner = {"name": "owner", "credentials": credentials, "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [owner]}))

    def url(self, prefix, secret=SECRET):
        where = f"endpoint=http://127.0.0.1:{self.port}&addressing=path"
        return f"s3://{self.KEY}:{quote(secret, safe='')}@files/{prefix}?{where}"

    def command(self):
        parts = ["master", "volume", "filer"]
        ports = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
        return [
            *(self.weed, "server", "-ip=127.0.0.1", "-dir=.", "-s3", "-s3.config=s3.json"),
            *(f"-{name}={free_port()}" for name in [*ports, "s3.port.grpc"]),
            *(f"-s3.port={self.port}", "-s3.port.iceberg=0", "-master.peers=none"),
            *("-master.telemetry=false", "-volume.max=50", "-volume.minFreeSpace=1MiB"),
            *(f"-{part}.localSocket={self.folder / part}.sock" for part in ("filer", "s3")),
        ]

    def is_ready(self):
        from django.core.files.storage import storages

        from guanghu.settings.files import storage_at

        assert self.process.poll() is None, self.log.read_text()[-2000:]
        store = storages.create_storage(storage_at(self.url("ready")))
        try:
            if not store.bucket.creation_date:
                store.bucket.create()
            return store.save("probe", io.BytesIO(b"probe"))
        except store.errors:
            return False


class Service:
    """`guanghu mindspace`, with these variables beside the test process's own."""

    def __init__(self, log, environment, *flags):
        self.log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, MANAGE, "mindspace", "--port", "0", *flags],
                env=os.environ | environment,
                cwd=log.parent,
                stdout=output,
                stderr=output,
            )
        wait_until(lambda: "已启动" in log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, log.read_text()
        self.url = re.search(r"已启动：(\S+)", log.read_text())[1]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait(PATIENCE)
