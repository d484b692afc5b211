"""Operations, pages and whole-database jobs on a large installation, against the demo.

    python -m benchmarks.large_data [--keep FOLDER] [--only PART ...] [--matching TEXT] [--cpu]

Three installations run side by side and take turns. The demo's lists have a handful of rows, so
"filled" has just enough data to fill most pages: against it, a ratio shows the cost of size alone.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median

from tqdm import tqdm

from benchmarks import large_data_cases as cases
from tests.support.installation import MANAGE, Installation

ROUNDS = 9
SLOW = 2  # seconds; a case that has taken this long in all stops after three rounds
# Tickets, audit entries, and messages in one conversation.
SIZES = {
    "demo": (0, 0, 0),
    "filled": (500, 2_000, 60),
    "tenth": (10_000, 100_000, 1_000),
    "large": (100_000, 1_000_000, 10_000),
}
TARGETS = {"reads": 1.5, "searches": 3, "writes": 1.5}


class Site(Installation):
    def __init__(self, folder):
        super().__init__(folder)
        self.tickets, self.entries, _ = sizes = SIZES[folder.name]
        self.tally = folder.with_suffix(".queries")
        self.environment |= {"QUERY_TALLY": str(self.tally), "PYTHONPATH": str(MANAGE.parent)}
        if self.tickets and not folder.exists():
            print(f"Building {folder.name}…", file=sys.stderr)
            builder = [sys.executable, "-m", "benchmarks.large_data_build"]
            subprocess.run([*builder, folder, *map(str, sizes)], check=True)

    def _launch(self, launcher, *words, **options):
        command = [sys.executable, "-m", "benchmarks.large_data_server", *words, *self.flags]
        environment = os.environ | self.environment
        return launcher(command, env=environment, cwd=self.folder.parent, text=True, **options)

    def open_doors(self, stack):
        stack.callback(self.start(WRITES_PER_MINUTE=100_000, FILE_WRITES_PER_MINUTE=100_000).stop)
        people = [cases.MANAGER, cases.LEARNER]
        self.callers = {number: self.api(number) for number in people}
        self.visitors = {number: self.visit(number) for number in people}
        if not self.tickets:  # the builder does this for the others
            self.callers[cases.MANAGER].data("set_permission_level", dev_id=cases.LEARNER, level=1)
        self.chat = self.visitors[cases.MANAGER].get("/").url.path.split("/")[-1]
        self.tabs = {cases.LEARNER: stack.enter_context(self.visitors[cases.LEARNER].tab())}
        page = self.visitors[cases.MANAGER].get(f"/chat/{self.chat}").text
        clock = page.partition('data-clock="')[2].partition('"')[0]
        tab = self.visitors[cases.MANAGER].tab(self.chat, after=int(clock))
        self.tabs[cases.MANAGER] = stack.enter_context(tab)
        stack.callback(self.read_pushes)
        manager = self.callers[cases.MANAGER]
        manager.data("update_ticket", ticket=2, add_labels=["安卓"])
        manager.data("log_maintenance", content="可以回滚的一条")
        self.entry = manager.listed("id", "query_audit", dev_id=cases.MANAGER)[0]
        return self

    def read_pushes(self):
        for tab in self.tabs.values():
            with suppress(TimeoutError):
                while True:
                    tab.socket.recv(0)


def wall_clock(site):
    return time.perf_counter()


def server_cpu(site):
    return time.clock_gettime(~site.process.pid << 3 | 2)  # what clock_getcpuclockid(3) gives


def measure(case, sites, clock):
    """Each site's median milliseconds, and its fewest queries: background work only adds some."""
    seconds, queries = defaultdict(list), defaultdict(list)
    for round in range(ROUNDS + 1):
        for site in sites:
            site.read_pushes()
            asked, began = site.tally.stat().st_size, clock(site)
            case(site, round)
            if round:  # the first only warms up
                seconds[site].append(clock(site) - began)
                queries[site].append(site.tally.stat().st_size - asked)
        if round >= 3 and sum(seconds[sites[-1]]) > SLOW:
            break
    return [median(seconds[s]) * 1000 for s in sites], [min(queries[s]) for s in sites]


def compare(part, sites, matching, clock):
    target, ratios, lines = TARGETS[part], [], []
    offered = sites[0].callers[cases.MANAGER].get("/api/tools").text
    chosen = [
        (label, door, case)
        for label, door, case in getattr(cases, part)()
        if matching in label and (label.startswith("`/") or label.split("`")[1] in offered)
    ]
    for label, door, case in tqdm(chosen, desc=part, disable=None, leave=False):
        (demo, filled, large), queries = measure(case, sites, clock)
        ratios.append((large / demo, large / filled))
        marked = [f"**{r:.1f}×**" if r > target else f"{r:.1f}×" for r in ratios[-1]]
        times = [f"{ms:.1f}" for ms in (demo, filled, large)]
        lines.append([label, door, *times, *marked, " / ".join(map(str, queries))])
    heads = [part, "door", "demo ms", "filled ms", "large ms", "to demo", "to filled", "queries"]
    print_table(heads, lines)
    for name, column in zip(["the demo", "filled"], zip(*ratios, strict=True), strict=False):
        met = sum(ratio <= target for ratio in column)
        print(
            f"Against {name}: {met} of {len(column)} within {target}×, "
            f"median {median(column):.2f}×, worst {max(column):.1f}×."
        )


def run_command(site, clock, *words):
    """Its seconds, and its peak memory in MB."""
    began = time.perf_counter()
    process = site._launch(subprocess.Popen, *words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, words
    waited, worked = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    return waited if clock is wall_clock else worked, usage.ru_maxrss / 1024


def verify(site, clock):
    return run_command(site, clock, "audit", "verify")


def backup(site, clock):
    with tempfile.TemporaryDirectory() as folder:
        return run_command(site, clock, "backup", f"{folder}/backup.tar.gz")


def export(site, clock):
    """The memory is the whole server's."""
    with ExitStack() as stack:
        stack.callback(site.start().stop)
        manager, began = site.visit(cases.MANAGER), clock(site)
        with manager.stream("GET", "/admin/audit/entry/export/") as response:
            assert sum(chunk.count(b"\r\n") for chunk in response.iter_bytes()) > site.entries
        status = Path(f"/proc/{site.process.pid}/status").read_text()
        return clock(site) - began, int(status.partition("VmHWM:")[2].split()[0]) / 1024


def whole_jobs(sites, clock):
    lines = []
    for job in (verify, export, backup):
        (short, least), (long, most) = (job(site, clock) for site in sites)
        costs = [f"{short:.1f} s, {least:.0f} MB", f"{long:.1f} s, {most:.0f} MB"]
        lines.append([job.__name__, *costs, f"{long / short:.1f}×", f"{most / least:.2f}×"])
    print_table(["job", *(f"{site.entries:,} entries" for site in sites), "time", "memory"], lines)


def print_table(heads, lines):
    rows = [heads, ["---"] * len(heads), *lines]
    print("", *(f"| {' | '.join(row)} |" for row in rows), "", sep="\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parts = [*TARGETS, "jobs"]
    parser.add_argument("--keep", type=Path, help="build the large data here, or reuse it")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--matching", default="", help="only the cases with this in their name")
    parser.add_argument(
        "--cpu", dest="clock", action="store_const", const=server_cpu, default=wall_clock,
        help="the server's CPU time in place of the wait, for a busy Linux machine",
    )  # fmt: skip
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        kept = (options.keep or scratch).absolute()
        kept.mkdir(parents=True, exist_ok=True)
        large = Site(kept / "large")
        if timed := [part for part in TARGETS if part in options.only]:
            with ExitStack() as stack:
                sites = [Site(scratch / "demo"), Site(scratch / "filled"), large]
                sites = [site.open_doors(stack) for site in sites]
                for part in timed:
                    compare(part, sites, options.matching, options.clock)
        if "jobs" in options.only:
            whole_jobs([Site(kept / "tenth"), large], options.clock)


if __name__ == "__main__":
    main()
