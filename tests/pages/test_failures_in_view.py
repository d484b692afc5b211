"""Whatever goes wrong is said where the person is looking."""

import io

import docx
from playwright.sync_api import expect

from accounts.models import Developer, Token
from conversations.inbox import inbox_of
from conversations.messages import append
from conversations.models import Conversation, Message
from mindspace.models import Capability, Version
from records.models import Ticket
from tests.approvals.cast import MODULE
from tests.support.browser import PHONE, Line, connected, say
from tests.support.doors import wait_until
from tests.support.site import aside


def attach(page, *files):
    chosen = [{"name": name, "mimeType": "", "buffer": content} for name, content in files]
    page.locator("#attachments").set_input_files(chosen)


def test_a_search_with_the_network_cut_says_so_until_it_works(page_of):
    page = page_of("冰朔")
    page.goto("/audit")
    page.context.set_offline(True)
    page.locator("[name=keyword]").fill("登录")
    expect(page.get_by_text("连不上服务器")).to_be_in_viewport()

    page.context.set_offline(False)
    page.locator("[name=keyword]").press("Enter")
    expect(page.locator("#failure")).to_be_hidden()


def test_a_refused_password_is_scrolled_to(page_of):
    page = page_of("冰朔", screen=PHONE)
    page.goto("/account")
    for label in ("现在的密码", "新密码", "再输一次"):
        page.get_by_label(label).fill("wrong-horse-9")
    page.get_by_role("button", name="保存密码").click()
    expect(page.get_by_text("现在的密码不对")).to_be_in_viewport()


def test_a_double_click_makes_one_secret(page_of):
    page = page_of("冰朔")
    page.get_by_role("button", name="对话的文件").click()
    page.get_by_role("button", name="交给 Agent").click()
    page.get_by_role("button", name="生成授权").dblclick()
    expect(page.locator("#goose-snippet")).to_contain_text("guanghu_run_")

    page.goto("/account")
    page.get_by_label("用途").fill("脚本")
    page.get_by_role("button", name="创建令牌").evaluate("each => { each.click(); each.click() }")
    expect(page.locator("#new-token")).to_be_visible()
    assert (Capability.objects.count(), Token.objects.count()) == (1, 1)


def test_a_refused_upload_is_not_buried_in_the_tray(page_of):
    page = page_of("冰朔", screen=PHONE)
    attach(page, *((f"第 {n} 章的草稿.txt", b"x") for n in range(12)), ("空的.txt", b""))
    expect(page.get_by_text("是空文件")).to_be_in_viewport()


def test_a_failed_download_leaves_the_chat_where_it_is(page_of):
    page = page_of("冰朔")
    chat = page.url
    attach(page, ("稿.txt", b"x"))
    page.get_by_role("button", name="对话的文件").click()
    link = page.get_by_label("下载 稿.txt")
    expect(link).to_be_visible()
    Version.objects.update(key="users/gone")
    link.click()
    expect(page.get_by_text("找不到这个文件的内容")).to_be_in_viewport()
    assert page.url == chat


def test_a_new_version_is_uploaded_from_the_viewer(page_of):
    def word(text):
        document, saved = docx.Document(), io.BytesIO()
        document.add_paragraph(text)
        document.save(saved)
        return saved.getvalue()

    page = page_of("冰朔")
    attach(page, ("稿.docx", word("初稿")))
    page.get_by_role("button", name="对话的文件").click()
    page.get_by_role("button", name="稿.docx").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="上传新版本").click()
    chooser.value.set_files({"name": "改.docx", "mimeType": "", "buffer": word("二稿")})
    expect(page.get_by_role("document", name="预览")).to_contain_text("二稿")


def test_a_waiting_message_outlasts_its_tab(page_of):
    page = connected(page_of("冰朔"))
    Line(page).cut()
    page.get_by_label("对铸渊说").fill("帮我建一个工单，标题是白屏")
    page.keyboard.press("Enter")
    other = page.context.new_page()
    page.close()

    other.goto(aside(inbox_of, Developer.objects.get(name="冰朔")).get_absolute_url())
    expect(other.locator("#unsent-elsewhere")).to_contain_text("标题是白屏")
    other.get_by_role("link", name="去发出").click()
    expect(other.locator(".theirs")).to_contain_text("建好了")
    assert Ticket.objects.count() == 1


def test_a_message_typed_in_the_sandbox_does_not_run_in_production(page_of, team):
    page = connected(page_of("冰朔", environment="preview"))
    line, field = Line(page), page.get_by_label("对铸渊说")
    line.cut()
    field.fill("帮我建一个工单，标题是练习")
    field.press("Enter")
    team("冰朔", environment="production")
    line.mend()
    page.reload()

    expect(page.get_by_text("你已经到了正式环境")).to_be_in_viewport()
    expect(field).to_have_value("帮我建一个工单，标题是练习")
    assert not Ticket.objects.exists()


def test_a_page_that_missed_more_than_a_frame_holds_catches_up(page_of):
    page = connected(page_of("冰朔"))
    line = Line(page)
    line.cut()
    conversation = Conversation.objects.get(pk=page.url.split("/")[-1])
    aside(append, conversation, [Message(text="长" * 20_000) for _ in range(20)])
    line.mend()
    expect(page.locator(".pushed")).to_have_count(20)
    connected(page)


def test_a_failed_click_on_an_approval_is_said_in_view(installation, open_page):
    installation.start()
    with installation.api("TCS-0002") as manager:
        manager.data("deploy_to_production", module=MODULE)
        wait_until(lambda: "等待确认预览" in manager.run("query_deployments", module=MODULE).text)
        manager.data("confirm_preview", module=MODULE)
    with installation.api("DEV-002") as approver:
        wait_until(lambda: approver.data("query_approvals")["count"])
    page = open_page(installation.url, "DEV-002", installation.password, **PHONE)
    say(page, "有什么等我授权")
    page.route("**/*", lambda route: route.fulfill(status=502))
    page.get_by_role("button", name="授权通过").click()
    expect(page.get_by_text("没有成功（502）")).to_be_in_viewport()
