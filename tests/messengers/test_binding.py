import re
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from accounts import people
from accounts.actor import acting
from audit.models import Door, Entry
from audit.origin import the_system
from conversations.messengers.bindings import code_in, issue_code
from conversations.messengers.models import Binding
from conversations.models import Message
from conversations.notices import tell
from records.models import Ticket
from tests.support.browser import PHONE
from tests.support.messengers import GROUP, only
from tests.support.site import aside


def code_for(developer):
    return issue_code(acting(developer, Door.PAGE))


def test_a_stranger_is_told_how_to_link_and_nothing_is_done(bot):
    answer = bot.ask("stranger", "我是冰朔，建个工单：目录页白屏")
    assert "绑定码" in answer.text
    assert answer.links["打开"].endswith("/account")
    assert not Ticket.objects.exists() and not Message.objects.exists()


def test_a_stranger_who_floods_is_answered_a_dozen_times(bot):
    for _ in range(20):
        bot.service.say("stranger", "GH-0000-0000-0000")
    bot.settle()
    assert len(bot.service.posts) == 12


def test_the_account_page_links_and_unlinks(bot, visit):
    visitor = visit("肥猫")
    assert "领取绑定码" in visitor.read("/account")
    sentence = re.search(r"绑定 GH[-\d]+", visitor.submit("/account/messengers/code").text)[0]
    assert visitor.get("/account/messengers").status_code == 204

    assert "肥猫" in bot.ask("cat", sentence).text
    assert "已绑定" in visitor.read("/account/messengers")
    assert Entry.objects.get(operation="bind_messenger").door == bot.service.key
    assert sentence[3:] not in str(list(Entry.objects.values()) + list(Message.objects.values()))

    unbind = f"/account/messengers/{Binding.objects.get().pk}/unbind"
    assert visit("桔子").submit(unbind).status_code == 404
    visitor.submit(unbind)
    assert "还不知道你是谁" in bot.ask("cat", "我的工单").text


@only("feishu")
def test_the_page_shows_the_link_as_soon_as_the_code_is_used(bot, page_of):
    page = page_of("肥猫", PHONE)
    page.goto("/account")
    page.get_by_role("button", name="领取绑定码").click()
    aside(bot.ask, "cat", page.locator("#binding-code").inner_text())
    page.get_by_role("button", name="解绑飞书账号").click()
    page.get_by_text("已绑定").wait_for(state="detached")
    assert not Binding.objects.exists()


def test_a_code_works_once_and_for_ten_minutes(bot, team):
    code = code_for(team("肥猫"))
    bot.ask("cat", code)
    assert "已经用过" in bot.ask("thief", code).text
    with time_machine.travel(timezone.now() - timedelta(minutes=10, seconds=1)):
        code = code_for(team("桔子"))
    assert "过期" in bot.ask("orange", code).text
    assert [each.their_id for each in Binding.objects.all()] == ["cat"]


def test_a_code_said_in_a_group_is_void(bot, team):
    code = code_for(team("肥猫"))
    (answer,) = bot.deliver("cat", code, GROUP)
    assert answer.to == "cat" and "作废" in answer.text
    bot.ask("onlooker", code)
    assert not Binding.objects.exists()


@pytest.mark.parametrize(
    "typed",
    [
        "绑定 GH-0123-4567-8901",
        "绑定码：ｇｈ－０１２３－４５６７－８９０１。",
        "gh012345678901",
        "GH 0123 4567 8901",
        "GH—0123—4567—8901",
    ],
)
def test_a_code_is_read_however_it_is_typed(typed):
    assert code_in(typed) == "012345678901"


def test_an_account_is_one_person_s_and_a_new_one_replaces_the_old(bot, team):
    cat = bot.bind("肥猫")
    assert "先对我说「解绑」" in bot.ask(cat, code_for(team("桔子"))).text
    bot.ask("new_phone", code_for(team("肥猫")))
    assert "还不知道你是谁" in bot.ask(cat, "我的工单").text
    assert "解绑了" in bot.ask("new_phone", "解绑。").text
    assert not Binding.objects.exists()


@pytest.mark.parametrize(
    "lock_out", [people.reset_password, lambda by, who: people.set_active(by, who, False)]
)
def test_locking_someone_out_unlinks_them_and_stops_what_waited(bot, team, lock_out):
    cat = bot.bind("肥猫")
    code = code_for(team("肥猫"))
    tell(team("肥猫"), "还没发出去的通知")
    assert bot.after(lock_out, the_system(), team("肥猫")) == []
    assert "还不知道你是谁" in bot.ask(cat, "我的工单").text
    assert "不对" in bot.ask(cat, code).text


@only("dingtalk")
def test_the_same_staff_id_in_another_company_is_a_stranger(bot):
    manager = bot.bind("冰朔")
    answer = bot.ask(manager, "建个工单：目录页白屏", GROUP, company="ding0002")
    assert "本组织" in answer.text
    assert not Ticket.objects.exists()


@only("dingtalk")
def test_links_made_under_another_app_are_not_used(bot, team, settings):
    manager = bot.bind("冰朔")
    settings.DINGTALK_CLIENT_ID = "another"
    assert bot.after(tell, team("冰朔"), "今晚停机") == []
    assert "还不知道你是谁" in bot.ask(manager, "我的工单").text
