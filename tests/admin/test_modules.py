import pytest

from accounts.models import Module
from approvals.models import Release, State
from approvals.practice import give_practice_module
from audit.models import Entry
from audit.origin import the_system
from tests.support.outbox import run_jobs

ADD = "/admin/accounts/module/add/"


def url_of(name, page="change"):
    return f"/admin/accounts/module/{Module.objects.get(name=name).pk}/{page}/"


def test_a_new_module_is_known_to_the_chat_by_its_aliases(manager, api, team):
    typed = {"name": " ｆｏｒｕｍ/ ", "aliases": "论坛，读者社区、 论坛；；", "channel": "女频"}
    manager.submit(ADD, **typed, output=".\\ｄｉｓｔ/", owners=team("花尔").pk)
    assert Entry.objects.first().after == {
        "name": "forum",
        "aliases": ["论坛", "读者社区"],
        "channel": "女频",
        "output": "dist",
        "owners": ["DEV-009"],
    }
    assert 'value="论坛、读者社区"' in manager.get(url_of("forum")).text
    assert api("冰朔").say("查一下读者社区的工单")["arguments"]["module"] == "forum"


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ({"name": "Status_Board"}, "已经指模块 status-board"),
        ({"name": "forum", "aliases": "云盘"}, "已经指模块 cloud-drive"),
        ({"name": "论坛"}, "中文叫法请写在别名里"),
        ({"name": "../etc"}, "只能用英文字母"),
        ({"name": "--"}, "要有文字或数字"),
        ({"name": "hello-guanghu"}, "练习模块"),
    ],
)
def test_a_name_that_cannot_work_is_refused_with_the_reason(manager, typed, why):
    before = Module.objects.count()
    assert why in manager.submit(ADD, **typed, channel="系统").text
    assert Module.objects.count() == before


@pytest.mark.usefixtures("site_repository")
def test_ownership_moves_at_once_and_replaces_the_practice_module(manager, api, team):
    team("花尔").modules.set([give_practice_module(the_system(), team("花尔"))])
    manager.submit(
        url_of("status-board"), name="status-board", channel="系统", owners=team("花尔").pk
    )
    changed = Entry.objects.get(operation="save_module")
    assert (changed.before["owners"], changed.after["owners"]) == (["DEV-005"], ["DEV-009"])
    assert api("小草莓", level=1).say("把 status-board 部署到预览站")["status"] == "denied"
    assert api("花尔", level=1).say("部署一下")["arguments"] == {"module": "status-board"}


def test_only_a_module_that_nothing_speaks_of_can_be_deleted(manager, api):
    api("冰朔").data("create_ticket", title="白屏", module="frontend")
    for name in ("frontend", "src"):
        manager.submit(url_of(name, "delete"), post="yes")
    left = Module.objects.filter(name__in=["frontend", "src"])
    assert [module.name for module in left] == ["frontend"]
    assert Entry.objects.get(operation="remove_module").before["owners"] == ["DEV-001"]


@pytest.mark.usefixtures("site_repository")
def test_a_change_of_channel_voids_a_waiting_request(manager, api, team):
    owner = api("小草莓", level=2, environment="production")
    release = owner.data("deploy_to_production", module="status-board")["id"]
    typed = {"name": "status-board", "channel": "女频", "owners": team("小草莓").pk}
    run_jobs()
    manager.submit(url_of("status-board"), **typed)
    assert Release.objects.get(pk=release).state == State.VOIDED


def test_an_old_form_undoes_nobodys_change(manager, team):
    form = manager.form_at(url_of("frontend"))
    Module.objects.get(name="frontend").owners.add(team("花尔"))
    Module.objects.filter(name="frontend").update(aliases=["门面"])

    manager.submit(url_of("frontend"), **form | {"channel": "女频", "owners": team("桔子").pk})

    module = Module.objects.get(name="frontend")
    assert (module.channel, module.aliases) == ("女频", ["门面"])
    assert {owner.name for owner in module.owners.all()} == {"花尔", "桔子"}


def test_a_refused_form_keeps_what_was_typed(manager, team):
    team("冰朔", environment="preview")
    page = manager.submit(ADD, name="forum", aliases="论坛", channel="女频").text
    assert "切到正式环境" in page and 'value="forum"' in page and 'value="论坛"' in page
    assert not Module.objects.filter(name="forum").exists()
