"""How a real problem reaches the team from below level 2."""

import pytest

from tests.support.doors import refusal
from tests.support.files import Space, picture
from tests.support.state import last_entry, notices_of, real_state


@pytest.fixture
def author(api, executor):
    return api("花尔", level=1)


def test_a_report_is_confirmed_waits_and_becomes_a_ticket_in_the_reporters_name(
    author, executor, api, site, visit
):
    with Space(site, author.headers["Authorization"]) as space:
        shot = space.upload("截图.png", picture())["assetId"]
    asked = {"title": "看板白屏", "module": "status-board", "files": [shot]}
    assert "不是练习" in author.run("report_problem", **asked).json()["reply"]
    report = author.data("report_problem", **asked)
    assert (report["sandbox"], last_entry().environment) == (False, "production")
    assert executor.data("query_tickets")["count"] == 0
    assert "花尔提交了第 1 条反馈" in notices_of("小草莓")[0] == notices_of("冰朔")[0]
    outsider, url = api("肥猫", level=2, environment="production"), report["files"][0]["url"]
    assert [each.get(url).status_code for each in (executor, outsider)] == [200, 404]
    assert "看板白屏" in visit("小草莓").read("/tickets/problems")
    assert "看板白屏" not in visit("肥猫").read("/tickets/problems")
    refusal(outsider.run("triage_problem", problem=1, decision="受理"), 403)

    assert executor.data("triage_problem", problem=1, decision="受理", note="明天修")["ticket"] == 1
    (ticket,) = outsider.data("query_tickets", ticket=1)["results"]
    assert (ticket["dev_id"], ticket["sandbox"], len(ticket["notes"])) == ("DEV-009", False, 1)
    assert outsider.get(ticket["files"][0]["url"]).status_code == 200
    (told,) = notices_of("花尔")
    assert "工单 #1" in told and "明天修" in told
    assert "#1" in refusal(executor.run("triage_problem", problem=1, decision="受理"), 409)


def test_declining_takes_a_reason_which_the_reporter_hears(author, manager):
    author.data("report_problem", title="想要夜间模式")
    assert "原因" in refusal(manager.run("triage_problem", problem=1, decision="不受理"), 400)
    assert "夜间模式" in refusal(manager.run("triage_problem", problem=7, decision="受理"), 404)
    manager.data("triage_problem", problem=1, decision="不受理", note="设置里已经有了")
    assert "设置里已经有了" in notices_of("花尔")[0]
    assert manager.data("query_tickets")["count"] == 0


@pytest.mark.parametrize("environment", ["preview", "production"])
def test_a_reporter_may_answer_on_their_ticket_and_do_nothing_else(manager, api, environment):
    author = api("花尔", level=0, environment=environment, round="")
    author.data("report_problem", title="白屏")
    manager.data("triage_problem", problem=1, decision="受理")
    manager.data("update_ticket", ticket=1, assignee="肥猫")
    manager.data("create_ticket", title="别人的")
    before = real_state()
    assert "不是练习" in author.run("update_ticket", ticket=1, note="安卓").json()["reply"]
    refusal(author.run("update_ticket", ticket=1, note="安卓", status="已完成"), 403)
    refusal(author.run("update_ticket", ticket=2, note="安卓"), 403)
    refusal(author.run("update_tickets", tickets=[1], note="安卓"), 403)
    assert real_state() == before
    assert author.data("update_ticket", ticket=1, note="安卓 @桔子")["note_count"] == 1
    assert "安卓" in notices_of("肥猫")[-1] and not notices_of("桔子")
