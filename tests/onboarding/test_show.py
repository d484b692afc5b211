"""From an empty installation to a newcomer's first real ticket, in a browser and nothing else."""

import re

import pytest
from playwright.sync_api import expect

from accounts.models import Round
from approvals.models import Approval, Approver
from tests.support.browser import PHONE, say
from tests.support.database import PASSWORD
from tests.support.doors import wait_until
from tests.support.outbox import run_jobs
from tests.support.site import aside


def choose_password(page):
    page.get_by_label("新密码").fill(PASSWORD)
    page.get_by_label("再输一次").fill(PASSWORD)
    page.get_by_label("再输一次").press("Enter")


def test_a_team_is_set_up_and_a_newcomer_finds_their_way(empty_installation, open_page):
    server = empty_installation.start()
    manager = open_page(server.url)
    manager.goto(re.search(r"第一位管理者：(\S+)", server.printed)[1])
    manager.get_by_label("名字").fill("冰朔")
    manager.get_by_label("编号").fill("TCS-0002")
    choose_password(manager)

    manager.get_by_role("link", name="还差 4 步").click()
    expect(manager.locator(".checklist")).to_contain_text("GUANGHU_SITE_REPOSITORY")
    manager.get_by_role("link", name="添加模块").click()
    manager.get_by_label("名称").fill("status-board")
    manager.get_by_role("button", name="保存", exact=True).click()
    manager.get_by_role("link", name="首页").click()
    manager.get_by_role("link", name="指定授权人").click()
    manager.get_by_label("频道").select_option("系统")
    manager.get_by_label("授权人:").select_option(label="冰朔（TCS-0002）")
    manager.get_by_role("button", name="保存", exact=True).click()
    manager.get_by_role("link", name="首页").click()
    manager.get_by_role("link", name="邀请成员").click()
    manager.get_by_label("名字").fill("小草莓")
    manager.get_by_label("status-board").check()
    manager.get_by_role("button", name="保存", exact=True).click()
    invitation = manager.locator("#secret").inner_text()
    manager.get_by_role("link", name="回到后台首页").click()
    expect(manager.locator(".checklist summary")).to_contain_text("还差 2 步")
    expect(manager.locator(".checklist")).to_contain_text("还差一位授权人")  # for her own releases

    phone = open_page(server.url, **PHONE)
    phone.goto(invitation)
    choose_password(phone)
    phone.get_by_role("button", name="开始体验").click()
    progress = phone.get_by_role("region", name="入门进度")
    for number in range(1, 6):
        expect(progress).to_contain_text(f"第 {number} 轮")
        expect(progress).to_be_in_viewport(ratio=1)
        expect(phone.locator(".theirs > footer").last).to_be_in_viewport()
        assert phone.evaluate("document.documentElement.scrollWidth") <= 390
        if number == 3:
            server.stop()
            server.start()
            phone.reload()
            expect(progress).to_contain_text("第 3 轮")
        if number == 5:
            wait_until(lambda: phone.request.get("/sites/preview/hello-guanghu/").ok)
        phone.locator("#suggestions button").first.click()
        say(phone, phone.get_by_label("对铸渊说").input_value())
    expect(progress).to_be_hidden()
    expect(phone.locator("#standing")).to_contain_text("学习者")

    manager.get_by_role("link", name="开发者").click()
    manager.get_by_role("row", name="小草莓").get_by_role("link", name="调整等级").click()
    manager.get_by_label("Level 2 执行者").check()
    manager.get_by_role("button", name="确认调整等级").click()

    expect(phone.locator("#standing")).to_contain_text("执行者")
    say(phone, "切到正式环境")
    expect(say(phone, "帮我建一个工单，标题是第一张真工单")).not_to_contain_text("SANDBOX")
    manager.goto("/tickets")
    expect(manager.locator(".rows > li")).to_have_text([re.compile("第一张真工单")])
    server.output("audit", "verify")


def test_the_chat_works_for_someone_who_never_pressed_start(page_of):
    page = page_of("小草莓", screen=PHONE)
    expect(page.get_by_role("button", name="开始体验")).to_be_in_viewport()
    say(page, "我的进度")
    expect(page.get_by_role("button", name="开始体验")).to_be_hidden()
    expect(page.get_by_role("region", name="入门进度")).to_contain_text("第 2 轮")


@pytest.mark.usefixtures("site_repository")
def test_an_approver_in_round_1_reaches_a_waiting_approval(page_of, api, team):
    Approver.objects.create(channel="系统", developer=team("肥猫"))
    owner = api("小草莓", level=2, environment="production")
    for operation in ("deploy_to_production", "confirm_preview"):
        owner.data(operation, module="status-board")
        aside(run_jobs)

    page = page_of("肥猫", screen=PHONE)
    expect(page.get_by_role("button", name="开始体验")).to_be_visible()
    page.get_by_role("link", name="1 个待授权").click()
    page.get_by_role("button", name="授权通过").click()
    wait_until(lambda: Approval.objects.get().decision == "approved")
    assert team("肥猫").current_round == Round.STATUS
