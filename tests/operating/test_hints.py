"""Pushes cross Redis at once, and a page catches up without them too."""

import asyncio

from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts import live
from conversations.notices import tell
from guanghu.relay import RedisRelay
from intents.doors.chat import consumer
from intents.doors.chat.stragglers import WatchedScreen, left_behind
from tests.support.doors import PATIENCE, at_once, wait_until


def test_the_relay_outlives_a_flush_and_a_restart(redis):
    async def story():
        here, there = RedisRelay(redis.url), RedisRelay(redis.url)
        await there.group_add("team", "page")

        async def is_passed_on(number):
            wait_until(lambda: redis.listeners("guanghu.hints.0"))
            await here.group_send("team", {"type": "news", "number": number})
            while (await asyncio.wait_for(there.receive("page"), PATIENCE))["number"] != number:
                pass

        await is_passed_on(1)
        redis.flush()
        await is_passed_on(2)
        with redis.stopped():
            await there.group_send("team", {"type": "news", "number": 3})
            assert (await there.receive("page"))["number"] == 3  # its own pages still hear
        await is_passed_on(4)
        await there.close()

    at_once([lambda: asyncio.run(story())])


def test_a_page_catches_up_though_every_hint_is_lost(visit, team, monkeypatch):
    monkeypatch.setattr(live, "hint", lambda *hint, **details: None)
    monkeypatch.setattr(consumer, "STRAGGLER_SECONDS", 0.05)
    browser = visit("肥猫")
    with browser.tab() as one, browser.tab(one.conversation) as other:
        one.say("我的进度")
        other.until("我的进度</p>")
        tell(team("肥猫"), "有新通知")
        other.until("铸渊的通知")
        team("肥猫", level=2)
        other.until("Level 2")


def test_pages_that_are_up_to_date_cost_two_queries_and_are_left_alone(visit, team):
    screens = []
    for name in ("肥猫", "桔子", "冰朔"):
        browser = visit(name)
        tell(team(name), "有新通知")
        with browser.tab() as tab:
            tab.say("你好")
        screens.append(WatchedScreen(browser.cookies["sessionid"], tab.conversation, 0))
        screens[-1].refresh()

    with CaptureQueriesContext(connection) as queries:
        assert left_behind(screens) == set()
    assert len(queries) == 2
    browser.submit("/logout")
    assert left_behind(screens) == {screens[-1]}
