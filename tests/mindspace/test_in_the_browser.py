import re
import zipfile

from playwright.sync_api import expect

from tests.support.browser import PHONE, say
from tests.support.doors import wait_until
from tests.support.files import API, PAGE, ok, picture
from tests.support.outbox import run_jobs
from tests.support.servers import free_port
from tests.support.site import aside

# Builds what a browser hands to a page when files are dropped or pasted.
CARRY = """([event, name]) => {
    const carried = new DataTransfer();
    carried.items.add(new File(["words"], name));
    const how = {bubbles: true, cancelable: true, dataTransfer: carried, clipboardData: carried};
    const kind = event === "paste" ? ClipboardEvent : DragEvent;
    document.getElementById("text").dispatchEvent(new kind(event, how));
}"""


def choose(page, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_label("添加文件").click()
    chooser.value.set_files({"name": name, "mimeType": "", "buffer": content})


def open_panel(page):
    page.get_by_role("button", name="对话的文件").click()
    return page.locator("#files")


def press(page, label):
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name=label, exact=True).click()


def test_files_are_attached_by_button_drag_and_paste(each_place, page_of):
    page = page_of("冰朔")
    choose(page, "<b>封面.png", picture())
    page.evaluate(CARRY, ["drop", "拖来的.txt"])
    page.evaluate(CARRY, ["paste", "粘贴的.txt"])
    choose(page, "空的.txt", b"")

    expect(page.locator("#uploads .saved")).to_have_count(3)
    expect(page.locator("#uploads .refused")).to_contain_text("是空文件")
    expect(page.locator("#files-count")).to_have_text("3")
    panel = open_panel(page)
    expect(panel.locator(".file-name")).to_have_text(["粘贴的.txt", "拖来的.txt", "<b>封面.png"])
    expect(panel.locator("img")).to_have_js_property("naturalWidth", 60)

    with page.expect_download() as download:
        panel.get_by_text("下载 ZIP").click()
    assert zipfile.ZipFile(download.value.path()).read("文件/拖来的.txt") == b"words"


def test_an_upload_shows_a_bar_and_can_be_cancelled(page_of, stored):
    page = page_of("冰朔")
    network = page.context.new_cdp_session(page)
    speed = {"offline": False, "latency": 0, "downloadThroughput": -1}
    network.send("Network.emulateNetworkConditions", speed | {"uploadThroughput": 30_000})
    choose(page, "慢.txt", b"x" * 2_000_000)
    wait_until(lambda: 0 < page.get_by_label("上传进度").evaluate("bar => bar.value") < 1)
    page.get_by_label("取消上传").click()

    choose(page, "下一个.txt", b"words")
    expect(page.locator("#uploads li")).to_have_text(re.compile("下一个.txt.*已上传", re.S))
    assert len(stored()) == 1


def test_an_agents_write_appears_in_the_open_panel(each_place, page_of, space, site):
    page = page_of("冰朔")
    panel = open_panel(page)
    panel.get_by_text("交给 Agent").click()
    page.get_by_text("生成授权").click()
    snippet = page.locator("#goose-snippet")
    expect(snippet).to_contain_text(f"uri: {site}/mcp")
    agent = space(token=re.search(r"Bearer (\S+)", snippet.inner_text())[1])
    page.keyboard.press("Escape")

    asset = agent.upload("大纲.md", b"one")
    expect(panel.locator(".file-name")).to_have_text("大纲.md")
    agent.upload("大纲.md", "第二稿".encode(), assetId=asset["assetId"])
    expect(panel).to_contain_text("第 2 版")
    panel.get_by_text("大纲.md").click()
    expect(page.frame_locator("iframe").locator("body")).to_have_text("第二稿")
    expect(page.locator(".versions .badge")).to_have_count(2)

    page.get_by_role("button", name="关闭").click()
    panel.get_by_text("收回").click()
    expect(panel.get_by_text("收回")).to_have_count(0)
    assert agent.get("/assets").status_code == 401


def test_a_report_is_made_published_and_withdrawn_on_a_phone(page_of, visit):
    page = page_of("冰朔", screen=PHONE)
    say(page, "生成本周周报")
    aside(run_jobs)
    page.locator(".files-card .file-name").click()
    expect(page.frame_locator("iframe").locator("h1")).to_have_text("光湖周报")

    press(page, "发布")
    url = page.locator("#public-link").inner_text()
    assert "光湖周报" in visit().get(url).text
    press(page, "撤下")
    expect(page.locator("#public-link")).to_have_count(0)
    assert visit().get(url).status_code == 404
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_my_space_browses_archives_and_deletes(page_of, space, team, stored):
    me = space()
    package = me.ensure(title="第一卷")
    me.upload("图.png", picture(), packageId=package)
    me.publish(me.page(packageId=package))
    page = page_of("冰朔")
    page.get_by_role("link", name="我的空间").click()
    page.get_by_role("link", name="图片").click()
    expect(page.locator(".file-name")).to_have_text(["图.png"])
    page.get_by_role("link", name="已发布").click()
    expect(page.locator(".file-name")).to_have_text(["report.html"])

    page.get_by_role("link", name="按对话").click()
    page.get_by_role("link", name="第一卷").click()
    expect(page.get_by_role("button", name="归档")).to_be_visible()
    page.wait_for_load_state()  # its scripts
    page.get_by_role("button", name="归档").click()
    expect(page.get_by_role("button", name="恢复")).to_be_visible()
    team("冰朔", environment="preview")
    press(page, "全部删除")
    expect(page.locator("#files-problem")).to_contain_text("在沙箱里不能改动")
    team("冰朔", environment="production")
    press(page, "全部删除")
    expect(page.locator(".file-name")).to_have_count(0)
    assert not stored()


def test_the_panel_says_when_the_service_is_down_and_recovers(page_of, settings):
    page = page_of("冰朔")
    settings.MINDSPACE_URL = f"http://127.0.0.1:{free_port()}"
    panel = open_panel(page)
    expect(panel.get_by_role("alert")).to_contain_text("文件服务暂时不可用")
    settings.MINDSPACE_URL = ""
    expect(panel.get_by_role("alert")).to_be_hidden()


def test_a_users_page_or_drawing_runs_but_never_as_the_reader(page_of, space):
    script = f"""<script>
        const tried = (work) => Promise.resolve().then(work).then(() => "yes", () => "no");
        window.outcome = Promise.all([
            tried(() => document.cookie),
            tried(() => localStorage.length),
            tried(() => fetch("{API}/spaces/current", {{credentials: "include"}})),
        ]);
    </script>"""
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg">{script}</svg>'
    me, page = space(), page_of("冰朔")
    urls = [me.publish(me.page(html=script))["canonicalUrl"]]
    for name, content in [("a.html", script), ("a.svg", drawing)]:
        asset = me.upload(name, content.encode())
        urls.append(f"{asset['canonicalUrl']}?variant=preview")
        urls.append(ok(me.post(f"/assets/{asset['assetId']}/signed-url"))["url"])

    for url in urls:
        page.goto(url)
        assert page.evaluate("window.outcome") == ["no", "no", "no"], url
    code = me.get(me.upload("a.js", b"1")["canonicalUrl"])
    assert code.headers["Content-Type"].startswith("text/plain")


def test_a_page_or_manuscript_reads_rightly_however_it_was_saved(page_of, space):
    me, page = space(), page_of("冰朔")
    for content in (
        PAGE.encode(),
        PAGE.encode("utf-16"),
        '<meta charset="gb2312"><h1>第一版</h1>'.encode("gbk"),
    ):
        page.goto(me.publish(me.upload("a.html", content))["canonicalUrl"])
        expect(page.locator("h1")).to_have_text("第一版")

    chapter = "第一章 那年春天，她第一次来到光湖，看见水面上全是星星。" * 20
    for encoding in ("utf-8", "gbk"):
        page.goto(
            f"{me.upload('稿.txt', chapter.encode(encoding))['canonicalUrl']}?variant=preview"
        )
        expect(page.locator("body")).to_have_text(chapter)
