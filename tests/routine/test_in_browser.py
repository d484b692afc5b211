import json
import re

import pytest
from playwright.sync_api import expect

from conversations.inbox import inbox_of
from guanghu.demo.backlog import offer_backlog
from tests.support.browser import PHONE, connected
from tests.support.site import aside


@pytest.mark.parametrize("screen", [None, PHONE], ids=["desktop", "phone"])
def test_the_sample_is_imported_and_a_reminder_found_again_and_dropped(page_of, team, screen):
    def order(operation, **arguments):
        form = {"operation": operation, "arguments": json.dumps(arguments)}
        token = next(c["value"] for c in page.context.cookies() if c["name"] == "csrftoken")
        assert page.request.post("/chat/order", form=form, headers={"X-CSRFToken": token}).ok

    aside(offer_backlog)
    inbox = aside(inbox_of, team("冰朔")).get_absolute_url()
    page = page_of("冰朔", screen)
    page.goto(inbox)
    connected(page).get_by_role("button", name="导入示例待办").click()
    expect(page.get_by_text("负责人；提交人")).to_be_visible()
    page.get_by_role("button", name="确认执行").click()
    expect(page.get_by_text("建好了 12 个工单")).to_be_visible()

    order("set_reminder", at="2099-01-02T10:00", content="看會員中心", ticket=2)
    page.goto("/chat/search")
    page.get_by_label("搜索").fill("会员")
    expect(page.locator(".rows li")).to_have_count(2)
    page.locator(".rows a").first.click()
    expect(page.locator(".message:target")).to_be_in_viewport()
    connected(page)
    page.get_by_role("button", name="不用提醒了").click()
    expect(page.get_by_text("已取消", exact=True)).to_be_visible()

    page.get_by_role("button", name="给对话改名").click()
    page.get_by_label("对话的名字").fill("我的提醒")
    page.get_by_role("button", name="保存").click()
    expect(page).to_have_title(re.compile("我的提醒"))
