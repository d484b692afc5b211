"""The chat page in Chromium."""

import pytest
from playwright.sync_api import expect

from conversations.messages import append, post, revise_cards
from conversations.models import Conversation, Message
from records.models import Broadcast, Ticket
from tests.support.browser import PHONE, Line, connected, say
from tests.support.site import aside

ORDER = "帮我建一个工单，标题是测试工单"


@pytest.fixture
def page(page_of):
    return connected(page_of("冰朔"))


def conversation_on(page):
    return Conversation.objects.get(pk=page.url.split("/")[-1])


def messages_on(page):
    return page.locator("#messages article").all_inner_texts()


@pytest.mark.parametrize(
    "picking", [{"isComposing": True}, {"keyCode": 229}], ids=["Chrome", "Safari"]
)
def test_the_enter_that_picks_a_candidate_sends_nothing(page, picking):
    field = page.get_by_label("对铸渊说")
    field.fill(ORDER)
    field.dispatch_event("keydown", {"key": "Enter", **picking})
    expect(field).to_have_value(ORDER)
    expect(page.locator(".mine")).to_have_count(0)

    field.press("Enter")
    field.press("Enter")
    expect(page.locator(".theirs")).to_contain_text("建好了")
    expect(page.locator(".mine")).to_have_count(1)
    assert Ticket.objects.count() == 1


def test_a_message_whose_answer_was_lost_is_resent_and_runs_once(page):
    line = Line(page)
    line.lose_answers()
    page.get_by_label("对铸渊说").fill(ORDER)
    page.keyboard.press("Enter")
    line.wait_for_lost_answer()
    line.cut()
    line.mend()
    expect(page.locator(".theirs")).to_contain_text("工单 #1")
    say(page, "我的进度")
    assert sum(ORDER in frame for frame in line.sent) == 2
    assert (Ticket.objects.count(), len(messages_on(page))) == (1, 4)


def test_what_was_missed_shows_once_in_order_as_on_a_fresh_load(page):
    line = Line(page)
    say(page, ORDER)
    line.cut()
    expect(page.get_by_text("正在重新连接")).to_be_visible()
    for text in ["开始部署", "部署完成"]:
        aside(post, conversation_on(page), text)
    aside(Ticket.objects.update, status="进行中")
    aside(revise_cards, "ticket:1", status="进行中")
    line.mend()

    expect(page.locator(".pushed .text")).to_have_text(["开始部署", "部署完成"])
    caught_up = messages_on(page)
    assert "进行中" in caught_up[1]
    page.reload()
    assert messages_on(page) == caught_up


def test_a_reload_runs_no_old_message_or_used_confirmation_again(page):
    say(page, ORDER)
    expect(say(page, "发个广播：今晚十点停机")).to_contain_text("肥猫")
    page.get_by_role("button", name="确认执行").click()
    expect(page.locator(".theirs").last).to_contain_text("已发给所有人")
    shown = messages_on(page)

    page.reload()
    assert messages_on(connected(page)) == shown
    expect(page.get_by_role("button", name="确认执行")).to_have_count(0)
    say(page, "确认执行")
    assert (Ticket.objects.count(), Broadcast.objects.count()) == (1, 1)


def test_older_messages_load_on_scroll(page):
    texts = [f"第{n}条" for n in range(70)]
    aside(append, conversation_on(page), [Message(text=text) for text in texts])
    page.reload()
    shown = page.locator("#messages .text")
    expect(shown.last).to_be_in_viewport()
    for count in (30, 60):
        expect(shown).to_have_count(count)
        page.get_by_role("region", name="消息").evaluate("list => list.scrollTo(0, -1e6)")
    expect(shown).to_have_text(texts)
    expect(page.get_by_text("第10条")).to_be_in_viewport()
    page.get_by_role("button", name="最新消息").click()
    expect(shown.last).to_be_in_viewport()


def test_a_push_to_another_conversation_is_marked_until_it_is_read(page, api):
    say(page, ORDER)
    colleague = api("肥猫", level=3, environment="production")
    for priority in ["P1", "P0"]:
        colleague.data("update_ticket", ticket=1, priority=priority)
    inbox = page.get_by_role("link", name="铸渊的通知")
    expect(inbox).to_contain_text("2 条未读")
    inbox.click()
    expect(page.locator(".pushed")).to_have_count(2)

    colleague.data("update_ticket", ticket=1, priority="P3")
    expect(page.locator(".pushed")).to_have_count(3)
    expect(page.locator(".unread")).to_have_count(0)


def test_a_long_answer_is_shown_from_its_first_sentence(page):
    Ticket.objects.bulk_create(Ticket(title=f"旧事{n}") for n in range(20))
    expect(say(page, "没关的工单").locator("> .text")).to_be_in_viewport()
    expect(page.get_by_role("button", name="最新消息")).to_be_visible()
    expect(say(page, ORDER).locator("footer")).to_be_in_viewport()


def test_a_conversation_opens_at_what_is_unread(page):
    address, conversation = page.url, conversation_on(page)
    say(page, ORDER)
    page.goto("/tickets")
    for number in range(15):
        aside(post, conversation, f"第{number}条")
    page.goto(address)
    expect(page.locator(".unread-line + .message")).to_contain_text("第0条")
    expect(page.get_by_text("第0条")).to_be_in_viewport()
    page.reload()
    expect(page.get_by_text("第14条")).to_be_in_viewport()
    expect(page.locator(".unread-line")).to_have_count(0)


def test_the_keyboard_is_enough(page):
    def tab_back_to(control):
        for _ in range(30):
            page.keyboard.press("Shift+Tab")
            if control.evaluate("control => control === document.activeElement"):
                return page.keyboard.press("Enter")
        pytest.fail("The keyboard does not reach it")

    expect(page.get_by_label("对铸渊说")).to_be_focused()
    page.keyboard.insert_text("发个广播：今晚停机")
    page.keyboard.press("Shift+Enter")
    page.keyboard.insert_text("十点开始")
    page.keyboard.press("Enter")
    tab_back_to(page.get_by_role("button", name="确认执行"))
    expect(page.locator(".theirs").last).to_contain_text("已发给所有人")
    assert Broadcast.objects.get().content == "今晚停机\n十点开始"

    tab_back_to(page.locator(".replay summary").last)
    expect(page.get_by_role("link", name="号操作")).to_be_visible()


def test_markup_is_text_on_every_page(page):
    markup = '"><img src=x onerror=alert(1)><b>{{7}}</b>完'
    say(page, f"帮我建一个工单，标题是{markup}")
    say(page, f"写SYSLOG：{markup}")
    say(page, "删掉工单1")
    say(page, "我的工单还有几个没关")
    expect(page.locator('img[src="x"]')).to_have_count(0)
    for path in [
        page.url,
        "/tickets",
        "/tickets/1",
        "/logs",
        "/audit",
        f"/tickets?keyword={markup}",
    ]:
        policy = page.goto(path).headers["content-security-policy"]
        assert "default-src 'self'" in policy and "unsafe" not in policy
        expect(page.get_by_role("main")).to_contain_text(markup)
        expect(page.locator('img[src="x"]')).to_have_count(0)


def test_there_is_no_recall_only_the_way_to_correct(page):
    say(page, ORDER)
    before = messages_on(page)
    reply = say(page, "撤回")
    expect(reply).to_contain_text("撤回")
    expect(reply).to_contain_text("改")
    assert messages_on(page)[:2] == before
    assert not Ticket.objects.get().deleted


def test_who_i_am_and_what_i_may_say_follow_at_once(page_of, api):
    page = connected(page_of("小草莓"))
    banner, suggestion = page.locator("#banner"), page.get_by_role("button", name="建个工单")
    expect(banner).to_have_text("⚠️ 预览环境 · 你的操作不影响正式站")
    expect(suggestion).to_have_count(0)

    api("冰朔").data("set_permission_level", dev_id="小草莓", level=2)
    expect(page.locator("#identity")).to_contain_text("Level 2 执行者")
    say(page, "切到正式环境")
    expect(banner).to_be_hidden()
    suggestion.click()
    expect(page.get_by_label("对铸渊说")).to_have_value("建个工单")


def test_a_message_that_is_not_taken_stays_in_the_composer(page):
    field = page.get_by_label("对铸渊说")
    for text, named in [("长" * 20_001, "20,000"), ("a\0b", "字符")]:
        field.evaluate("(field, text) => field.value = text", text)
        field.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(named)
        expect(field).to_have_value(text)


def test_signing_out_in_another_tab_leads_to_the_sign_in_form(page):
    other = page.context.new_page()
    other.goto("/account")
    other.get_by_role("button", name="退出登录").click()
    expect(page.get_by_label("密码")).to_be_visible()


def test_a_phone_shows_wide_things_without_sideways_scrolling(page_of):
    page = connected(page_of("冰朔", screen=PHONE | {"color_scheme": "dark"}))
    say(page, "帮我建一个工单，标题是" + "w" * 200)
    say(page, "团队现在什么情况")
    for box in ["html", "#scroller"]:
        assert page.locator(box).evaluate("box => box.scrollWidth") <= PHONE["viewport"]["width"]
    expect(page.get_by_role("button", name="发送")).to_be_in_viewport()
    page.get_by_role("button", name="打开侧栏").tap()
    expect(page.get_by_role("button", name="新对话")).to_be_in_viewport()


def test_the_theme_follows_the_system_until_one_is_chosen(page):
    def background():
        return page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.get_by_role("button", name="切换深浅色").click()
    page.reload()
    assert background() == light
