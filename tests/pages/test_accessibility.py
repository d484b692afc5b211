from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import PHONE, say

PAGES = [
    *["/tickets", "/tickets/1", "/logs", "/logs/receipts", "/releases", "/releases/1"],
    *["/mindspace", "/audit", "/audit/1", "/health", "/account", "/no-such-page"],
    *["/tickets/board", "/tickets/problems", "/api/docs"],
]
SPILLS = (
    "[...document.querySelectorAll('html, .content, .scroller, .topbar, .table')]"
    ".filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className)"
)


def faults_of(page):
    """What axe finds serious in either theme, and whatever would have to be scrolled sideways."""
    faults = [f"{page.url}: too wide: {box}" for box in page.evaluate(SPILLS)]
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        faults += [
            f"{page.url} ({theme}): {each['id']} at {each['nodes'][0]['target']}"
            for each in Axe().run(page).response["violations"]
            if each["impact"] in ("serious", "critical")
        ]
    return faults


def test_the_main_pages_are_accessible_on_a_phone_in_both_themes(installation, open_page):
    installation.start()

    def page_of(number=None):
        return open_page(installation.url, number, installation.password, **PHONE)

    stranger, newcomer, manager = page_of(), page_of("DEV-005"), page_of("TCS-0002")
    stranger.goto("/login")
    for sentence in ("建个工单：白屏", "没关的工单", "我今天做了哪些操作", "上线 status-board"):
        say(manager, sentence)
    expect(manager.locator(".card")).to_have_count(4)

    faults = faults_of(stranger) + faults_of(newcomer) + faults_of(manager)
    for path in PAGES:
        assert manager.goto(path).ok == (path != "/no-such-page")
        if path == "/api/docs":  # which its script draws
            manager.get_by_text("建工单").first.wait_for()
        faults += faults_of(manager)
    assert faults == []
