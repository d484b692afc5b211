"""The list, the board, a ticket's page and its cards, as a browser works them."""

import re
from datetime import timedelta

import pytest
from django.utils.timezone import localdate
from playwright.sync_api import expect

from records.models import Ticket
from tests.support.browser import PHONE, connected, say
from tests.support.doors import text_of
from tests.support.files import picture
from tests.support.state import last_entry, notices_of

WORKING = {"level": 2, "environment": "production", "round": ""}


@pytest.fixture
def manager(api, settings):
    settings.WRITES_PER_MINUTE = 100
    caller = api("冰朔")
    caller.data("create_ticket", title="看板白屏", module="status-board", labels=["安卓"])
    caller.data("create_ticket", title="目录错位", module="frontend", due="2020-01-08")
    caller.data("create_ticket", title="字数不对", module="status-board", assignee="小草莓")
    return caller


def numbers(response):
    return [int(n) for n in re.findall(r'href="/tickets/(\d+)"', response.text)]


def test_the_list_and_the_board_take_every_filter_of_the_operation(manager, visit):
    browser = visit("小草莓")
    manager.data("update_ticket", ticket=1, status="已完成")
    for filters in [
        *[{"assignee": "NONE"}, {"assignee": "DEV-005"}, {"author": "TCS-0002"}, {"label": "安卓"}],
        *[{"due": "overdue"}, {"due": "2020-01-01..2020-02-01"}, {"created": "last_week"}],
        *[{"closed": "today"}, {"idle_days": 5}, {"sort": "updated"}, {"sort": "due"}],
    ]:
        found = manager.listed("id", "query_tickets", **filters)
        assert numbers(browser.get("/tickets", params=filters)) == found, filters
        assert set(found) <= set(numbers(browser.get("/tickets/board", params=filters))), filters
    for bad in [{"due": "改天"}, {"idle_days": "9" * 30}, {"sort": "id"}, {"assignee": "路人"}]:
        for path in ("/tickets", "/tickets/board"):
            assert 'class="notice error" role="alert">' in browser.get(path, params=bad).text


def test_the_board_shows_what_came_closed_with_no_date_after_the_rest(manager, visit):
    manager.data("update_ticket", ticket=1, status="已完成")
    Ticket.objects.create(title="导入的白屏", status="已完成")
    browser = visit("小草莓")
    assert numbers(browser.get("/tickets/board")) == [3, 2, 1, 4]
    assert numbers(browser.get("/tickets/board?keyword=白屏")) == [1, 4]
    assert numbers(browser.get("/tickets/board?closed=today")) == [1]


def test_a_page_offers_only_what_its_reader_may_do(manager, visit):
    def controls(name, number, **values):
        page = visit(name, **values).get(f"/tickets/{number}").text
        return re.findall(r'id="set-(\w+)"', page), 'id="reply"' in page

    assert controls("花尔", 1) == ([], False)
    assert len(controls("小草莓", 1, **WORKING)[0]) == 6
    assert controls("小草莓", 2) == ([], True)
    assert controls("小草莓", 3, environment="preview") == ([], True)


def test_a_ticket_is_worked_on_its_page(manager, page_of):
    page = page_of("小草莓", **WORKING)
    page.goto("/tickets/1")
    history = page.get_by_role("list", name="经过")
    page.get_by_role("button", name="我来").click()
    expect(history).to_contain_text("进行中")
    assert (last_entry().door, last_entry().operation) == ("page", "update_ticket")

    for key in ("p", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(history).to_contain_text("P0")
    expect(page.locator("#set-priority")).to_be_focused()

    page.keyboard.press("r")
    page.keyboard.type("请看 @肥")
    page.keyboard.press("Enter")
    shot = {"name": "截图.png", "mimeType": "image/png", "buffer": picture()}
    page.locator("#reply-picker").set_input_files(shot)
    expect(page.locator("#reply-files [data-asset]")).to_be_visible()
    page.keyboard.press("Control+Enter")
    expect(history.get_by_role("img", name="截图.png")).to_be_visible()
    expect(history).to_contain_text("请看 @肥猫")
    expect(page.get_by_label("回复")).to_have_value("")
    assert "提到了你" in notices_of("肥猫")[-1]

    page.get_by_role("button", name="改标题和描述").click()
    page.get_by_role("textbox", name="描述").fill("<b>只在安卓</b>")
    page.get_by_role("button", name="保存").click()
    expect(page.locator(".ticket-text > .text")).to_have_text("<b>只在安卓</b>")
    assert last_entry().arguments == {"ticket": 1, "description": "<b>只在安卓</b>"}


def test_a_row_names_the_assignee_and_how_late_it_is(manager, visit):
    manager.data("update_ticket", ticket=2, due=str(localdate()))
    Ticket.objects.filter(pk=1).update(due=localdate() - timedelta(days=2))
    rows = [text_of(row) for row in visit("冰朔").get("/tickets").text.split("data-ticket")[1:]]
    assert "小草莓" in rows[0] and "没人认领" not in rows[0]
    assert "今天截止" in rows[1] and "没人认领" in rows[1] and "冰朔" not in rows[1]
    assert "逾期 2 天" in rows[2]


def test_a_filtered_board_is_left_for_a_ticket_found_again_and_exported(manager, page_of):
    label = "a" * 30
    page = page_of("冰朔")
    page.goto("/tickets/board")
    page.get_by_label("搜索").fill("白屏")
    expect(page.locator("[data-ticket]")).to_have_count(1)
    page.get_by_role("link", name="看板白屏").click()
    page.wait_for_url("/tickets/1")
    page.keyboard.type(f"l{label}\n")
    expect(page.locator("#set-labels")).to_contain_text(label)

    page.get_by_role("link", name="返回").click()
    page.wait_for_url("/tickets/board?*")
    expect(page.locator("[data-ticket]")).to_contain_text([label])
    assert page.locator(".column").first.evaluate("box => box.scrollWidth <= box.clientWidth")
    page.get_by_label("只看我的").check()
    page.get_by_role("button", name="导出成 Excel").click()
    expect(page.locator("#answer")).to_contain_text(re.compile("导出 1 个工单.*页面上办的事"))


def test_several_are_selected_and_changed_by_keyboard(manager, page_of):
    page = page_of("冰朔")
    page.goto("/tickets")
    for key in "jxjjxa":
        page.keyboard.press(key)
    page.get_by_role("button", name="肥猫").click()
    expect(page.locator("#answer")).to_contain_text("2 个工单")
    expect(page.locator(".ticket-rows li", has_text="肥猫")).to_have_count(2)
    assert manager.listed("id", "query_tickets", assignee="肥猫") == [3, 1]
    page.get_by_role("button", name="撤销").click()
    connected(page).get_by_role("button", name="确认执行").click()
    expect(page.locator(".theirs").last).to_contain_text("已回滚")
    expect(page.locator(".mine").first).to_contain_text("3、1")
    orders = page.url
    assert page.goto("/").url != orders
    assert manager.listed("id", "query_tickets", assignee="肥猫") == []


def test_the_board_is_moved_by_dragging_or_by_a_tap(manager, page_of):
    page = page_of("小草莓", **WORKING)
    page.goto("/tickets/board")
    doing = page.get_by_role("region", name="进行中")
    page.locator("[data-ticket='1']").drag_to(doing)
    expect(doing).to_contain_text("看板白屏")
    page.locator("[data-ticket='2']").drag_to(doing)
    expect(page.locator("#answer")).to_contain_text("不在你的模块里")
    assert Ticket.objects.get(pk=2).status == "待处理"

    phone = page_of("小草莓", screen=PHONE)
    phone.goto("/tickets/board")
    phone.get_by_role("button", name="移动 #3").tap()
    phone.get_by_role("button", name="已完成").tap()
    expect(phone.get_by_role("region", name="已完成")).to_contain_text("字数不对")
    phone.get_by_role("button", name="建工单").tap()
    phone.get_by_label("标题").fill("封面模糊")
    phone.get_by_role("button", name="建好").tap()
    expect(phone.get_by_role("region", name="待处理")).to_contain_text("封面模糊")


def test_a_card_follows_its_ticket_and_offers_the_next_step(manager, page_of):
    page = connected(page_of("小草莓", **WORKING))
    say(page, "1号工单怎么样了")
    first = page.locator(".card").first
    first.get_by_role("button", name="我来").click()
    first.get_by_role("button", name="修好了").click()
    expect(first.locator(".badge").first).to_have_text("待验证")
    expect(page.get_by_role("button", name="撤销")).to_have_count(1)
    manager.data("update_ticket", ticket=1, status="已完成")
    expect(first.locator(".badge").first).to_have_text("已完成")
    Ticket.objects.filter(pk=1).update(title="别处改的")
    page.reload()
    expect(first).to_contain_text("别处改的")


def test_a_sandbox_card_offers_to_tell_the_team(manager, page_of):
    page = connected(page_of("花尔", level=1, round=""))
    say(page, "提一个Bug：登录页白屏").get_by_role("button", name="告诉团队").click()
    page.get_by_role("button", name="确认执行").click()
    expect(page.locator(".theirs").last).to_contain_text("交给团队")
    deciding = page_of("冰朔")
    deciding.goto("/tickets/problems")
    deciding.get_by_role("button", name="受理", exact=True).click()
    expect(page.locator(".card").last).to_contain_text("工单 #5")


def test_unread_marks_and_news_arrive_on_any_page(manager, page_of):
    page = page_of("桔子")
    page.goto("/tickets")
    expect(page.locator("body[data-live]")).to_be_attached()
    manager.data("update_ticket", ticket=2, assignee="桔子")
    expect(page.locator("#conversations .unread")).to_contain_text("1")
    expect(page.locator("[data-ticket='2']")).to_contain_text("桔子")
    expect(page).to_have_title(re.compile(r"^\(1\)"))
