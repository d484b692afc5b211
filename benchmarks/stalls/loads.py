"""The heavy work. Each load sets itself up on an installation, and gives the work to be watched."""

import itertools
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from urllib.parse import urlsplit

import httpx

from benchmarks.releases import commit
from tests.support.doors import client_for
from tests.support.files import Space, picture

MANAGER = "TCS-0002"
MODULE = "status-board"
LONGEST_MESSAGE = 20_000
LONGEST_RELEASE = 600  # seconds
MIB = 1 << 20

_editions = (f"edition {number}" for number in itertools.count())


def _until(manager, status):
    deadline = time.monotonic() + LONGEST_RELEASE
    while True:
        release = manager.data("query_deployments", module=MODULE)["results"][0]
        if release["status"] == status:
            return release
        assert time.monotonic() < deadline and release["status"] != "failed", release
        time.sleep(0.5)


def _preview(manager):
    manager.data("deploy_to_preview", module=MODULE)
    return _until(manager, "previewed")["previewUrl"]


def _site_file(site, name, size):
    """A visitor to the preview, whose host name no resolver need know, and the file's path."""
    path = site.folder / "site" / MODULE / name
    path.write_bytes(os.urandom(size))
    commit(site.folder / "site", MODULE, 1, next(_editions))
    preview = urlsplit(_preview(site.api(MANAGER)))
    visitor = httpx.Client(**client_for(site.url, headers={"Host": preview.netloc}))
    return visitor, f"{preview.path.rstrip('/')}/{name}"


def downloads(site):
    visitor, path = _site_file(site, "photos.zip", 19 * MIB // 2)

    def download():
        for _ in range(100):
            with visitor.stream("GET", path) as response:
                assert sum(map(len, response.iter_raw())) == 19 * MIB // 2

    return download


def stalled_visitors(site):
    visitor, path = _site_file(site, "trailer.mp4", 49 * MIB)
    request = f"GET {path} HTTP/1.1\r\nHost: {visitor.headers['Host']}\r\n\r\n".encode()

    def open_and_stop_reading():
        with ExitStack() as visitors:
            for _ in range(20):
                line = visitors.enter_context(socket.create_connection(("127.0.0.1", site.port)))
                line.sendall(request)
                assert b" 200 " in line.recv(100)
                assert len(visitor.get(path, headers={"Range": "bytes=0-1"}).content) == 2
            time.sleep(2)

    return open_and_stop_reading


def _uploader(site):
    return Space(site.url, site.api(MANAGER).headers["Authorization"])


def many_images(site):
    image = picture("PNG", size=(6000, 6000))
    uploader = _uploader(site)
    names, images = ["插画.png"] * 40, [image] * 40
    return lambda: list(ThreadPoolExecutor(40).map(uploader.upload, names, images))


def vast_webp(site):
    image = picture("WEBP", size=(8900, 8900), lossless=True, method=0, quality=0)
    return partial(_uploader(site).upload, "地图.webp", image)


def release(files, site):
    commit(site.folder / "site", MODULE, files, next(_editions))
    manager = site.api(MANAGER)

    def preview_and_review():
        _preview(manager)
        manager.data("deploy_to_production", module=MODULE)
        _until(manager, "awaiting_approval")
        manager.data("withdraw_release", module=MODULE)

    return preview_and_review


def longest_messages(site):
    tab = site.visit(MANAGER).tab()
    texts = ["他说把工单关了以后再部署，可是没人知道为什么。", "建个工单：目录错位，", "啊"]
    return lambda: [tab.say((text * LONGEST_MESSAGE)[:LONGEST_MESSAGE]) for text in texts]
