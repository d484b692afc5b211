from playwright.sync_api import expect

from tests.approvals.cast import MODULE
from tests.support.browser import PHONE, say
from tests.support.site import aside


def test_three_people_release_and_roll_back_without_a_reload(installation, open_page):
    installation.start()
    installation.api("TCS-0002").data("set_permission_level", dev_id="小草莓", level=2)

    def page_of(number=None, **screen):
        return open_page(installation.url, number, installation.password, **screen)

    owner, cat, orange = page_of("DEV-005"), page_of("DEV-002", **PHONE), page_of("DEV-010")
    reader, loads = page_of(), []

    def production_shows(edition):
        reader.goto(f"/sites/production/{MODULE}/")
        expect(reader.locator(".edition")).to_have_text(edition)
        expect(reader.locator("#notes li")).to_have_count(3)

    production_shows("第一版")
    for page in (owner, cat, orange):
        page.on("load", loads.append)
    say(owner, "切到正式环境")
    expect(say(owner, f"上线 {MODULE}")).to_contain_text("肥猫、桔子")
    say(owner, f"确认部署 {MODULE}")
    expect(owner.locator(".release")).to_contain_text("等待确认预览")
    owner.get_by_role("button", name="预览没问题").click()
    expect(owner.get_by_role("button", name="预览没问题")).to_have_count(0)

    for approver in (cat, orange):
        expect(approver.locator("#approvals-badge")).to_contain_text("1 个待授权")
    say(cat, "同意")
    expect(cat.locator("#messages")).to_contain_text("点按钮")
    for approver in (cat, orange):
        say(approver, "有什么等我授权")
        card = approver.locator(".release")
        expect(card).to_contain_text("这会发布到正式站")
        production_shows("第一版")
        card.get_by_role("button", name="授权通过").click()
        expect(approver.locator("#approvals-badge")).to_be_hidden()

    for page in (owner, cat, orange):
        expect(page.locator(".release-head").first).to_contain_text("已上线")
    production_shows("第二版")

    say(owner, f"把 {MODULE} 回滚到上一版")
    say(owner, "确认执行")
    expect(owner.locator(".theirs").last).to_contain_text("回滚完成")
    production_shows("第一版")
    assert not loads
    installation.output("audit", "verify")


def test_a_reason_that_is_being_typed_survives_the_other_approvers_click(crew, page_of):
    release = aside(crew.request, "一")
    on_page, in_chat = page_of("肥猫", screen=PHONE), page_of("肥猫")
    on_page.goto(release.get_absolute_url())
    say(in_chat, "有什么等我授权")
    for page in (on_page, in_chat):
        page.locator("summary.danger").last.click()
        page.get_by_label("拒绝的理由").last.fill("颜色太暗")
        expect(page.locator(".decision .primary").last).to_be_hidden()

    crew.click("桔子", release)

    for page in (on_page, in_chat):
        expect(page.locator(".release").last).to_contain_text("桔子 · 已通过")
        expect(page.get_by_label("拒绝的理由").last).to_have_value("颜色太暗")
    on_page.get_by_role("button", name="确定拒绝").click()
    for page in (on_page, in_chat):
        expect(page.locator(".release-head").last).to_contain_text("被拒绝")
    expect(on_page.locator(".banner")).not_to_contain_text("这会发布到正式站")
