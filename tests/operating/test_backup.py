import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.doors import wait_until
from tests.support.files import Space, ok
from tests.support.installation import Installation
from tests.support.servers import Redis


@pytest.fixture
def backup(installation, tmp_path):
    installation.output("backup", str(tmp_path / "backup.tar.gz"))
    return tmp_path / "backup.tar.gz"


def everything(manager):
    lists = ["query_tickets", "query_recent_syslogs", "query_developers", "query_agents"]
    return [manager.data(name) for name in lists]


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_backup_made_while_it_runs_restores_whole(
    installation, empty_installation, tmp_path, request, database
):
    file = str(tmp_path / "backup.tar.gz")
    installation.start(WRITES_PER_MINUTE=100_000)
    with installation.api("TCS-0002") as manager, ThreadPoolExecutor() as threads:
        manager.say("建个工单：=1+1 😀 \\N\t制表符")
        manager.run("create_ticket", title=1e22, priority=-0.0)  # kept in the audit, as refused
        before = everything(manager)
        backing_up = threads.submit(installation.output, "backup", file)
        while not backing_up.done():
            manager.data("log_maintenance", content="备份期间的写入")
        backing_up.result()
        installation.stop()

        moved = empty_installation
        moved.environment["GUANGHU_DATA_DIR"] = str(tmp_path / "moved")
        if database == "postgres":
            moved.environment["GUANGHU_DATABASE_URL"] = request.getfixturevalue("postgres").url
        assert "审计链完整" in moved.output("restore", file)

        manager.base_url = moved.start().url
        assert everything(manager) == before  # with the same token
        assert manager.say("把它关了")["status"] in ("done", "limited")  # the same conversation
        assert "审计链完整" in moved.output("audit", "verify")


def test_a_team_is_replaced_only_when_asked_and_is_kept(installation, backup):
    assert "--replace" in installation.command("restore", str(backup)).stderr

    installation.output("restore", str(backup), "--replace")

    assert len(list(installation.folder.glob("replaced-*.tar.gz"))) == 1


def test_a_damaged_database_is_named_with_the_way_to_restore(installation, backup):
    (installation.folder / "guanghu.sqlite3").write_bytes(b"not a database" * 100)
    said = installation.command("restore", str(backup), "--replace").stderr
    assert "损坏" in said and "Traceback" not in said

    for path in installation.folder.glob("guanghu.sqlite3*"):
        path.unlink()
    assert "审计链完整" in installation.output("restore", str(backup))


def test_nothing_is_restored_under_a_running_server(installation, backup):
    installation.start()
    assert "还在运行" in installation.command("restore", str(backup), "--replace").stderr


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-20], lambda data: data[:-8] + bytes(4) + data[-4:], lambda data: b"text"],
    ids=["cut short", "wrong checksum", "not a backup"],
)
def test_a_damaged_backup_changes_nothing(backup, tmp_path, damage):
    backup.write_bytes(damage(backup.read_bytes()))
    other = Installation(tmp_path / "other", demo=False)

    assert "不是完整的光湖备份" in other.command("restore", str(backup)).stderr
    assert "没有找到" in other.command("token", "DEV-001").stderr


def test_an_empty_folder_is_not_taken_for_a_backup(empty_installation, tmp_path):
    assert "还没有数据" in empty_installation.command("backup", str(tmp_path / "x")).stderr


def test_a_command_in_the_wrong_folder_makes_no_installation(empty_installation):
    for _ in range(2):
        assert "还没有数据" in empty_installation.command("doctor").stderr


def test_a_backup_replaces_a_file_only_when_asked(installation, tmp_path):
    (file := tmp_path / "notes").write_text("mine")
    assert "已经存在" in installation.command("backup", str(file)).stderr
    assert file.read_text() == "mine"
    installation.output("backup", str(file), "--replace")


def slow_backup(installation, file):
    """Stopped while its scratch folder exists and the database has been copied."""
    (installation.folder / "site" / "ballast").write_bytes(os.urandom(20 << 20))
    process = installation.spawn("backup", str(file), log=subprocess.DEVNULL)
    wait_until(lambda: list(file.parent.glob(".guanghu-*/packed")))
    process.send_signal(signal.SIGSTOP)
    return process


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_backup_leaves_no_keys_behind(installation, tmp_path, how):
    process = slow_backup(installation, tmp_path / "backup.tar.gz")
    process.send_signal(how)
    process.send_signal(signal.SIGCONT)
    process.wait()
    if how == signal.SIGKILL:
        installation.output("audit", "verify")  # any command clears it
    assert not [*tmp_path.glob(".guanghu-*"), *tmp_path.glob("backup*")]


def test_a_file_deleted_during_a_backup_is_restored_whole(installation, tmp_path):
    installation.start()
    with Space(installation.url, f"Bearer {installation.output('token', 'TCS-0002')}") as files:
        path = f"/assets/{files.upload('a.txt', b'words')['assetId']}"
        process = slow_backup(installation, tmp_path / "backup.tar.gz")
        ok(files.delete(path))
        process.send_signal(signal.SIGCONT)
        assert process.wait() == 0
        installation.stop()

        installation.output("restore", str(tmp_path / "backup.tar.gz"), "--replace")
        installation.start()
        assert files.get(f"{path}/download").content == b"words"


def test_a_restore_that_fails_halfway_changes_nothing(installation, tmp_path):
    other = Installation(tmp_path / "other")
    for key in ("a/1", "m/2", "z/3"):
        (path := other.folder / "files" / key).parent.mkdir(parents=True)
        path.write_text("bytes")
    other.output("audit", "verify")
    other.output("backup", str(tmp_path / "other.tar.gz"))
    (files := installation.folder / "files").mkdir(exist_ok=True)
    (files / "m").symlink_to("nowhere")  # it takes no bytes, as on a full disk
    key = (installation.folder / "audit.key").read_text()

    assert installation.command("restore", str(tmp_path / "other.tar.gz"), "--replace").returncode

    assert (installation.folder / "audit.key").read_text() == key
    assert not list(files.glob("[az]/*"))
    assert "审计链完整" in installation.output("audit", "verify")


def test_processes_on_redis_bar_a_restore_and_must_agree(installation, backup, tmp_path, request):
    redis = Redis().start()
    request.addfinalizer(redis.remove)
    installation.start(REDIS_URL=redis.url)
    assert "还在运行" in installation.command("restore", str(backup), "--replace").stderr

    installation.configure(STORAGE_URL=tmp_path / "unshared")
    assert "不是其他进程存文件的" in installation.command("worker").stderr
    installation.configure(SECRET_KEY="k" * 50)
    assert "secret.key 和其他进程的不一样" in installation.command("worker").stderr

    installation.stop()
    installation.output("accept-settings")
    installation.start()
