from threading import Event

from django.db import OperationalError
from playwright.sync_api import expect

from intents.doors.chat import screen
from tests.standins.llm import Reply, calling
from tests.support.browser import say
from understanding.types import Reading

CHAT = "风把窗帘吹起来"


def test_the_models_talk_streams_as_text_and_stays_once(page_of, model):
    begin, finish = Event(), Event()
    model.will(Reply([begin, "<b>起风</b>啦，", finish, "记得关窗。"]))
    page = page_of("冰朔")
    draft = page.locator("#draft")
    say(page, CHAT)
    expect(page.locator(".thinking")).to_be_visible()
    begin.set()
    expect(draft).to_have_text("<b>起风</b>啦，")
    finish.set()
    for _ in range(2):
        expect(page.locator(".theirs > .text")).to_have_text(["<b>起风</b>啦，记得关窗。"])
        expect(draft).to_be_hidden()
        page.reload()


def test_buttons_answer_questions_and_then_go_away(page_of, written, model, guessing):
    page = page_of("冰朔")
    guessing("那个", Reading("query_tickets"))
    say(page, "那个")
    page.get_by_role("button", name="是", exact=True).click()
    expect(page.get_by_role("link", name="封面模糊")).to_be_visible()

    model.will(calling("delete_ticket", ticket=2))
    say(page, CHAT)
    page.get_by_role("button", name="是", exact=True).click()
    page.get_by_role("button", name="确认执行").click()
    expect(page.locator(".theirs").last).to_contain_text("已删除")
    expect(page.locator("#messages [data-say]")).to_have_count(0)
    assert written() == ["delete_ticket"]


def test_a_message_that_meets_a_lost_database_is_sent_again(page_of, written, monkeypatch):
    take_turn = screen.take_turn

    def fail_once(*arguments, **options):
        monkeypatch.setattr(screen, "take_turn", take_turn)
        raise OperationalError("the connection is lost")

    monkeypatch.setattr(screen, "take_turn", fail_once)
    expect(say(page_of("冰朔"), "建个工单：首页白屏")).to_contain_text("建好了")
    assert written() == ["create_ticket"]
