import pytest

from autonomy.rounds import make_round
from conversations.models import Message
from integrations.models import Job
from mindspace import facade
from tests.support.doors import text_of
from tests.support.outbox import run_jobs
from tests.support.state import notices_of

MONDAY, TUESDAY, WEDNESDAY = range(3)


def reports(name="冰朔"):
    return [text for text in notices_of(name) if text.startswith("健康")]


@pytest.fixture
def at(clock, team):
    def go_to(weekday, hour):
        clock.skip_to(weekday, hour)
        clock.rounds(2)
        run_jobs(rounds=10)

    return go_to


def test_a_new_installation_has_nothing_to_report(at):
    at(TUESDAY, 10)
    assert reports() == []


def test_yesterday_is_reported_at_nine_to_each_manager(manager, team, at, clock, settings):
    team("肥猫", level=3, environment="production")
    at(TUESDAY, 10)
    for text in ("我的进度", "风把窗帘吹起来"):
        manager.say(text)
    Message.objects.update(at=clock.now())
    settings.LEAST_DISK_BYTES = 2**60
    make_round()
    at(WEDNESDAY, 8)
    assert reports() == []
    clock.rounds(4, minutes=40)
    run_jobs()

    (summary,) = reports()
    assert "有过 1 个问题，「磁盘」还没有结束" in summary and "2 句话，1 句没听懂" in summary
    assert (reports("肥猫"), reports("桔子")) == ([summary], [])
    (file,) = facade.listing(team("冰朔"), None).files
    assert Message.objects.filter(text=summary).first().card["kind"] == "files"
    page = text_of(facade.read_text(team("冰朔"), file.asset_id, 10**6))
    assert "请尽快清理" in page and "工单 #1" in page and "50%" in page


def test_monday_brings_the_week_and_a_long_stop_brings_no_flood(at, team):
    at(TUESDAY, 10)
    at(MONDAY, 10)
    assert [text[:4] for text in reports()] == ["健康周报"]
    at(TUESDAY, 10)
    assert [text[:4] for text in reports()] == ["健康周报", "健康日报"]
    assert facade.listing(team("冰朔"), None).count == 2


def test_the_summary_comes_though_the_store_is_down(at, store):
    store.write_text("a file, where the folder should be")
    at(TUESDAY, 10)
    at(WEDNESDAY, 10)
    (summary,) = reports()
    assert "没能存进你的空间" in summary and not Job.objects.exists()
