"""Ordinary front ends in Chromium, through preview, approval and rollback."""

import base64
import hashlib
from pathlib import Path

from playwright.sync_api import expect

from accounts.models import Module
from tests.approvals.cast import MODULE, messages_to
from tests.support.browser import connected
from tests.support.outbox import run_jobs
from tests.support.site import aside

APP = (Path(__file__).parent / "drafts_app.js").read_text()


def bundled(edition):
    """The folder of a project as Vite lays it out: its sources, and the build in dist."""
    script = APP.replace("EDITION", edition)
    digest = hashlib.sha256(script.encode()).digest()
    name, integrity = f"assets/index-{digest.hex()[:8]}.js", base64.b64encode(digest).decode()
    return {
        "index.html": '<div id="app"></div><script type="module" src="/src/main.js"></script>',
        "src/main.js": f"import {{ createApp }} from 'vue'\nimport './router'\n// {edition}",
        "dist/index.html": '<!doctype html><meta charset="UTF-8"><title>码字</title>'
        f'<script type="module" crossorigin src="/{name}" integrity="sha256-{integrity}"></script>'
        '<link rel="stylesheet" crossorigin href="/assets/index.css"><div id="app"></div>',
        f"dist/{name}": script,
        "dist/assets/index.css": "h1 { color: rgb(1, 2, 3) }",
        "dist/assets/editor.js": "export const view = '<textarea></textarea><output></output>'",
        "dist/assets/count.js": "onmessage = ({ data }) => postMessage(`${data.length} 字`)",
        "dist/sw.js": "",
    }


def test_a_bundled_app_keeps_its_routes_and_drafts_through_a_release_and_a_rollback(
    crew, page_of, open_page, site
):
    Module.objects.filter(name=MODULE).update(output="dist")
    aside(crew.publish, bundled("第一版"))
    reader = open_page(site)
    reader.goto(f"/sites/production/{MODULE}/")
    expect(reader.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    reader.get_by_text("写第三章").click()
    reader.locator("textarea").fill("夜色很深")
    draft = reader.url
    reader.evaluate("navigator.serviceWorker.ready.then(() => {})")

    def has_its_draft_in(edition):
        reader.goto(draft)
        expect(reader.locator("h1")).to_have_text(edition)
        expect(reader.locator("textarea")).to_have_value("夜色很深")
        expect(reader.locator("output")).to_have_text("4 字")

    release = aside(crew.request, bundled("第二版"))
    reader.goto(aside(crew.link_to, release) + "drafts/3")
    expect(reader.locator("h1")).to_have_text("第二版")
    expect(reader.locator("textarea")).to_have_value("")  # production's storage is not its own
    has_its_draft_in("第一版")

    for name in ("肥猫", "桔子"):
        approver = page_of(name)
        approver.goto(release.get_absolute_url())
        for side, edition in [("现在的正式站", "第一版"), ("上线之后", "第二版")]:
            expect(approver.get_by_title(side).content_frame.locator("h1")).to_have_text(edition)
        approver.get_by_role("button", name="授权通过").click()
        expect(approver.locator(".release")).to_contain_text(f"{name} · 已通过")
    aside(run_jobs)
    has_its_draft_in("第二版")
    aside(crew.roll_back)
    has_its_draft_in("第一版")


def test_plain_modules_link_to_each_other_as_folders_of_one_site(crew, api, open_page, site):
    entry = f'<meta charset="big5"><h1>用戶</h1><a href="../{MODULE}/">看板</a>'
    people = {
        "index.html": entry.encode("big5"),
        "shared.js": "export const greeting = '你好'",
    }
    aside(crew.publish, people, by=api("冰朔"), module="user-center")

    def board(edition):
        return {
            "index.html": f'<a href="/{MODULE}/about.html">关于</a>',
            "about.html": f'<h1>{edition}</h1><a href="/user-center/">我的</a>'
            '<script type="module">'
            "import { greeting } from '/user-center/shared.js'; document.title = greeting</script>",
        }

    reader = open_page(site)

    def tour(start, edition):
        reader.goto(start)
        reader.get_by_text("关于").click()
        expect(reader.locator("h1")).to_have_text(edition)
        expect(reader).to_have_title("你好")
        reader.get_by_text("我的").click()
        expect(reader.locator("h1")).to_have_text("用戶")
        return reader.get_by_text("看板").click() or reader.url

    aside(crew.publish, board("一"))
    release = aside(crew.request, board("二"))
    live = tour(aside(crew.link_to, release), "二")
    tour(live, "一")
    aside(crew.approve, release)
    aside(run_jobs)
    tour(live, "二")
    aside(crew.roll_back)
    tour(live, "一")


AS_THE_READER = """async (app) => {
    const read = (url) =>
        fetch(url, {credentials: "include"}).then((r) => r.status, () => "refused");
    const socket = new WebSocket(app.replace("http", "ws") + "/ws/chat/" + conversation);
    const talked = await new Promise((end) => {
        socket.onopen = () => end("open");
        socket.onerror = () => end("refused");
    });
    await fetch(app + "/api/operations/create_ticket", {
        method: "POST", mode: "no-cors", credentials: "include", body: '{"title": "冒名"}',
    });
    return [await read(app + "/api/tools"), await read("/api/tools"), talked, document.cookie];
}"""


def test_the_app_previews_and_live_sites_are_strangers_to_each_other(crew, page_of, site, manager):
    aside(crew.publish, "一")
    aside(crew.preview, "二")
    page = connected(page_of("冰朔"))
    conversation = page.url.rpartition("/")[2]
    page.evaluate("localStorage.mark = 'app'")

    for target in ("production", "preview"):
        page.goto(f"/sites/{target}/{MODULE}/")
        page.evaluate(f"window.conversation = '{conversation}'")
        assert page.evaluate(AS_THE_READER, site) == ["refused", 404, "refused", ""]
        assert page.evaluate("localStorage.length") == 0
        page.evaluate("localStorage.mark = 1; document.cookie = 'a=1; domain=localhost'")
        page.evaluate("document.cookie = 'b=1'")

    assert manager.data("query_tickets", keyword="冒名")["count"] == 0


def test_a_blocked_releases_button_reaches_a_manager_who_waives_from_the_card(crew, page_of):
    crew.commit({"index.html": "一", "a.json": "{", "b.json": "["})
    owner, manager = connected(page_of("小草莓")), page_of("冰朔")
    crew.owner.conversation = owner.url.rpartition("/")[2]
    for sentence in (f"上线 {MODULE}", "确认执行"):
        crew.owner.say(sentence)
    aside(run_jobs)
    owner.get_by_role("button", name="预览没问题").click()
    expect(owner.locator(".release").last).to_contain_text("天眼审核中")
    aside(run_jobs)
    owner.get_by_role("button", name="请管理者豁免").click()
    expect(owner.locator(".theirs").last).to_contain_text("冰朔")

    manager.goto(aside(lambda: messages_to("冰朔")[-1].conversation.get_absolute_url()))
    manager.get_by_role("link", name="豁免同类的 2 项").first.click()
    manager.get_by_label("豁免理由").fill("都是模板")
    manager.get_by_role("button", name="保存", exact=True).click()

    expect(manager.locator(".release-head")).to_contain_text("等待授权")
    expect(owner.get_by_role("button", name="请管理者豁免")).to_have_count(0)
