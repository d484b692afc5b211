from conversations.inbox import inbox_of
from routine.tasks import send_mornings
from tests.support.state import notices_of


def mornings(name):
    return [text for text in notices_of(name) if text.startswith("早上好")]


def test_my_day_is_a_sentence_and_then_the_tickets_by_urgency(on, he, manager):
    def give(title, **more):
        return manager.data("create_ticket", title=title, assignee="肥猫", **more)["id"]

    calm, today, late = give("不急"), give("今天", due="2027-03-01"), give("晚了", due="2027-02-26")
    fixed = he.data("create_ticket", title="修好了")["id"]
    manager.data("update_ticket", ticket=fixed, status="待验证")

    answer = he.run("query_my_status").json()
    assert (
        "1 个工单已经逾期，1 个工单今天到期，1 个工单等你验证。建议先看工单 #3" in answer["reply"]
    )
    assert [each["id"] for each in answer["data"]["tickets"]] == [late, today, fixed, calm]


def test_a_morning_comes_once_on_working_days_to_those_with_something_pressing(on, manager):
    manager.data("create_ticket", title="晚了", assignee="肥猫", due="2027-03-01")
    manager.data("create_ticket", title="不急", assignee="桔子")
    for moment, count in [
        ((1, 8), 0),
        ((1, 9), 1),
        ((1, 10), 1),
        ((2, 15), 1),
        ((6, 9), 1),
        ((8, 11), 2),
    ]:
        on(*moment)
        send_mornings()
        assert len(mornings("肥猫")) == count
    assert "今天到期" in mornings("肥猫")[0] and "逾期" in mornings("肥猫")[1]
    assert mornings("桔子") == []


def test_mornings_can_be_turned_off_and_never_speak_of_practice(on, manager, visit, api, team):
    manager.data("create_ticket", title="晚了", assignee="肥猫", due="2027-03-01")
    api("桔子", level=1).data("create_ticket", title="练习", assignee="桔子", due="2027-03-01")
    page = visit("肥猫")
    assert "已关闭" in page.submit("/account/morning", wanted="no").text
    on(1, 9)
    send_mornings()
    assert mornings("肥猫") == mornings("桔子") == []
    page.submit("/account/morning", wanted="yes")
    send_mornings()
    assert len(mornings("肥猫")) == 1
    assert "P2 · 今天到期 #1 晚了" in page.read(inbox_of(team("肥猫")).get_absolute_url())


def test_activity_tells_a_period_for_the_team_or_one_member(on, he, manager, api):
    done = manager.data("create_ticket", title="甲", assignee="肥猫")["id"]
    manager.data("create_ticket", title="乙", assignee="肥猫")
    manager.data("update_ticket", ticket=done, status="已完成")
    he.data("submit_syslog", content="联调完成")
    on(2)
    he.data("submit_syslog", content="今天的")
    observer = api("花尔")

    assert observer.run("query_activity", period="yesterday").json()["reply"] == (
        "昨天（3月1日，周一），大家完成 1 个工单，新建 2 个工单，写了 1 条日志。"
    )
    his = observer.run("query_activity", dev_id="肥猫").json()["reply"]
    assert his.endswith("肥猫完成 1 个工单，写了 2 条日志。现在手上有 1 个工单。")


def test_logs_and_the_audit_are_narrowed_as_asked(on, he, manager):
    he.data("submit_syslog", content="修了登录页", type="Bug修复")
    manager.data("log_maintenance", content="证书已续期")
    on(2)
    manager.data("submit_syslog", content="登录联调")

    def logs(**filters):
        return he.listed("content", "query_recent_syslogs", **filters)

    assert logs(dev_id="肥猫") == logs(period="yesterday") == logs(type="bug修复") == ["修了登录页"]
    assert logs(keyword="登录 联调") == ["登录联调"] and logs(type="维护") == ["证书已续期"]
    assert manager.listed("operation", "query_audit", period="today") == ["submit_syslog"]


def test_notices_are_listed_and_a_scripts_look_leaves_them_unread(he, manager):
    assert he.run("query_notices").json()["reply"] == "没有新消息。"
    manager.data("create_ticket", title="白屏", assignee="肥猫")
    for _ in range(2):
        data = he.data("query_notices")
        assert data["unread"] == 1 and "白屏" in data["results"][0]["text"]
