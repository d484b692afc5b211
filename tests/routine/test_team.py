import re

from accounts.models import Link, Module
from approvals.models import Approver, Release, State
from tests.intents.scenery import set_up_releases
from tests.support.doors import refusal
from tests.support.state import notices_of


def test_an_invitations_link_exists_only_on_its_page(manager, visit):
    made = manager.data("invite_member", name="阿蓝")
    assert (made["dev_id"], made["level"], Link.objects.count()) == ("DEV-013", 0, 0)
    page = visit("冰朔")
    assert "生成邀请链接" in page.read(made["invitePage"])
    link = re.search(r"http[^<]+/link/[\w-]+", page.submit(made["invitePage"]).text)[0]
    assert "密码" in visit().read(link)
    assert "DEV-013" in refusal(manager.run("invite_member", name="阿 蓝"), 409)


def test_a_module_is_made_handed_over_and_given_an_alias(manager, visit):
    visit("页页")
    manager.data("save_module", module="ｒｅａｄｅｒ", owners=["肥猫"], aliases=["阅读器"])
    facts = manager.run("save_module", module="阅读器", owners=["页页"]).json()["data"]["facts"]
    assert facts["负责人"] == "肥猫 → 页页"
    manager.data("save_module", module="阅读器", owners=["页页"])
    saved = manager.data("save_module", module="reader", aliases=["看书"], channel="女频")
    wanted = {"aliases": ["阅读器", "看书"], "channel": "女频", "owners": ["DEV-001"]}
    assert saved == {"name": "reader", **wanted}
    assert notices_of("页页") == ["冰朔把模块 reader 交给你负责了。"]
    assert manager.run("query_modules", module="看书").json()["reply"] == "reader 由页页负责。"
    assert manager.listed("name", "query_modules", dev_id="页页") == ["backend", "reader", "src"]


def test_a_module_obeys_the_admins_rules_and_a_typo_is_pointed_out(manager):
    assert "英文" in refusal(manager.run("save_module", module="阅读器"), 400)
    assert "frontend" in refusal(manager.run("save_module", module="src", aliases=["前端"]), 400)
    asked = manager.run("save_module", module="status-bord", owners=["页页"]).json()["reply"]
    assert "新建" in asked and "status-board" in asked


def test_changing_the_approvers_voids_a_request_that_they_were_asked(manager):
    set_up_releases(Module.objects.get(name="status-board"), "3" * 40, with_request=True)
    arguments = {"channel": "男频", "approvers": ["页页", "DEV-001"]}
    assert (
        "status-board" in manager.run("set_approvers", **arguments).json()["data"]["facts"]["注意"]
    )
    assert manager.data("set_approvers", **arguments)["approvers"] == ["DEV-001"]
    assert Approver.objects.get(channel="男频").developer.name == "页页"
    assert Release.objects.first().state == State.VOIDED
    assert "不再由你授权" in notices_of("肥猫")[-1]
