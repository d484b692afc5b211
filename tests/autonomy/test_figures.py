"""Reply times and understanding, on the dashboard and for Prometheus."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from autonomy.models import Sample
from autonomy.rounds import make_round
from autonomy.samples import Talk
from conversations.models import Message
from tests.autonomy.signs import alarms, check
from tests.support.browser import PHONE, say
from tests.support.site import aside

TOKEN = "a-token-for-prometheus"
NONSENSE = "风把窗帘吹起来"


@pytest.fixture
def scrape(visit, settings):
    settings.METRICS_TOKEN = TOKEN

    def figures():
        response = visit().get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
        assert response.headers["Content-Type"].startswith("text/plain; version=0.0.4")
        families = text_string_to_metric_families(response.text)
        return {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}

    return figures


def test_the_first_releases_counts_migrate_whole(old_database):
    before = [("autonomy", "0002_wording"), ("integrations", "0001_initial")]
    old = old_database().migrate(before).apps
    old.get_model("autonomy.Sample").objects.using("old").create(at=timezone.now(), puzzles=2)
    totals = {"last": 9, "talk": {"sentences": 5, "puzzles": 2, "replies": [5]}}
    old.get_model("integrations.Snapshot")("autonomy:talk", totals, timezone.now()).save(
        using="old"
    )

    new = old_database().migrate([("autonomy", "0003_not_understood")]).apps
    assert Sample.objects.using("old").get().not_understood == 2
    memo = new.get_model("integrations.Snapshot").objects.using("old").get()
    assert Talk(**memo.value["talk"]) == Talk(sentences=5, not_understood=2, replies=[5])


def test_each_sentence_is_counted_once_whatever_its_door(manager, visit, scrape, clock):
    for text in ("我的进度", "你好", "天眼是什么", NONSENSE):
        manager.say(text)
    make_round()
    with visit("肥猫").tab() as tab:
        tab.say(NONSENSE)
    clock.rounds(3)
    assert "5 句话里，2 句没听懂（40%）" in check(manager, "understanding")["sentence"]
    clock.rounds(1, days=40)
    assert Sample.objects.count() == 1  # the others are pruned, and the counters go on
    figures = scrape()
    assert figures["guanghu_sentences_total",] == 5
    assert figures["guanghu_sentences_not_understood_total",] == 2
    assert figures["guanghu_reply_seconds_bucket", "+Inf"] == 5
    took = Message.objects.exclude(speaker=None).values_list("took", flat=True)
    assert figures["guanghu_reply_seconds_sum",] == pytest.approx(sum(took)) and min(took) > 0


@pytest.mark.parametrize(
    ("sentences", "slow", "not_understood", "alarm"),
    [(60, 2, 15, ""), (10, 10, 10, ""), (60, 4, 0, "回复速度"), (60, 0, 20, "理解")],
)
def test_only_many_slow_or_missed_turns_are_a_problem(team, sentences, slow, not_understood, alarm):
    conversation = team("肥猫").conversations.create()
    conversation.messages.bulk_create(
        Message(
            conversation=conversation,
            number=n,
            revision=n,
            took=30 if n < slow else 0.01,
            not_understood=n < not_understood,
        )
        for n in range(sentences)
    )
    make_round()
    assert [alarm in text for text in alarms()] == [True] * bool(alarm)


def test_a_quiet_round_costs_the_same_however_much_was_said(manager):
    def queries():
        make_round()
        with CaptureQueriesContext(connection) as captured:
            make_round()
        return len(captured)

    few = queries()
    for number in range(20):
        manager.say(f"建个工单：第 {number} 个")
    assert queries() == few


def test_the_metrics_need_their_own_token(visit, manager, settings):
    assert visit().get("/metrics", headers={"Authorization": "Bearer"}).status_code == 404
    settings.METRICS_TOKEN = TOKEN
    for header in ("Bearer", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer 令牌".encode()):
        assert visit().get("/metrics", headers={"Authorization": header}).status_code == 401
    assert manager.get("/metrics").status_code == visit("冰朔").get("/metrics").status_code == 401


def test_the_metrics_show_a_silent_worker(scrape, clock):
    make_round()
    assert scrape()["guanghu_check_failing", "worker"] == 0
    clock.skip(minutes=2)
    figures = scrape()
    assert figures["guanghu_check_failing", "worker"] == figures["guanghu_database_up",] == 1


def test_the_dashboard_is_for_managers(visit):
    assert visit().get("/health").url.path == "/login"
    member = visit("肥猫", level=2)
    assert member.get("/health").status_code == 403 and "系统健康" not in member.read("/tickets")
    for path in ("/health", "/health/week", "/health/month"):
        assert "还没有巡检过" in visit("冰朔").read(path)
    assert visit("冰朔").get("/health/year").status_code == 404


def test_a_manager_goes_from_the_chat_to_the_charts(page_of):
    page = page_of("冰朔", screen=PHONE)
    say(page, NONSENSE)
    say(page, "我的进度")
    aside(make_round)
    say(page, "系统健康报告").get_by_role("link", name="看趋势").click()
    page.get_by_role("link", name="7 天").click()
    expect(page.locator(".tabs [aria-current]")).to_have_text(["7 天"])
    chart = page.get_by_role("img", name="没听懂的比例：最高")
    expect(chart.locator(".slot")).to_have_count(28)
    expect(chart.locator(".bar").first).to_be_visible()
    assert page.locator("#content").evaluate("e => e.scrollWidth <= e.clientWidth")
