"""`guanghu start`, as a process of its own."""

import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx
from playwright.sync_api import expect

from tests.support.browser import connected, say
from tests.support.doors import Visitor, wait_until

ORDER = "帮我建一个工单，标题是测试工单"


def test_the_main_job(installation, open_page):
    installation.start()
    manager = open_page(installation.url, "TCS-0002", installation.password)
    expect(say(manager, ORDER)).to_contain_text("「测试工单」建好了")

    with installation.visit("DEV-005").tab() as newcomer:
        assert "走完五轮入门" in newcomer.say(ORDER)
        say(manager, "把小草莓升级为学习者")
        expect(say(manager, "确认执行")).to_contain_text("现在是 Level 1")
        assert "[SANDBOX] 测试工单" in newcomer.say(ORDER)

    assert installation.stop() == 0
    expect(manager.get_by_text("正在重新连接")).to_be_visible()
    manager.get_by_label("对铸渊说").fill("写SYSLOG：停机时说的")
    manager.keyboard.press("Enter")
    installation.start()

    expect(connected(manager).locator(".theirs").last).to_contain_text("停机时说的")
    expect(manager.locator("#messages article")).to_have_count(8)
    browser = installation.visit("TCS-0002")
    assert "共 1 条" in browser.read("/tickets", keyword="测试工单")
    assert "共 1 条" in browser.read("/logs/maintenance", type="权限变更")
    assert "共 1 条" in browser.read("/audit", keyword=ORDER, actor="TCS-0002")
    assert "Traceback" not in installation.printed


def test_it_leaves_nothing_in_the_folder_that_it_is_run_from(installation):
    assert installation.start().stop() == 0
    assert set(installation.folder.parent.iterdir()) == {installation.folder, installation.log}


def test_killed_in_the_middle_of_writes_it_loses_nothing_acknowledged(installation):
    caller = installation.start(WRITES_PER_MINUTE=100_000).api("TCS-0002")
    acknowledged, numbers = {}, count()

    def write_until_it_dies():
        with suppress(httpx.TransportError):
            while True:
                ticket = caller.data("create_ticket", title=f"断电 {next(numbers)}")
                acknowledged[ticket["id"]] = ticket["title"]

    with ThreadPoolExecutor(4) as threads:
        writers = [threads.submit(write_until_it_dies) for _ in range(4)]
        try:
            wait_until(lambda: len(acknowledged) >= 25 or any(each.done() for each in writers))
        finally:
            installation.stop(signal.SIGKILL)
    assert [each.result() for each in writers] and len(acknowledged) >= 25

    installation.start()
    found = caller.data("query_tickets", keyword="断电", page_size=100)
    kept = {ticket["id"]: ticket["title"] for ticket in found["results"]}
    assert acknowledged.items() <= kept.items()
    audited = caller.listed("after", "query_audit", dev_id="TCS-0002", page_size=100)
    titles = [after.get("title", "") for after in audited if after]
    assert sorted(title for title in titles if "断电" in title) == sorted(kept.values())
    assert "完整" in installation.output("audit", "verify")


def test_a_new_installation_makes_its_first_manager_and_is_no_demo(empty_installation):
    real = empty_installation.start()
    assert real.url.startswith("http://127.0.0.1:")
    password = dict.fromkeys(["new_password", "repeated"], "another lake 9")
    with Visitor(real.url) as browser:
        link = re.search(r"http\S+/link/\S+", real.printed)[0]
        browser.submit(link, name="老板", number="BOSS-1", **password)
        assert "Level 3" in browser.read("/account")
        assert "DEBUG" not in browser.get("/nothing").text
        assert browser.get("/static/js/chat.js").is_success
    assert real.folder.stat().st_mode & 0o077 == 0

    for words, named in {
        "start --port 0": "已经在运行",
        "token BOSS-1 --demo": "真实的团队",
    }.items():
        refused = real.command(*words.split())
        assert (refused.returncode, refused.stdout) == (1, "")
        assert named in refused.stderr


def test_a_port_that_is_taken_is_named(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        refused = installation.command("start", "--port", port)
    assert refused.returncode == 1
    assert f"无法监听 127.0.0.1:{port}" in refused.stderr
    assert "已启动" not in refused.stdout
