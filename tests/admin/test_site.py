import pytest
from django.contrib import admin
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from accounts.actor import acting
from accounts.models import Module
from accounts.people import add_developer
from approvals.models import Approver
from audit.models import Door, Entry
from audit.origin import the_system
from records import tickets
from tests.support.doors import text_of


def url_of(model, page, *arguments):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=arguments)


def test_every_page_opens_for_a_manager(manager, api):
    api("小草莓", level=1).data("create_ticket", title="<b>练习</b>")
    api("冰朔").confirmed("create_broadcast", content="今晚停机")
    assert manager.get("/admin/auth/group/").status_code == 404
    for model in admin.site._registry:
        assert manager.get(url_of(model, "changelist")).status_code == 200, model
        assert manager.get(url_of(model, "changelist"), params={"q": "字"}).status_code == 200
        assert manager.get(url_of(model, "add")).status_code in (200, 403), model
        if row := model._default_manager.last():
            assert manager.get(url_of(model, "change", row.pk)).status_code == 200, model
    listed = manager.get("/admin/records/ticket/", params={"sandbox__exact": 1}).text
    assert "[SANDBOX] &lt;b&gt;练习" in listed


def test_an_empty_list_says_why_and_offers_no_action(manager):
    empty = manager.get("/admin/autonomy/wording/").text
    assert "还是空的" in empty and 'name="action"' not in empty and "显示全部" not in empty
    searched = manager.read("/admin/accounts/module/", q="没有这个")
    assert "没有符合条件的" in searched and "显示全部" in searched


def test_what_cannot_be_deleted_names_the_records_and_not_a_permission(manager, api):
    api("冰朔").data("create_ticket", title="白屏", module="frontend")
    page = manager.read(url_of(Module, "delete", Module.objects.get(name="frontend").pk))
    assert "还要用到它" in page and "无权" not in page


@pytest.mark.parametrize(
    ("address", "is_warned"), [("http://localhost:8000", True), ("http://10.0.0.5:8000", False)]
)
def test_an_invitation_that_others_cannot_open_says_so(manager, settings, address, is_warned):
    settings.PUBLIC_URL = address
    shown = manager.submit("/admin/accounts/developer/add/", name="阿青", number="DEV-077").text
    assert f"{address}/link/" in shown
    assert ("这台电脑" in shown) == is_warned


@pytest.mark.parametrize("path", ["", "accounts/developer/", "audit/entry/export/"])
def test_nobody_below_level_3_gets_in(visit, path):
    assert visit().get(f"/admin/{path}").url.path == "/admin/login/"
    assert visit("小草莓", level=2).get(f"/admin/{path}").status_code == 403
    assert Entry.objects.first().outcome == "denied"


@pytest.mark.parametrize("name", ["entry", "release", "approval", "ticket"])
def test_history_is_read_only(manager, name):
    [model] = [model for model in admin.site._registry if model._meta.model_name == name]
    assert manager.submit(url_of(model, "add")).status_code == 403
    row = model._default_manager.first()
    for page in ("change", "delete") if row else ():
        assert manager.submit(url_of(model, page, row.pk), post="yes").status_code == 403
    assert "delete_selected" not in manager.get(url_of(model, "changelist")).text


def test_a_manager_in_the_sandbox_can_look_but_not_change(visit, team):
    manager = visit("冰朔", environment="preview")
    assert "预览环境 · 你的操作不影响正式站" in manager.get("/admin/").text
    page = manager.submit("/admin/accounts/module/add/", name="forum", channel="系统")
    assert "在沙箱里做不了" in page.text
    assert not Module.objects.filter(name="forum").exists()
    assert (Entry.objects.first().door, Entry.objects.first().outcome) == ("admin", "denied")


def test_the_limit_on_writes_holds_over_the_admin_and_the_chat(api, press, team, settings):
    settings.WRITES_PER_MINUTE = 2
    caller = api("冰朔")
    caller.data("create_ticket", title="第一次")
    press("小草莓", "change_level", level=1)
    assert "操作太快" in press("小草莓", "change_level", level=2).text
    assert caller.run("create_ticket", title="第三次").status_code == 429
    assert team("小草莓").level == 1


def test_signing_out_and_changing_a_password_go_the_audited_way(visit):
    manager = visit("冰朔", environment="preview")
    assert manager.get("/admin/password_change/").url.path == "/account"
    assert manager.submit("/admin/logout/").url.path == "/login"
    assert Entry.objects.first().operation == "sign_out"


def test_the_checklist_follows_the_facts(manager, team, request):
    page = text_of(manager.get("/admin/").text)
    assert "GUANGHU_SITE_REPOSITORY" in page and "团队现在有 10 位成员" in page
    for channel in ("男频", "女频"):
        manager.submit("/admin/approvals/approver/add/", channel=channel, developer=team("页页").pk)
    assert "还差 1 步" in manager.get("/").text
    request.getfixturevalue("site_repository")
    assert "都好了" in manager.get("/admin/").text and "还差" not in manager.get("/").text


@pytest.mark.parametrize(
    "path", ["accounts/developer", "accounts/module", "records/ticket", "audit/entry"]
)
def test_a_list_takes_as_many_queries_for_many_rows_as_for_few(team, path):
    client = Client(SERVER_NAME="localhost")
    by = the_system()

    def queries_with(numbers):
        for number in numbers:
            person = add_developer(by, f"NEW-{number}", f"新人{number}", level=1)
            module = person.modules.create(name=f"module-{number}")
            tickets.create_ticket(acting(person, Door.PAGE), title="练习", module=module)
            client.force_login(person)
        client.force_login(team("冰朔"))
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/admin/{path}/").status_code == 200
        return len(queries)

    assert queries_with([1]) == queries_with(range(2, 20))


def test_the_checklist_knows_that_nobody_approves_their_own_release(manager, team):
    Approver.objects.all().delete()
    Approver.objects.create(channel="男频", developer=team("冰朔"))
    assert "冰朔要上线系统的模块时没人可问" in manager.read("/admin/")
