"""The ticket pages when a person is quicker than the network, or news comes at a bad moment."""

import pytest
from playwright.sync_api import expect

from records.models import Ticket
from tests.support.doors import wait_until


class Slow:
    """Keeps the answers to a page's requests from it until they are let through."""

    def __init__(self, page, address):
        self.page, self.held, self.is_holding = page, [], True
        page.route(address, self._hold)

    def _hold(self, route):
        if not self.is_holding:
            return route.continue_()
        return self.held.append((route, route.fetch()))

    def wait(self):
        # Playwright runs `_hold` only while it is being asked something.
        wait_until(lambda: self.page.title() and self.held)

    def let_through(self):
        self.wait()
        self.is_holding = False
        for route, response in self.held:
            route.fulfill(response=response)
        for route, _ in self.held:
            route.request.response().finished()


@pytest.fixture
def page(api, page_of):
    for title in ("看板白屏", "目录错位"):
        api("冰朔").data("create_ticket", title=title)
    page = page_of("冰朔")
    page.route_web_socket("**/ws/marks", lambda socket: None)  # the tests say when news comes
    page.goto("/tickets/1")
    return page


def bring_news(page):
    page.evaluate("document.body.dispatchEvent(new Event('marks:changed'))")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_a_control_works_from_the_moment_that_it_is_shown(page):
    page.evaluate("""new MutationObserver((_, observer) => {
        observer.disconnect();
        document.querySelector("[name=priority][value=P0]").click();
    }).observe(document.querySelector(".ticket"), {childList: true, subtree: true})""")
    bring_news(page)
    expect(page.locator("#set-priority")).to_contain_text("P0")


@pytest.mark.parametrize("late", ["**/chat/order", "**/tickets/1"])
def test_the_next_menu_stays_open_when_the_last_change_comes_back(page, late):
    slow = Slow(page, late)
    press(page, "p", "ArrowDown", "Enter")
    slow.wait()
    press(page, "a", "ArrowDown")
    slow.let_through()
    expect(page.locator("#answer")).to_contain_text("P0")
    press(page, "Enter")
    expect(page.locator("#set-assignee")).to_contain_text("冰朔")
    expect(page.locator("#set-priority")).to_contain_text("P0")


def test_news_that_waited_for_a_menu_shows_when_it_closes(page):
    press(page, "a")
    Ticket.objects.update(priority="P3")
    slow = Slow(page, "**/tickets/1")
    bring_news(page)
    slow.let_through()
    expect(page.get_by_role("button", name="肥猫")).to_be_visible()
    press(page, "Escape")
    expect(page.locator("#set-priority")).to_contain_text("P3")


def test_a_change_made_during_a_refresh_is_shown(page):
    slow = Slow(page, "**/tickets/1")
    bring_news(page)
    slow.wait()
    press(page, "p", "ArrowDown", "Enter")
    expect(page.locator("#answer")).to_contain_text("P0")
    slow.let_through()
    expect(page.locator("#set-priority")).to_contain_text("P0")


def test_news_takes_neither_a_button_that_is_pressed_nor_its_answer(page):
    def news_arrives():
        with page.expect_request_finished(lambda request: request.url.endswith("/tickets/1")):
            bring_news(page)

    order = Slow(page, "**/chat/order")
    page.get_by_role("button", name="我来").hover()
    page.mouse.down()
    news_arrives()
    page.mouse.up()
    order.wait()
    news_arrives()
    order.let_through()
    expect(page.get_by_role("button", name="撤销")).to_be_visible()


@pytest.mark.parametrize("late", ["**/tickets", "**/tickets?keyword=*"])
def test_a_search_that_crosses_a_refresh_is_what_stays(page, late):
    page.goto("/tickets")
    slow = Slow(page, late)
    with page.expect_request_finished(lambda request: "/tickets" in request.url):
        page.get_by_label("搜索").fill("白屏")
        if "keyword" in late:
            slow.wait()
        bring_news(page)
    Ticket.objects.update(priority="P3")
    slow.let_through()
    expect(page.locator(".ticket-rows li")).to_have_count(1)
    bring_news(page)
    expect(page.locator(".ticket-rows li")).to_contain_text(["P3"])
    expect(page.locator(".ticket-rows li")).to_have_count(1)


def test_going_back_shows_the_list_as_it_is_now(api, page_of):
    api("冰朔").data("create_ticket", title="看板白屏")
    page = page_of("冰朔")  # with no routes, which would switch the browser's cache off
    page.goto("/tickets")
    page.goto("/tickets/1")
    Ticket.objects.update(priority="P3")
    page.go_back()
    expect(page.locator(".ticket-rows")).to_contain_text("P3")
