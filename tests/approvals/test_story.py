"""What a release says of itself, and what follows from it."""

import pytest

from approvals.story import fixed_by
from records.models import Ticket
from tests.approvals.cast import MODULE, messages_to, state_of, told
from tests.support.outbox import run_jobs


def test_a_release_is_named_by_its_module_and_lists_the_commits_since_what_is_live(crew):
    crew.publish("一")
    crew.commit("二", message="加了排序")
    own = crew.commit("三", message="加了筛选")
    crew.commit("别的", module="src", message="别人的改动")

    release = crew.request()

    assert (release.commit, release.subject) == (own, "加了筛选")
    assert [commit["subject"] for commit in release.commits] == ["加了筛选", "加了排序"]
    for asked in ({"module": MODULE}, {}):
        reply = crew.owner.run("query_deployments", **asked).json()["reply"]
        assert "这次改了：加了筛选；加了排序。" in reply
    shown = crew.browser_of("肥猫").read(release.get_absolute_url())
    assert "加了排序" in shown and "别人的改动" not in shown


def test_deployments_are_listed_by_period(crew):
    crew.preview("一")

    counts = [
        crew.owner.data("query_deployments", period=p)["count"] for p in ("today", "last_week")
    ]

    assert counts == [1, 0]


def test_with_no_change_nobody_is_asked(crew):
    crew.publish("一")
    crew.commit("试了一下")
    crew.commit("一")
    crew.commit("别的", module="src")

    answer = crew.owner.run("deploy_to_production", module=MODULE)

    assert answer.status_code == 409 and "没有改动" in answer.json()["reply"]


@pytest.mark.parametrize(
    ("message", "numbers"),
    [
        ("修复 #8", [8]),
        ("目录错位，修复了＃８、＃９和 #10", [8, 9, 10]),
        ("排序\n\nFixes #8, closes: #9", [8, 9]),
        ("修复工单#8的白屏，参见 #9", [8]),
        ("还没修复 #8", []),
        ("部分修复 #8", []),
        ('Revert "修复 #8"', []),
        ("修复 #333ccc 太暗; prefix #8", []),
    ],
)
def test_only_a_claim_to_fix_names_a_ticket(message, numbers):
    assert fixed_by(message) == numbers


def test_publishing_moves_the_fixed_tickets_that_the_requester_may_change(crew, api):
    reporter = api("页页", level=2, environment="production")
    ours, theirs, closed = (
        reporter.data("create_ticket", title=title, module=module)["id"]
        for title, module in [("看板白屏", MODULE), ("接口超时", "backend"), ("字太小", MODULE)]
    )
    reporter.data("update_ticket", ticket=closed, status="已完成")
    crew.commit("一", message=f"修复 #{ours} #{theirs} #{closed} #999")
    release = crew.request()

    def statuses():
        return [Ticket.objects.get(pk=number).status for number in (ours, theirs, closed)]

    assert f'href="/tickets/{ours}"' in crew.browser_of("肥猫").get(release.get_absolute_url()).text
    assert statuses() == ["待处理", "待处理", "已完成"]
    crew.approve(release)
    run_jobs()

    assert statuses() == ["待验证", "待处理", "已完成"]
    assert "请你验证" in told("页页") and f"#{theirs} 不归小草莓管" in told("小草莓")


def test_a_cards_button_confirms_its_own_commit_whatever_was_previewed_since(crew):
    def ask(text):
        crew.commit(text)
        release = crew.owner.data("deploy_to_production", module=MODULE)
        run_jobs()
        return release

    replaced, waiting = ask("一"), ask("二")
    crew.preview("三")

    assert crew.owner.run("confirm_preview", release=replaced["id"]).status_code == 409
    answer = crew.owner.run("confirm_preview", release=waiting["id"]).json()
    assert (answer["data"]["commit"], answer["data"]["status"]) == (waiting["commit"], "reviewing")


def test_a_nudge_goes_to_the_managers_with_a_link_if_the_release_is_blocked(crew):
    release = crew.request({"index.html": "一", "CNAME": "example.org"})

    crew.owner.data("nudge", module=MODULE, content="要换域名")

    (notice,) = messages_to("冰朔")
    assert "豁免" in notice.text and "要换域名" in notice.text
    assert notice.card["url"] == release.get_absolute_url()
    assert state_of(release) == "blocked" and not told("肥猫")


def test_the_decision_stands_on_top_and_generated_files_start_collapsed(crew):
    bundle = {"assets/index-1a2b.js": "a();" * 2000, "package-lock.json": "{}"}
    release = crew.request({"index.html": "一"} | bundle)
    crew.click("肥猫", release, "rejected", reason="颜色太暗")

    shown = crew.browser_of("小草莓").get(release.get_absolute_url()).text

    assert shown.index("颜色太暗") < shown.index("安全 · 通过") < shown.index('class="change"')
    assert (shown.count('class="change" open'), shown.count("工具生成的")) == (1, 2)
