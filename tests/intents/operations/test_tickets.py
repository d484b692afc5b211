import html
import re

import pytest

from tests.support.doors import refusal
from tests.support.state import notices_of


def test_a_new_ticket_has_defaults_and_keeps_what_was_typed(executor):
    ticket = executor.data("create_ticket", title=" Ｂｕｇ：白屏😀 ")
    wanted = {
        "id": 1,
        "title": "Ｂｕｇ：白屏😀",
        "status": "待处理",
        "priority": "P2",
        "sandbox": False,
    }
    assert wanted.items() <= ticket.items()
    assert executor.data("query_tickets")["results"] == [ticket]


def test_names_are_read_as_people_type_them(manager):
    for module in ["Status Board", "ｓｔａｔｕｓ＿ｂｏａｒｄ", "状态看板"]:
        ticket = manager.data("create_ticket", title="长" * 60, module=module, priority="ｐ０")
        assert (ticket["module"], ticket["priority"]) == ("status-board", "P0")
    for person in ["ｄｅｖ－００２", "dev2", "肥猫"]:
        assert (
            manager.data("update_ticket", ticket="＃１", assignee=person)["assignee"] == "DEV-002"
        )


@pytest.fixture
def three_tickets(manager, executor):
    executor.data("create_ticket", title="Bug：白屏", priority="P0", module="frontend")
    manager.data("create_ticket", title="加图表", description="覆盖 100% 的数据")
    manager.data("create_ticket", title="换字体")
    manager.data("update_ticket", ticket=2, status="进行中", assignee="小草莓")
    manager.data("update_ticket", ticket=3, status="已完成", note="用了宋体")


def test_filters(three_tickets, executor):
    for filters, found in [
        ({}, [3, 2, 1]),
        ({"status": "全部"}, [3, 2, 1]),
        ({"status": "未关闭"}, [2, 1]),
        ({"status": "已完成"}, [3]),
        ({"priority": "P0"}, [1]),
        ({"module": "frontend"}, [1]),
        ({"ticket": 2}, [2]),
        ({"mine": True}, [2, 1]),
        ({"mine": True, "status": "进行中"}, [2]),
        ({"keyword": "bug"}, [1]),
        ({"keyword": "%"}, [2]),
    ]:
        assert executor.listed("id", "query_tickets", **filters) == found, filters


def test_a_keyword_is_any_part_of_the_text_in_any_width(three_tickets, executor):
    for keyword, found in {"ｂｕｇ": [1], "ｂｕｇ：白": [1], "宋体": [3], "(白": []}.items():
        assert executor.listed("id", "query_tickets", keyword=keyword) == found, keyword


@pytest.mark.parametrize("sentence", ["查一下全部工单", "我的工单还有几个没关", "查一下Bug"])
def test_a_tables_link_opens_the_same_list(three_tickets, executor, visit, sentence):
    answer, browser = executor.say(sentence), visit("小草莓")
    page = browser.get(f"/chat/{answer['conversationId']}").text
    link = html.unescape(re.search(r'class="card-foot" href="([^"]+)', page)[1])
    assert f"共 {answer['data']['count']} 条" in browser.read(link)


def test_notes_are_kept_in_order(three_tickets, executor):
    for note in ["能复现", "修好了"]:
        executor.data("update_ticket", ticket=1, note=note)
    (notes,) = executor.listed("notes", "query_tickets", ticket=1)
    assert notes == [{"author": "小草莓", "text": "能复现"}, {"author": "小草莓", "text": "修好了"}]


def test_an_assignee_may_edit_the_ticket(three_tickets, executor):
    assert executor.data("update_ticket", ticket=2, status="已完成")["status"] == "已完成"
    assert "管理者" in refusal(executor.run("update_ticket", ticket=3, status="进行中"), 403)


def test_a_deleted_ticket_is_gone_and_its_number_is_not_reused(three_tickets, manager):
    manager.data("delete_ticket", ticket=3)
    refusal(manager.run("query_tickets", ticket=3), 404)
    refusal(manager.run("update_ticket", ticket=3, priority="P0"), 404)
    assert manager.data("create_ticket", title="新的")["id"] == 4


def test_submitter_assignee_and_owner_are_told_but_not_whoever_acted(manager, executor):
    def told():
        return {name: len(notices_of(name)) for name in ["小草莓", "肥猫", "桔子", "冰朔", "页页"]}

    executor.data("create_ticket", title="白屏", module="frontend")
    assert told() == {"小草莓": 0, "肥猫": 1, "桔子": 0, "冰朔": 0, "页页": 0}
    manager.data("update_ticket", ticket=1, assignee="桔子")
    assert told() == {"小草莓": 1, "肥猫": 2, "桔子": 1, "冰朔": 0, "页页": 0}
    assert "冰朔更新了工单 #1「白屏」" in notices_of("桔子")[0]
    manager.data("update_ticket", ticket=1, assignee="桔子")  # as it is already
    assert told()["桔子"] == 1


def test_nothing_is_assigned_to_someone_who_has_left(three_tickets, manager, team):
    team("肥猫", is_active=False)
    assert "停用" in refusal(manager.run("update_ticket", ticket=1, assignee="肥猫"), 400)
