"""python -m benchmarks.stalls [NAME …]

Each row has an installation of its own. Times are against the bystander's median when idle.
"""

import signal
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import psycopg

from benchmarks.stalls import loads
from benchmarks.stalls.watching import Bystander, report
from tests.standins import github, llm, notion
from tests.standins.server import HANG, Fault
from tests.support.cluster import Cluster
from tests.support.doors import Caller, wait_until
from tests.support.installation import Installation

UNLIMITED = {"WRITES_PER_MINUTE": 100_000, "FILE_WRITES_PER_MINUTE": 100_000}
BYSTANDER = "DEV-002"


def _bystander(stack, site):
    site.api(loads.MANAGER).data("set_permission_level", dev_id=BYSTANDER, level=2)
    site.api(BYSTANDER).data("switch_environment", environment="production")
    bystander = Bystander(site.visit(BYSTANDER))
    stack.callback(bystander.leave)
    return bystander


def embedded(what, load, stack, folder, site=None):
    site = site or Installation(folder / "data")
    site.output("audit", "verify")  # makes the demo, which a busy machine may take a while to
    stack.callback(site.stop, signal.SIGKILL)
    site.start(**UNLIMITED)
    report(what, _bystander(stack, site), [site.process.pid], load(site))


def _cluster(stack, folder):
    cluster = stack.enter_context(Cluster(folder, demo=True, durable=True, **UNLIMITED)).start()
    site = cluster.installation
    site.url, site.log = cluster.webs[0].url, cluster.webs[0].log
    return cluster, site


def on_postgresql(what, load, stack, folder):
    cluster, site = _cluster(stack, folder)
    report(what, _bystander(stack, site), [cluster.webs[0].process.pid], load(site))


def services_hanging(stack, folder):
    services = workspace, hub, model = notion.Notion(), github.GitHub(), llm.Model()
    for service in services:
        stack.callback(service.start().stop)
    hub.push({"index.html": "光湖"})
    site = Installation(folder / "data")
    site.configure(NOTION_TOKEN=notion.TOKEN, NOTION_API_URL=workspace.url)
    site.configure(GITHUB_TOKEN=github.TOKEN, GITHUB_API_URL=hub.url, GITHUB_REPOSITORY=github.NAME)
    site.configure(LLM_BASE_URL=f"{model.url}/v1", LLM_API_KEY=llm.KEY, LLM_MODEL=llm.MODEL)
    site.output("notion", "setup", workspace.home_url)

    def load(site):
        manager, tab = site.api(loads.MANAGER), site.visit(loads.MANAGER).tab()

        wait_until(lambda: manager.data("query_repo_status")["commits"])

        def hang():
            for service in services:
                service.requests.clear()
                service.fail(Fault(HANG), times=None)
            manager.data("create_broadcast", content="今晚停机")
            tab.say("今天天气不错，你觉得我的小说该怎么开头")
            wait_until(lambda: workspace.requests)
            wait_until(lambda: hub.requests)
            wait_until(lambda: model.requests)
            time.sleep(10)

        return hang

    embedded("Notion, GitHub and the model hang", load, stack, folder, site)


def frozen_server(stack, folder):
    cluster, site = _cluster(stack, folder)
    frozen, manager = cluster.webs[1], site.api(loads.MANAGER)
    there = Caller(frozen.url, manager.headers["Authorization"].removeprefix("Bearer "))
    waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND objid = 1 AND NOT granted"

    with ThreadPoolExecutor() as threads, psycopg.connect(cluster.postgres.url) as holder:
        holder.execute("SELECT pg_advisory_xact_lock(1)")
        its_own = threads.submit(there.run, "create_ticket", title="冻住")
        wait_until(lambda: cluster.rows(waiting))
        frozen.process.send_signal(signal.SIGSTOP)
        holder.commit()  # the lock passes to the frozen server's write
        try:
            started = time.monotonic()
            status = manager.run("create_ticket", title="另一台").status_code
            other = f"a write on the other gets {status} after {time.monotonic() - started:.0f} s"
        finally:
            frozen.process.send_signal(signal.SIGCONT)
    outcome = f"{other}; its own, {its_own.result().status_code}"
    print(f"| one of two servers freezes in mid-write | {outcome} | | | | |")


ROWS = {
    "downloads": partial(embedded, "a 9.5 MiB site file, 100 times", loads.downloads),
    "video": partial(embedded, "20 visitors stop reading a 49 MiB video", loads.stalled_visitors),
    "images": partial(on_postgresql, "40 large images at once, PostgreSQL", loads.many_images),
    "webp": partial(embedded, "a WebP of 79 megapixels", loads.vast_webp),
    "release": partial(embedded, "preview and review, 1,000 files", partial(loads.release, 1000)),
    "large-release": partial(embedded, "the same, 10,000 files", partial(loads.release, 9990)),
    "messages": partial(embedded, "messages at the length limit", loads.longest_messages),
    "services": services_hanging,
    "frozen": frozen_server,
}

if __name__ == "__main__":
    print("| | 95th percentile | slowest | 95th when idle | memory added | kept |")
    print("|---" * 6 + "|")
    for name in sys.argv[1:] or ROWS:
        with ExitStack() as held:
            ROWS[name](held, Path(held.enter_context(tempfile.TemporaryDirectory())))
