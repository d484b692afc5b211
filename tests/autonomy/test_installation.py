"""Faults of the installation itself: its processes, database, file store and audit."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
from django.conf import settings as installed
from django.db import OperationalError, connection
from django.test import Client

from audit import chain
from audit.models import Entry, Head
from audit.origin import the_system
from audit.trail import record
from audit.transactions import exclusive
from autonomy.outage_watch import OutageWatch
from autonomy.rounds import make_round
from autonomy.watching import audit, heartbeat, machine
from integrations.outbox.worker import sweep
from tests.autonomy.signs import alarms, all_clears, check, handed_over, health, repairs
from tests.settings import SERVER_URLS
from tests.standins.server import HANG, Fault
from tests.support.doors import wait_until
from tests.support.installation import MANAGE
from tests.support.notion import TICKETS
from tests.support.outbox import run_jobs


@contextmanager
def running(command, broker):
    """`guanghu <command>` on the test's database. It ends by SIGKILL."""
    variables = SERVER_URLS | {
        "DJANGO_SETTINGS_MODULE": "guanghu.settings",
        "GUANGHU_REDIS_URL": broker.url,
        "GUANGHU_NOTION_TOKEN": installed.NOTION_TOKEN,
        "GUANGHU_NOTION_API_URL": installed.NOTION_API_URL,
        "GUANGHU_LEAST_DISK_MB": "0",
    }
    arguments = [sys.executable, MANAGE, command]
    with subprocess.Popen(arguments, env=os.environ | variables, cwd=installed.DATA_DIR) as process:
        try:
            yield
        finally:
            process.kill()


def test_a_killed_worker_shows_is_told_and_its_job_is_done(workspace, manager, visit, clock, redis):
    workspace.fail(Fault(HANG), "POST", "/pages")
    manager.data("create_ticket", title="做到一半")
    watch = OutageWatch()
    with running("worker", redis), running("beat", redis):
        wait_until(heartbeat.latest)
        wait_until(lambda: any(request.path.endswith("/pages") for request in workspace.requests))
        assert check(manager, "worker")["state"] == "fine"

    clock.skip(minutes=2)
    assert "后台进程：已经 2 分钟没有心跳了" in health(manager)
    assert "没有心跳" in visit("冰朔").read("/health")
    for _ in range(3):
        watch.look()
    assert len(alarms()) == 1 and "没有心跳" in alarms()[0]

    sweep()
    assert repairs("requeue_job") == [("requeue_job", 1, 0)]
    for _ in range(3):
        clock.rounds(1)
        run_jobs()
    assert [row["工单标题"] for row in workspace[TICKETS].rows()] == ["做到一半"]
    assert (len(alarms()), len(all_clears())) == (1, 1)


def test_a_started_installation_watches_itself(installation):
    installation.start(LEAST_DISK_MB=2**40)
    boss = installation.api("TCS-0002")
    wait_until(lambda: check(boss, "worker")["state"] == "fine")
    assert "现在有 1 个问题：\n· 磁盘" in health(boss)


def test_a_restart_after_a_night_off_is_no_alarm(team, clock):
    make_round()
    clock.skip(hours=8)
    OutageWatch().look()
    make_round()
    assert alarms() == []


def test_a_lost_database_is_in_the_metrics_and_told_once_it_is_back(team, clock, settings):
    def away(*query):
        raise OperationalError("the database is away")

    settings.METRICS_TOKEN = "a-token-for-prometheus"
    watches = [OutageWatch(), OutageWatch()]
    with connection.execute_wrapper(away):
        for watch in watches:
            watch.look()
        headers = {"Authorization": f"Bearer {settings.METRICS_TOKEN}", "Host": "127.0.0.1"}
        assert "guanghu_database_up 0.0" in Client().get("/metrics", headers=headers).text
    clock.skip(minutes=3)
    for watch in watches * 2:
        watch.look()
    assert len(alarms()) == 1 and "有 3 分钟连不上，现在恢复了" in alarms()[0]


def test_a_store_that_takes_nothing_is_noticed(manager, store, clock):
    store.write_text("a file, where the folder should be")
    machine.probe_storage()
    make_round()
    assert "文件存储：读写不了" in health(manager) and len(alarms()) == 1
    store.unlink()
    clock.skip(minutes=1)
    machine.probe_storage()
    clock.rounds(1)
    assert len(all_clears()) == 1


def test_a_store_that_hangs_is_noticed(manager, clock, monkeypatch):
    monkeypatch.setattr(machine.facade, "check", lambda: clock.rounds(1, minutes=4))
    machine.probe_storage()
    assert "4 分钟没有回应" in alarms()[0]


@pytest.fixture
def long_chain(unguarded, monkeypatch, clock):
    """Several rounds' worth of entries, all verified."""
    monkeypatch.setattr(audit, "NEW_EACH_ROUND", 30)
    monkeypatch.setattr(audit, "OLD_EACH_ROUND", 20)
    with exclusive():
        while chain.length() < 100:
            record(the_system(), "test", "一条记录")
    clock.rounds(5)


@pytest.mark.parametrize("number", [1, 20, 21, 57, 100])
@pytest.mark.parametrize("how", ["UPDATE audit_entry SET summary = 'x'", "DELETE FROM audit_entry"])
def test_an_old_entry_that_is_altered_is_found(long_chain, manager, clock, how, number):
    with connection.cursor() as sql:
        sql.execute(f"{how} WHERE id = {number}")
    clock.rounds(8)
    assert f"审计链：在第 {number} 条断了" in health(manager)
    assert (len(alarms()), all_clears(), len(handed_over())) == (1, [], 1)


def test_a_chain_cut_back_to_an_earlier_head_is_found(long_chain, clock):
    head = Head.objects.get()
    record(the_system(), "test", "不想让人看到的")
    clock.rounds(1)
    with connection.cursor() as sql:
        sql.execute("DELETE FROM audit_entry WHERE id = 101")
    head.save()
    clock.rounds(1)
    assert "第 101 条" in alarms()[0]


def test_a_round_reads_a_bounded_stretch_of_the_chain(long_chain, clock, monkeypatch):
    with exclusive():
        for _ in range(100):
            record(the_system(), "test", "又一条")
    sealed, seal = [], chain._seal
    monkeypatch.setattr(chain, "_seal", lambda *given: sealed.append(1) or seal(*given))
    clock.rounds(1)
    assert 0 < len(sealed) <= 50
    clock.rounds(4)
    assert f"第 {Entry.objects.count()} 条" in audit.observe().sentence
