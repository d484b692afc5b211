"""A day's work on tickets: dates, labels, closing, several at once, and taking it back."""

import random
from datetime import timedelta

import pytest
from django.utils.timezone import localdate

from records.models import Labelling, Ticket
from records.tickets.wording import headline
from tests.support.doors import refusal
from tests.support.state import earlier, last_entry, notices_of, real_state

TRACE = """Traceback (most recent call last):
  File "/app/pay.py", line 12, in total
    return fee / days
ZeroDivisionError: division by zero"""


@pytest.fixture(autouse=True)
def no_hurry(settings):
    settings.WRITES_PER_MINUTE = 1000


def day(offset):
    return str(localdate() + timedelta(offset))


def ids(caller, **filters):
    return caller.listed("id", "query_tickets", **filters)


def alone(caller, number):
    return caller.data("query_tickets", ticket=number)["results"][0]


def test_filing_takes_everything_at_once_and_spells_out_the_day(manager):
    answer = manager.run(
        "create_ticket", title="白屏", assignee="肥猫", due=day(1), labels=["#安卓，ＵＩ", "ui"]
    ).json()
    wanted = {"assignee": "DEV-002", "due": day(1), "labels": ["安卓", "ＵＩ"]}
    assert wanted.items() <= answer["data"].items()
    assert "明天（" in answer["reply"]
    assert "交给你负责" in notices_of("肥猫")[0]
    assert manager.data("create_ticket", title="黑屏", labels="Ui")["labels"] == ["ＵＩ"]


@pytest.mark.parametrize(
    ("report", "title"),
    [
        (TRACE, "ZeroDivisionError: division by zero"),
        (f"稿费页面报错了：\n{TRACE}", "稿费页面报错了"),
        ("目录页打开以后一片空白。" + "然后我又试了一次" * 40, "目录页打开以后一片空白"),
        ("长" * 201, "长" * 39 + "…"),
    ],
)
def test_a_long_report_gets_a_short_title_and_loses_nothing(manager, report, title):
    ticket = manager.data("create_ticket", title=report, description="安卓")
    assert (ticket["title"], ticket["description"]) == (title, f"{report}\n\n安卓")


def test_any_report_has_a_title_of_one_short_line():
    dice = random.Random(0)
    pieces = [
        "\n",
        "\r\n",
        " ",
        "。",
        "，",
        "：",
        "白屏",
        "at a.js:1",
        "```",
        "x" * 30,
        "Traceback (",
    ]
    for _ in range(3000):
        if report := "".join(dice.choices(pieces, k=dice.randint(1, 12))).strip():
            title, description = headline(report)
            assert 0 < len(title) <= 60 and len(title.splitlines()) == 1, report
            assert report in (title, description)


def test_a_likely_duplicate_is_filed_and_pointed_out(manager):
    manager.data("create_ticket", title="Bug：手机上章节目录错位")
    manager.data("create_ticket", title="看板增加本周更新字数")
    again = manager.run("create_ticket", title="章节目录在手机上错位了").json()
    assert (again["data"]["id"], again["data"]["similar_to"]) == (3, 1)
    assert "#1" in again["reply"]
    assert "similar_to" not in manager.data("create_ticket", title="Bug：手机上封面模糊")


def test_a_finished_ticket_without_a_date_is_no_original(manager):
    manager.data("create_ticket", title="手机上章节目录错位")
    Ticket.objects.update(status="已完成")  # as an import leaves it
    assert "similar_to" not in manager.data("create_ticket", title="章节目录在手机上错位了")


def test_closing_for_a_reason_and_reopening(boss):
    assert boss.data("update_ticket", ticket=1, resolution="不修")["status"] == "已完成"
    copy = boss.data("update_ticket", ticket=2, duplicate_of=3)
    assert (copy["status"], copy["resolution"], copy["closed_by"]) == (
        "已完成",
        "重复",
        "TCS-0002",
    )
    assert "不能重复于" in refusal(boss.run("update_ticket", ticket=3, duplicate_of=2), 400)
    assert "它自己" in refusal(boss.run("update_ticket", ticket=3, duplicate_of=3), 400)
    refusal(boss.run("update_ticket", ticket=3, resolution="不修", status="进行中"), 400)
    again = boss.data("update_ticket", ticket=2, status="待处理")
    assert (again["resolution"], again["duplicate_of"], again["closed_at"]) == ("", None, None)


def test_fields_are_cleared_and_the_module_changes(boss):
    boss.data("update_ticket", ticket=1, assignee="肥猫", due=day(3), module="前端")
    ticket = boss.data("update_ticket", ticket=1, assignee="NONE", due="NONE", module="云盘")
    assert (ticket["assignee"], ticket["due"], ticket["module"]) == (None, None, "cloud-drive")
    assert "负责人已清空" in notices_of("肥猫")[-1]
    assert boss.data("update_ticket", ticket=1, title="NONE")["title"] == "NONE"


def test_the_reporter_is_asked_to_verify(manager, executor):
    executor.data("create_ticket", title="白屏")
    manager.data("update_ticket", ticket=1, status="待验证")
    assert "请你验证" in notices_of("小草莓")[-1]
    assert ids(manager, status="未关闭") == [1]
    assert executor.data("update_ticket", ticket=1, status="已完成")["closed_by"] == "DEV-005"


@pytest.fixture
def backlog(manager, executor):
    first, second = day(-2), day(-5)
    with earlier(days=40):
        manager.data("create_ticket", title="一", due=first, labels=["安卓"], priority="P3")
        manager.data("create_ticket", title="二", due=second, assignee="肥猫")
    executor.data("create_ticket", title="三", due=day(0), assignee="肥猫", labels=["安卓", "iOS"])
    executor.data("create_ticket", title="四", priority="P0", assignee="桔子", module="frontend")
    manager.data("update_ticket", ticket=2, status="已完成")


def test_every_filter_and_sort(backlog, manager):
    for filters, found in [
        ({"assignee": "肥猫"}, [3, 2]),
        ({"assignee": "NONE"}, [1]),
        ({"author": "小草莓"}, [4, 3]),
        ({"label": "ＩＯＳ"}, [3]),
        ({"due": "overdue"}, [1]),
        ({"due": "today"}, [3]),
        ({"due": f"{day(-9)}..{day(-1)}", "status": "全部"}, [2, 1]),
        ({"created": "today"}, [4, 3]),
        ({"closed": "today"}, [2]),
        ({"idle_days": 30}, [1]),
        ({"sort": "priority"}, [4, 3, 2, 1]),
        ({"sort": "due"}, [2, 1, 3, 4]),
        ({"sort": "updated"}, [2, 4, 3, 1]),
        ({"sort": "due", "page": 2, "page_size": 2}, [3, 4]),
    ]:
        assert ids(manager, **filters) == found, filters


def test_groups_count_what_is_still_open(backlog, manager):
    def sizes(grouping, **filters):
        groups = manager.data("query_tickets", group_by=grouping, **filters)["groups"]
        return [(each["name"], each["count"]) for each in groups]

    assert sizes("assignee") == [("桔子", 1), ("肥猫", 1), ("没人认领", 1)]
    assert sizes("assignee", status="全部")[0] == ("肥猫", 2)
    assert sizes("label") == [("安卓", 2), ("iOS", 1), ("没有标签", 1)]
    assert sizes("status") == [("待处理", 3), ("已完成", 1)]
    assert sizes("priority") == [("P0", 1), ("P2", 1), ("P3", 1)]
    assert sizes("module") == [("frontend", 1), ("没有模块", 2)]


def test_an_unknown_label_or_ticket_gets_the_candidates(backlog, manager, api):
    api("花尔", level=1).data("create_ticket", title="练手", labels=["悄悄"])
    assert "「安卓」吗" in refusal(manager.run("query_tickets", label="安桌"), 404)
    assert refusal(manager.run("query_tickets", label="悄悄"), 404).endswith("iOS、安卓")
    assert "安卓" in refusal(manager.run("update_ticket", ticket=1, remove_labels=["iOS"]), 404)
    assert "#4" in refusal(manager.run("update_ticket", ticket=40, note="看看"), 404)
    assert "30" in refusal(manager.run("update_ticket", ticket=1, add_labels=["长" * 31]), 400)


def test_a_ticket_comes_with_its_history(boss, executor):
    boss.data("update_ticket", ticket=1, assignee="小草莓", add_labels=["安卓"], due=day(1))
    executor.data("update_ticket", ticket=1, resolution="不修", note="旧版才有")
    history = alone(executor, 1)["history"]
    assert [each["who"] for each in history] == ["冰朔", "冰朔", "小草莓"]
    assert all(words in history[1]["text"] for words in ["小草莓", "安卓", "明天"])
    assert "不修" in history[2]["text"]
    assert "由小草莓关闭" in executor.run("query_tickets", ticket=1).json()["reply"]


def test_a_mention_may_follow_a_number_or_a_latin_word(boss):
    reply = boss.run("update_ticket", ticket=1, note="iOS17@肥猫看下 root@awen").json()["reply"]
    assert "已经告诉肥猫了" in reply and "提到了你" in notices_of("肥猫")[0]


def test_a_reply_says_that_the_reporter_was_asked_only_if_they_were(manager, executor, team):
    def reply(**changes):
        return manager.run("update_ticket", ticket=1, **changes).json()["reply"]

    executor.data("create_ticket", title="白屏")
    assert "已经请小草莓来验证" in reply(status="待验证")
    assert "来验证" not in reply(status="待验证", priority="P0")
    reply(status="进行中")
    team("小草莓", is_active=False)
    assert "来验证" not in reply(status="待验证")


def test_a_mention_reaches_the_person_named_and_nobody_else(boss, api):
    note = "＠肥猫看下，@awen 也看看。写信到 a@页页.cn，@Awendy 不算"
    assert "肥猫、Awen" in boss.run("update_ticket", ticket=1, note=note).json()["reply"]
    assert [len(notices_of(name)) for name in ("肥猫", "Awen", "页页")] == [1, 1, 0]
    practice = api("花尔", level=1).run("create_ticket", title="练手 @桔子").json()
    assert "没有另外通知桔子" in practice["reply"] and not notices_of("桔子")


def test_taking_a_ticket_in_anothers_module_gives_status_and_no_more(manager, executor):
    manager.data("create_ticket", title="白屏", module="frontend")
    assert "认领" in refusal(executor.run("update_ticket", ticket=1, status="进行中"), 403)
    refusal(executor.run("update_ticket", ticket=1, assignee="桔子"), 403)
    refusal(executor.run("update_ticket", ticket=1, assignee="小草莓", priority="P0"), 403)
    executor.data("update_ticket", ticket=1, assignee="小草莓", status="进行中")
    assert "小草莓" in notices_of("肥猫")[-1]
    for more in [{"priority": "P0"}, {"assignee": "桔子"}, {"resolution": "不修"}, {"due": day(1)}]:
        refusal(executor.run("update_ticket", ticket=1, **more), 403)
    executor.data("update_ticket", ticket=1, status="待验证")
    executor.data("update_ticket", ticket=1, assignee="NONE")
    manager.data("update_ticket", ticket=1, assignee="桔子")
    refusal(executor.run("update_ticket", ticket=1, assignee="小草莓"), 403)
    manager.data("update_ticket", ticket=1, assignee="小草莓")
    assert executor.data("update_ticket", ticket=1, priority="P0")["priority"] == "P0"


def test_several_change_as_one_write_with_one_notice_and_one_undo(boss, settings):
    before = real_state()
    settings.WRITES_PER_MINUTE = 5
    done = boss.run("update_tickets", tickets=[3, "#1", 3], assignee="肥猫", note="你来").json()
    assert [each["id"] for each in done["data"]["results"]] == [3, 1]
    (notice,) = notices_of("肥猫")
    assert "#1" in notice and "#3" in notice
    boss.data("revert_operation")
    assert real_state() == before
    assert len(notices_of("肥猫")) == 2


@pytest.mark.parametrize("first, second", [(0, 1), (1, 0)])
def test_a_change_is_undone_once_whether_as_a_whole_or_as_a_part(boss, first, second):
    heading = last_entry().id + 1
    boss.data("update_tickets", tickets=[1, 2], note="周五再看")
    boss.data("revert_operation", entry=heading + first)
    boss.data("update_ticket", ticket=1, note="后来的话")
    before = real_state()
    assert "回滚过了" in refusal(boss.run("revert_operation", entry=heading + second), 409)
    assert real_state() == before


def test_several_are_confirmed_if_they_are_many_or_came_from_a_filter(boss):
    for n in range(3):
        boss.data("create_ticket", title=f"第{n}个")
    for asked in [{"tickets": [1, 2], "by_filter": True}, {"tickets": [1, 2, 3, 4, 5, 6]}]:
        answer = boss.run("update_tickets", status="已完成", **asked).json()
        assert answer["requireConfirmation"] and "#2 封面模糊" in answer["data"]["facts"]["工单"]
    assert ids(boss, status="已完成") == []


def test_several_change_wholly_or_not_at_all(boss, executor):
    executor.data("create_ticket", title="我的")
    before = real_state()
    reply = refusal(executor.run("update_tickets", tickets=[4, 1, 2], priority="P0"), 403)
    assert "#1、#2" in reply and "#4" not in reply
    assert "#9" in refusal(boss.run("update_tickets", tickets=[1, 9], priority="P0"), 404)
    refusal(boss.run("update_tickets", tickets=[1, 2], duplicate_of=2), 400)
    assert real_state() == before


def test_anyone_undoes_their_own_latest_write_and_no_other(manager, executor, api):
    executor.data("create_ticket", title="白屏")
    filing = last_entry().id
    executor.data("update_ticket", ticket=1, priority="P0")
    change = last_entry().id
    executor.data("update_ticket", ticket=1, priority="P0")  # which changes nothing
    refusal(executor.run("revert_operation", entry=filing), 403)
    refusal(
        api("肥猫", level=2, environment="production").run("revert_operation", entry=change), 403
    )
    executor.data("revert_operation", entry="last")
    assert last_entry().arguments == {"entry": change}
    assert alone(executor, 1)["priority"] == "P2"
    refusal(executor.run("revert_operation"), 400)

    learner = api("花尔", level=1)
    learner.data("create_ticket", title="练手")
    learner.data("revert_operation")
    assert ids(learner) == [1]


def test_an_undo_needs_the_right_to_make_that_change_now(manager, executor, team):
    manager.data("create_ticket", title="白屏", module="frontend", assignee="小草莓")
    executor.data("update_ticket", ticket=1, assignee="桔子")
    refusal(executor.run("revert_operation"), 403)
    executor.data("create_ticket", title="我的")
    team("小草莓", environment="preview")
    assert "切到正式环境" in refusal(executor.run("revert_operation"), 403)
    team("小草莓", environment="production", level=1)
    refusal(executor.run("revert_operation"), 403)


def test_any_change_keeps_a_ticket_consistent_and_can_be_undone(boss):
    dice = random.Random(1)
    choices = {
        "status": Ticket.Status.values,
        "assignee": ["肥猫", "冰朔", "NONE"],
        "due": [day(1), "NONE"],
        "module": ["前端", "NONE"],
        "add_labels": [["甲"], ["乙", "丙"]],
        "remove_labels": [["甲"]],
        "resolution": ["不修"],
        "duplicate_of": [1, 2, 3],
        "note": ["看过了"],
    }

    def state():
        return [row | {"closed_at": bool(row["closed_at"])} for row in real_state()[0]], sorted(
            Labelling.objects.values_list("ticket", "name")
        )

    for _ in range(40):
        before = state()
        asked = {name: dice.choice(choices[name]) for name in dice.sample(sorted(choices), 2)}
        answer = boss.run("update_tickets", tickets=dice.sample([1, 2, 3], 2), **asked)
        assert answer.status_code in (200, 400, 404)
        for ticket in Ticket.objects.all():
            assert ticket.is_closed == bool(ticket.closed_at) >= bool(ticket.resolution)
            assert bool(ticket.duplicate_of) == (ticket.resolution == "重复")
            assert sorted(ticket.labels) == sorted(each.name for each in ticket.labellings.all())
        if state() != before and dice.random() < 0.5:
            boss.data("revert_operation")
            assert state() == before, asked
