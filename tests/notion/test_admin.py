"""What a manager does about Notion and the outbox in the admin, in a real browser."""

from playwright.sync_api import expect

from audit.models import Entry
from records.models import Ticket
from tests.notion.databases import their_tickets
from tests.standins.server import Fault
from tests.support.notion import TICKETS, notion_command, poll
from tests.support.outbox import run_jobs
from tests.support.site import aside


def act(page, action):
    page.locator("#action-toggle").check()
    page.locator("select[name=action]").select_option(action)
    page.locator("button[name=index]").click()


def test_correcting_the_mapping_reads_the_rows_again(page_of, notion):
    table = their_tickets(notion)
    table.add(标题="旧的", 详情="别丢了", 紧急程度="再议")
    notion_command("adopt", "tickets", table.url, "--yes")
    page = page_of("冰朔")
    page.goto("/admin/records/mirror/")
    page.get_by_role("link", name="工单簿").click()
    page.get_by_label("描述").select_option(label="提交者（rich_text）")
    page.get_by_label("「再议」算作").select_option("P3")
    page.locator("[name=_save]").click()
    expect(page.locator(".errorlist")).to_contain_text("只能对应一项")
    page.get_by_label("描述").select_option(label="复现步骤（rich_text）")
    page.locator("[name=_save]").click()
    expect(page.locator(".messagelist")).to_contain_text("工单簿")
    aside(poll, rounds=5)
    assert (Ticket.objects.get().priority, Ticket.objects.get().description) == ("P3", "别丢了")
    assert table.rows()[0]["复现步骤"] == "别丢了"
    assert Entry.objects.get(operation="map_notion_columns").actor_name == "冰朔"

    act(page, "switch_off")
    expect(page.locator("#result_list")).to_contain_text("已停用")


def test_a_parked_job_is_retried_or_given_up(page_of, workspace, manager):
    page = page_of("冰朔")
    for action, rows in [("give_up", 0), ("retry", 1)]:
        workspace.fail(Fault(403, {"code": "restricted_resource", "message": "<b>No</b>"}))
        manager.data("create_ticket", title=action)
        aside(run_jobs)
        page.goto("/admin/integrations/job/")
        expect(page.locator("#result_list")).to_contain_text("<b>No</b>")
        act(page, action)
        expect(page.locator(".messagelist")).to_contain_text("1 个任务")
        aside(run_jobs)
        assert len(workspace[TICKETS].rows()) == rows
        assert Entry.objects.get(operation=f"{action}_job").door == "admin"


def test_a_page_that_is_gone_for_good_is_created_again(page_of, workspace, manager):
    manager.data("create_ticket", title="没了")
    aside(run_jobs)
    del workspace.pages[workspace[TICKETS].pages.pop()["id"]]
    manager.data("update_ticket", ticket=1, priority="P0")
    aside(run_jobs)
    page = page_of("冰朔")
    page.goto("/admin/records/linkedpage/")
    act(page, "create_again")
    expect(page.locator(".messagelist")).to_contain_text("1 个页面")
    aside(run_jobs)
    assert [(row["工单标题"], row["优先级"]) for row in workspace[TICKETS].rows()] == [
        ("没了", "P0")
    ]


def test_only_managers_see_these_pages(visit, workspace):
    for name, status in [("冰朔", 200), ("肥猫", 403)]:
        visitor = visit(name, **({} if status == 200 else {"level": 2}))
        for path in ("integrations/job/", "records/mirror/1/change/", "records/linkedpage/"):
            answer = visitor.get(f"/admin/{path}", follow_redirects=False)
            assert (answer.status_code == 200) == (status == 200)
