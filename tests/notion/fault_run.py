"""Writes through a real server and worker while Notion misbehaves and the process is killed.

The seed fixes the writes and the sequence of faults. Which request meets which is up to timing.
"""

import random
import signal
import sqlite3
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import httpx

from tests.standins.notion import TOKEN, Notion
from tests.standins.server import DROP, Fault
from tests.support.doors import PATIENCE
from tests.support.installation import Installation

FAULTS = [429, 409, 500, 502, 503, 504, 529, DROP]
FAULT_RATE = 0.25
KILLS = 4
TICKET_COLUMNS = {"title": "工单标题", "status": "状态", "priority": "优先级"}


class Hurried(Installation):
    def _launch(self, launcher, *words, **options):
        def hurried(command, **options):
            return launcher([command[0], "-m", "tests.notion.hurried", *command[2:]], **options)

        self.environment["PYTHONPATH"] = str(Path(__file__).parents[2])
        return super()._launch(hurried, *words, **options)


class Unreliable(Notion):
    dice = None
    doomed = None  # a process to kill in the middle of its next write

    def __init__(self):
        super().__init__()
        self.met = Counter()

    def fault_for(self, request):
        if self.doomed and request.method != "GET" and "/pages" in request.path:
            process, self.doomed = self.doomed, None
            process.send_signal(signal.SIGKILL)
            self.met["kills"] += 1
            return Fault(DROP, after=bool(self.met["kills"] % 2))
        if not self.dice or self.dice.random() > FAULT_RATE:
            return None
        after = self.dice.random() < 0.5
        self.met["after the save" if after else "before the save"] += 1
        return Fault(self.dice.choice(FAULTS), headers={"Retry-After": "0"}, after=after)


class Run:
    def __init__(self, folder, seed):
        self.server, self.notion = Hurried(folder), Unreliable()
        self.seed, self.dice = seed, random.Random(seed)
        self.tickets, self.logs = {}, []

    def __call__(self, writes):
        """Gives what is wrong at the end, in words."""
        settings = {"TOKEN": TOKEN, "API_URL": self.notion.start().url, "REQUESTS_PER_SECOND": 500}
        self.server.environment |= {f"GUANGHU_NOTION_{k}": str(v) for k, v in settings.items()}
        try:
            self.server.output("notion", "setup", self.notion.home_url)
            self.server.start(WRITES_PER_MINUTE=100_000)
            self.work_off()
            seeded = {source.title: len(source.pages) for source in self.notion.sources.values()}
            self.notion.dice = random.Random(self.seed)
            with self.server.api("TCS-0002") as self.caller:
                for number in range(writes):
                    if number % (writes // KILLS) == writes // KILLS // 2:
                        self.notion.doomed = self.server.process
                    self.write(number)
            self.work_off()
            self.server.output("audit", "verify")
            return list(self.problems(seeded))
        finally:
            if self.server.process:
                self.server.stop(signal.SIGKILL)
            self.notion.stop()

    def write(self, number):
        roll, text = self.dice.random(), f"第 {number} 次"
        # Mostly a recent one, so that it changes while its earlier writes are still failing.
        ticket = self.tickets and self.dice.choice(list(self.tickets)[-8:])
        if roll < 0.3 or not ticket:
            created = self.ask(number, "create_ticket", title=text)
            self.tickets[created["id"]] = {"title": text, "status": "待处理", "priority": "P2"}
        elif roll < 0.45:
            self.ask(number, "submit_syslog", content=text)
            self.logs.append(text)
        elif roll < 0.5:
            self.ask(number, "delete_ticket", ticket=ticket)
            del self.tickets[ticket]
        else:
            choices = {"title": [text], "status": ["待处理", "已完成"], "priority": ["P0", "P2"]}
            field = self.dice.choice(list(choices))
            value = self.dice.choice(
                [v for v in choices[field] if v != self.tickets[ticket][field]]
            )
            self.ask(number, "update_ticket", ticket=ticket, **{field: value})
            self.tickets[ticket][field] = value

    def ask(self, number, operation, **arguments):
        """As a careful client does: again with the same key, until it has an answer."""
        while True:
            try:
                answer = self.caller.post(
                    f"/api/operations/{operation}",
                    json=arguments,
                    headers={"Idempotency-Key": f"write-{number}"},
                ).json()
            except httpx.TransportError:
                self.server.process.wait(PATIENCE)
                self.server.start()
                continue
            if "confirmToken" not in answer:
                assert answer["success"], answer
                return answer["data"]
            arguments["confirmToken"] = answer["confirmToken"]

    def look_up(self, sql):
        with closing(sqlite3.connect(self.server.folder / "guanghu.sqlite3", PATIENCE)) as stored:
            return stored.execute(sql).fetchall()

    def work_off(self):
        deadline = time.monotonic() + 5 * PATIENCE
        busy = "SELECT * FROM integrations_job WHERE state != 'parked' AND service = 'notion'"
        while left := self.look_up(busy):
            assert time.monotonic() < deadline, left
            if self.server.process.poll() is not None:
                self.server.start()
            time.sleep(0.1)

    def problems(self, seeded):
        table, logs = self.notion["光湖 · 工单"], self.notion["光湖 · SYSLOG"]
        pages = table.pages[seeded[table.title] :]
        made = Counter(table.cells(page)["光湖编号"] for page in pages)
        yield from (f"{key} was created {times} times" for key, times in made.items() if times > 1)
        found = {
            int(cells["光湖编号"][1:].partition("-")[0]): {
                field: cells[column] for field, column in TICKET_COLUMNS.items()
            }
            for cells in (table.cells(page) for page in pages if not page["in_trash"])
        }
        for number in found.keys() | self.tickets.keys():
            if found.get(number) != self.tickets.get(number):
                yield f"#{number} is {found.get(number)}, not {self.tickets.get(number)}"
        written = [row["SYSLOG内容"] for row in logs.rows()[seeded[logs.title] :]]
        if sorted(written) != sorted(self.logs):
            yield f"{len(written)} SYSLOGs are not the {len(self.logs)} that were written"
        yield from self.look_up("SELECT label, reason FROM integrations_job WHERE state = 'parked'")
        # Nobody edited anything in Notion, so no failure may have been taken for an edit.
        yield from self.look_up("SELECT summary FROM audit_entry WHERE door = 'notion'")
