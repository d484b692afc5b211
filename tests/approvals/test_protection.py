"""Crashes, outages and slow runs, on the built-in back end made to misbehave."""

import pytest

from accounts.errors import Denied, Invalid, Limited, Unavailable
from approvals.backends.builtin import Builtin
from approvals.backends.interface import Progress, Run
from approvals.watchdog import patrol
from integrations import outbox
from integrations.models import Job
from tests.approvals.cast import MODULE, Killed, state_of, told
from tests.support.outbox import run_jobs
from tests.support.state import ahead


def raising(error):
    def method(*arguments):
        raise error

    return method


@pytest.fixture
def approved(crew):
    """一 is live, and 二 has had its last click."""
    crew.publish("一")
    release = crew.request("二")
    crew.approve(release)
    return release


@pytest.mark.parametrize("switched", [False, True], ids=["before the switch", "after it"])
def test_a_publish_resumes_after_a_crash_and_switches_once(crew, approved, monkeypatch, switched):
    start, switches, deaths = Builtin.start, [], [Killed()]

    def dying_once(self, order):
        if switched or not deaths:
            switches.append(start(self, order))
        if deaths:
            raise deaths.pop()
        return ""

    monkeypatch.setattr(Builtin, "start", dying_once)
    with pytest.raises(Killed):
        run_jobs()
    with ahead(minutes=60):
        patrol()
        outbox.requeue_abandoned()
        run_jobs(rounds=2)

    assert state_of(approved) == "published" and crew.shows("二")
    assert len(switches) == 1


@pytest.mark.parametrize("error", [Invalid("磁盘满了。"), Unavailable("连不上。"), OSError()])
def test_a_failed_publish_leaves_the_site_and_frees_the_line(crew, approved, monkeypatch, error):
    with monkeypatch.context() as broken:
        broken.setattr(Builtin, "start", raising(error))
        run_jobs(rounds=10)

    assert state_of(approved) == "failed" and crew.shows("一")
    assert "还是原来的版本" in told("小草莓")
    assert not Job.objects.filter(service="releases").exists()
    crew.publish("三")


@pytest.mark.parametrize("error", [outbox.NotSent("连不上。"), Limited("太快了。", 30)])
def test_a_publish_outlasts_a_short_outage(crew, approved, monkeypatch, error):
    with monkeypatch.context() as broken:
        broken.setattr(Builtin, "start", raising(error))
        run_jobs(rounds=8)
    run_jobs(rounds=1)

    assert crew.shows("二")


def test_the_watchdog_warns_once_and_then_says_what_it_found(crew, approved, monkeypatch):
    monkeypatch.setattr(Builtin, "look", lambda *_: Run(Progress.RUNNING))
    run_jobs()
    for minutes, warnings, findings in [(9, 0, 0), (10, 1, 0), (14, 1, 0), (15, 1, 1), (30, 1, 1)]:
        with ahead(minutes=minutes):
            patrol()
        assert told("小草莓").count("已经 10 分钟") == warnings
        assert told("小草莓").count("部署还在进行") == findings
    assert state_of(approved) == "publishing"


def test_the_watchdog_finds_a_publish_whose_worker_never_reported(crew, approved, monkeypatch):
    with monkeypatch.context() as broken, pytest.raises(Killed):
        broken.setattr(Builtin, "look", raising(Killed()))
        run_jobs()

    with ahead(minutes=15):
        patrol()

    assert state_of(approved) == "published"


def test_an_outcome_that_cannot_be_learned_is_never_guessed(crew, approved, monkeypatch):
    monkeypatch.setattr(Builtin, "look", raising(Denied("令牌失效了。")))
    run_jobs(rounds=3)
    with ahead(minutes=15):
        patrol()
    assert state_of(approved) == "publishing" and "不知道有没有部署上去" in told("小草莓")

    with ahead(minutes=7 * 60):
        run_jobs()
    assert state_of(approved) == "failed"
    assert "核实" in told("小草莓") and "还是原来的版本" not in told("小草莓")


@pytest.mark.parametrize("error", [Invalid("读不了。"), Unavailable("连不上。"), RuntimeError()])
@pytest.mark.usefixtures("no_child")
def test_a_review_that_could_not_run_has_not_passed(crew, monkeypatch, error):
    crew.preview("一")
    monkeypatch.setattr(Builtin, "read", raising(error))

    release = crew.request()
    run_jobs(rounds=12)

    assert state_of(release) == "blocked"
    assert not release.findings.get().waivable


def test_review_waits_for_ci_but_not_for_ever(crew, monkeypatch):
    monkeypatch.setattr(Builtin, "ci", lambda *_: Run(Progress.RUNNING))
    release = crew.request("一")
    run_jobs(rounds=3)
    assert state_of(release) == "awaiting_ci"
    with ahead(minutes=15):
        patrol()
    assert "CI 还没有跑完" in told("小草莓")

    with ahead(minutes=121):
        run_jobs()
    assert state_of(release) == "blocked"


def test_a_request_that_was_withdrawn_while_ci_ran_stays_withdrawn(crew, monkeypatch):
    monkeypatch.setattr(Builtin, "ci", lambda *_: Run(Progress.RUNNING))
    release = crew.request("一")
    crew.owner.data("withdraw_release", module=MODULE)

    monkeypatch.setattr(Builtin, "ci", lambda *_: Run(Progress.SUCCEEDED))
    run_jobs(rounds=1)

    assert state_of(release) == "withdrawn"
