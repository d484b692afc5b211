"""Releases that are held up, and what the system may never do about one."""

from functools import partial

import pytest

from accounts.actor import acting
from accounts.errors import Denied
from accounts.models import Level, Module
from approvals import decisions, releases
from approvals.models import Approval, Release
from audit.models import Door
from audit.origin import the_system
from onboarding.levels import set_level
from tests.approvals.cast import MODULE, state_of
from tests.autonomy.signs import alarms, all_clears, check, handed_over, health
from tests.support.outbox import run_jobs
from tests.support.state import last_entry


def test_a_stuck_release_is_noticed(crew, manager, clock):
    crew.commit("第一版")
    crew.owner.data("deploy_to_preview", module=MODULE)
    clock.rounds(1, minutes=16)
    assert f"{MODULE} 的预览（发布 1）停在「正在部署预览」16 分钟了" in health(manager)
    run_jobs()
    clock.rounds(3)
    assert "✅ 「发布」" in "".join(all_clears())


def test_an_unanswered_request_is_handed_over_and_never_approved(crew, manager, clock):
    release = crew.request("第一版")
    clock.rounds(1, hours=1)
    assert "1 个申请在等授权" in check(manager, "approvals")["sentence"] and alarms() == []
    clock.live_through(5, hours=12)
    assert (len(alarms()), len(handed_over())) == (1, 1)
    assert state_of(release) == "awaiting_approval" and crew.nothing_is_live


def refused(act, by, *arguments):
    with pytest.raises(Denied):
        act(by, *arguments)


def refused_on_record(act, *arguments):
    refused(act, the_system(), *arguments)
    assert (last_entry().actor, last_entry().outcome) == ("SYSTEM", "denied")


@pytest.fixture
def persona(team):
    """The account that 铸渊 has as an agent."""
    return acting(team("铸渊"), Door.PAGE)


def test_the_system_is_refused_a_level_change(crew, team, persona):
    change = partial(set_level, developer=team("小草莓"), level=Level.MANAGER)
    refused_on_record(change)
    refused(change, persona)
    assert team("小草莓").level == Level.EXECUTOR
    change(acting(team("冰朔"), Door.CHAT))
    assert team("小草莓").level == Level.MANAGER


def test_the_system_is_refused_an_approval(crew, persona):
    release = crew.request("第一版")
    refused_on_record(decisions.decide, release.pk, Approval.Decision.APPROVED)
    refused(decisions.decide, persona, release.pk, Approval.Decision.APPROVED)
    assert not release.approvals.exclude(decision="").exists()
    crew.approve(release)
    assert state_of(release) == "publishing"


def test_the_system_is_refused_a_production_publish(crew, team, persona):
    crew.publish("第一版")
    crew.publish("第二版")
    crew.commit("第三版")
    module, owner = Module.objects.get(name=MODULE), acting(team("小草莓"), Door.CHAT)
    count = Release.objects.count()
    tip = releases.to_release(owner, module)
    refused_on_record(releases.request, releases.plan(owner, module, tip), None)
    refused_on_record(releases.roll_back, releases.plan_rollback(owner, module), None)
    refused(releases.plan, persona, module, tip)
    run_jobs()
    assert Release.objects.count() == count and crew.shows("第二版")
