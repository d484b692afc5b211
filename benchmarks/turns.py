"""A turn, a crowd, a thousand sockets and start-up, beside bare servers and opsdroid.

    python -m benchmarks.turns PATH/TO/opsdroid [--turns-only]

The contenders take turns in short rounds, so that all meet the same noise.
"""

import asyncio
import itertools
import json
import os
import re
import resource
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.contenders import ROOT, Bare, Guanghu, Opsdroid, running
from tests.support.doors import Caller
from tests.support.installation import Installation
from tests.support.servers import free_port

ROUNDS = 10
CROWD = 50
SOCKETS = 1000

ORDERS = ["帮我建一个工单，标题是{}", "提一个Bug：{}", "建个P1工单：{}", "麻烦开个工单，标题：{}"]
TROUBLES = ["目录错位", "保存以后字数没有更新", "封面在手机上被拉伸了", "评论区加载很慢"]
TITLES = (f"第{n}章{trouble}" for n, trouble in enumerate(itertools.cycle(TROUBLES)))
SENTENCES = (order.format(next(TITLES)) for order in itertools.cycle(ORDERS))


def report(what, ours, theirs, unit):
    others = "; ".join(f"{name} {figure:.3g} {unit}" for name, figure in theirs.items())
    ratios = "; ".join(f"{ours / figure:.2f}×" for figure in theirs.values())
    print(f"| {what} | {ours:.3g} {unit} | {others} | {ratios} |", flush=True)


async def medians(actions):
    """Milliseconds for each action. The first round only warms up."""
    times = defaultdict(list)
    for is_timed in [False] + [True] * ROUNDS:
        for name, action in actions.items():
            for _ in range(40):
                started = time.perf_counter()
                await action()
                times[name] += [1000 * (time.perf_counter() - started)] * is_timed
    return {name: median(each) for name, each in times.items()}


def parts_of_a_turn(installation):
    """Median milliseconds in the reader, and with the write lock held."""
    script = "from benchmarks.turn_parts import main; main()"
    parts = json.loads(installation.output("shell", "--no-imports", "-c", script))
    print(f"| of a turn, the reader | {parts['reader']:.2f} ms | | |")
    ceiling = f"at most {1000 / parts['lock']:.0f} writes/s on any number of servers"
    print(f"| of a turn, the write lock | {parts['lock']:.2f} ms | {ceiling} | |", flush=True)
    return parts


async def one_talker(contenders, reader):
    talkers = {name: await each.talker() for name, each in contenders.items()}
    figures = await medians({n: lambda t=t: t.say(next(SENTENCES)) for n, t in talkers.items()})
    ours = figures.pop("ours")
    report("a turn on the socket, median", ours, figures, "ms")
    report("the same, less the reader's time", ours - reader, figures, "ms")


async def over_rest(installation, bare_url):
    def posting(caller, path, body):
        async def post():
            assert caller.post(path, json=body()).json()["success"]

        return post

    with installation.api("TCS-0002") as ours, Caller(bare_url, "") as bare:
        bare.headers["Authorization"] = "Token benchmark"
        chat = {"conversationId": ours.say("你好")["conversationId"]}
        figures = await medians(
            {
                "/api/tickets/create": posting(
                    ours, "/api/tickets/create", lambda: {"title": next(TITLES)}
                ),
                "/api/chat": posting(ours, "/api/chat", lambda: chat | {"text": next(SENTENCES)}),
                "bare": posting(bare, "/api/create", lambda: {"title": next(TITLES)}),
            }
        )
    theirs = {"bare DRF view": figures.pop("bare")}
    for path, figure in figures.items():
        report(f"a ticket by `POST {path}`, median", figure, theirs, "ms")


async def crowd(contenders, reader=None):
    async def talk(talker):
        for _ in range(6):
            await talker.say(next(SENTENCES))

    crowds = {n: [await each.talker() for _ in range(CROWD)] for n, each in contenders.items()}
    rates = defaultdict(list)
    for _ in range(5):
        for name, talkers in crowds.items():
            started = time.perf_counter()
            await asyncio.gather(*map(talk, talkers))
            rates[name].append(6 * CROWD / (time.perf_counter() - started))
    figures = {name: median(each) for name, each in rates.items()}
    ours = figures.pop("ours")
    report(f"{CROWD} people at once", ours, figures, "turns/s")
    if reader:
        report(
            "the same, less the reader's time", 1 / (1 / ours - reader / 1000), figures, "turns/s"
        )


async def open_sockets(ours):
    talkers = [await ours.talker() for _ in range(SOCKETS)]
    with ours.installation.api("TCS-0002") as manager:
        started = time.perf_counter()
        await asyncio.to_thread(manager.data, "create_broadcast", content="今晚十点停机")
    async with asyncio.timeout(120):
        updates = await asyncio.gather(*(talker.socket.recv() for talker in talkers))
    seconds, reached = time.perf_counter() - started, sum("条未读" in each for each in updates)
    status = Path(f"/proc/{ours.installation.process.pid}/status").read_text()
    megabytes = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6
    outcome = f"{megabytes:.0f} MB at peak; a broadcast reached {reached} in {seconds:.1f} s"
    print(f"| {SOCKETS} people's open sockets | {outcome} | | |", flush=True)


def start_up(installation, folder):
    times = defaultdict(list)
    for _ in range(5):
        port = free_port()
        command = [sys.executable, ROOT / "manage.py", "start", "--demo", "--port", port]
        ours = running(
            command, f"http://127.0.0.1:{port}", env=os.environ | installation.environment
        )
        for name, server in {"ours": ours, "bare Django": Bare("page", folder).running}.items():
            with server as seconds:
                times[name].append(seconds)
    figures = {name: median(each) for name, each in times.items()}
    report("`guanghu start` to the first answer", figures.pop("ours"), figures, "s")


def main(opsdroid):
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 8192), most_files))
    print("| | 光湖 | beside | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        with ExitStack() as stack:
            installation = Installation(folder / "guanghu").start(WRITES_PER_MINUTE=100_000)
            stack.callback(installation.stop)
            others = {
                "bare consumer": Bare("socket", folder),
                "opsdroid": Opsdroid(opsdroid, folder),
            }
            bare_rest = Bare("rest", folder)
            for each in (*others.values(), bare_rest):
                stack.enter_context(each.running)
            contenders = {"ours": Guanghu(installation, 1 + CROWD), **others}
            reader = parts_of_a_turn(installation)["reader"]
            asyncio.run(one_talker(contenders, reader))
            asyncio.run(over_rest(installation, bare_rest.url))
            asyncio.run(crowd(contenders, reader))
        if "--turns-only" in sys.argv:
            return
        start_up(installation, folder)
        thousand = Installation(folder / "thousand").start()
        try:
            asyncio.run(open_sockets(Guanghu(thousand, SOCKETS)))
        finally:
            thousand.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
