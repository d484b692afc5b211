"""Due dates, labels, 待验证 and the reasons for closing, both ways."""

from datetime import date

from records.models import Ticket
from records.notion.models import Mirror
from tests.notion.databases import their_tickets
from tests.notion.test_setup import adopt
from tests.support.notion import TICKETS, poll
from tests.support.outbox import run_jobs

ADDED = {"due": "截止日期", "labels": "标签", "resolution": "关闭原因", "duplicate_of": "重复于"}


def test_they_go_to_notion_and_come_back(workspace, manager):
    manager.data("create_ticket", title="白屏", due="2030-01-08", labels=["安卓", "回归"])
    manager.data("create_ticket", title="又白屏")
    manager.data("update_ticket", ticket=2, duplicate_of=1)
    run_jobs()
    source = workspace[TICKETS]
    first, second = source.rows()
    assert (first["截止日期"], first["标签"]) == ("2030-01-08", "安卓,回归")
    assert (second["状态"], second["关闭原因"], second["重复于"]) == ("已完成", "重复", "#1")

    source.edit(source.pages[0], 截止日期="2030-02-01T09:00:00.000+08:00", 标签="回归,iOS")
    source.edit(source.pages[1], 状态="进行中")
    poll(rounds=3)
    poll(rounds=3)
    assert Ticket.objects.get(pk=1).due == date(2030, 2, 1)
    assert manager.listed("labels", "query_tickets", label="ios") == [["回归", "iOS"]]
    assert manager.listed("duplicate_of", "query_tickets", status="进行中") == [None]
    assert (source.rows()[1]["关闭原因"], source.rows()[1]["重复于"]) == ("", "")


def test_a_database_from_before_these_fields_gets_their_columns_and_values(workspace, manager):
    source, mirror = workspace[TICKETS], Mirror.objects.get(table="ticket", sandbox=False)
    for name, label in ADDED.items():
        del source.columns[label], mirror.columns[name]
    mirror.columns["resolution"] = ""  # turned off in the admin
    mirror.save()
    manager.data("create_ticket", title="白屏", due="2030-01-08", labels=["安卓"])
    poll(rounds=10)
    poll(rounds=10)
    (row,) = source.rows()
    assert (row["截止日期"], row["标签"], "关闭原因" in row) == ("2030-01-08", "安卓", False)


def test_an_adopted_database_keeps_its_own_date_column_and_statuses(notion, manager):
    source = their_tickets(notion)
    source.add(标题="白屏", 截止="2030-01-08", 状态="✅ 已完成")
    adopt("tickets", source)
    assert "截止日期" not in source.columns
    assert manager.listed("due", "query_tickets", closed="today") == ["2030-01-08"]
    manager.data("update_ticket", ticket=1, status="待验证", add_labels=["安卓"])
    poll(rounds=3)
    poll(rounds=3)
    assert (source.rows()[0]["状态"], source.rows()[0]["标签"]) == ("🔄 进行中", "安卓")
    assert Ticket.objects.get().status == "待验证"
