"""Resting a service that keeps failing, and pacing one that keeps saying "slow down"."""

from datetime import timedelta

from django.utils import timezone

from audit.origin import the_system
from audit.self_repair import SelfRepair, record_repair
from audit.transactions import exclusive
from autonomy import memos
from conversations.outgoing import MAIL
from integrations import outbox
from integrations.github.client import GITHUB
from integrations.notion.client import NOTION
from integrations.outbox.services import Standing
from records.notion.models import Mirror
from records.notion.polling import reconcile_soon

# Not the robots: one group's broken robot must not hold up the notices of the others.
PAUSABLE = (NOTION, GITHUB, MAIL)
PAUSE_AT = 5  # failures in a row
FIRST_PAUSE, LONGEST_PAUSE = 60, 240  # seconds

SLOWEST = 8  # times the declared interval
QUIET = timedelta(minutes=10)  # before each step back up in pace, and each try after a denial


@exclusive()
def tend_all() -> None:
    for standing in outbox.standings():
        if standing.service in PAUSABLE:
            _rest_or_resume(standing)
            _knock_again(standing)
        if standing.service.interval:
            _adjust_pace(standing)


def _rest_or_resume(standing: Standing) -> None:
    """When a pause runs out, the outbox tries again by itself. That try decides what comes next."""
    service, state = standing.service, standing.state
    name, failures = f"pause:{service.name}", state.failures_in_a_row
    rest = memos.values_of(name)
    is_paused = state.paused_until is not None and state.paused_until > timezone.now()
    if is_paused:
        return
    if rest and failures == 0:
        _resume(service, rest["failures"])
        memos.forget(name)
    elif failures >= PAUSE_AT and failures != rest.get("failures") and standing.backlog:
        seconds = min(2 * rest["seconds"], LONGEST_PAUSE) if rest else FIRST_PAUSE
        outbox.pause(service, seconds, state.trouble)
        memos.remember(name, failures=failures, seconds=seconds)
        if not rest:
            record_repair(
                SelfRepair.PAUSE_SERVICE,
                f"暂停调用「{service.label}」，隔一会儿试一次",
                reason=f"连续 {failures} 次没有成功：{state.trouble}",
                before=0,
                after=seconds,
            )


def _knock_again(standing: Standing) -> None:
    """One denied job finds out whether the account works again. If it does, the rest follow."""
    service, name = standing.service, f"denial:{standing.service.name}"
    last = memos.recall(name)
    parked = service.jobs.filter(state=outbox.Job.State.PARKED)
    if standing.turned_away.exists():
        if not last or timezone.now() - last.taken_at >= QUIET:
            memos.remember(name, reason=standing.state.denial)
            if last and (job := parked.filter(reason=standing.state.denial).last()):
                outbox.enqueue_once(job.kind, job.key)
    elif last:
        outbox.retry(the_system(), parked.filter(reason=last.value["reason"]))
        memos.forget(name)


def _resume(service: outbox.Service, failures: int) -> None:
    backed_off = service.jobs.filter(state=outbox.Job.State.WAITING, failures__gt=0)
    backed_off.update(due_at=timezone.now())
    outbox.resume(service)
    summary = f"恢复调用「{service.label}」"
    record_repair(
        SelfRepair.RESUME_SERVICE, summary, reason="它又能用了。", before=failures, after=0
    )
    if service == NOTION:  # writes with an unknown outcome may have left rows adrift
        for mirror in Mirror.objects.filter(state=Mirror.State.ON):
            reconcile_soon(mirror)


def _adjust_pace(standing: Standing) -> None:
    service, limited_at, now = standing.service, standing.state.limited_at, timezone.now()
    name = f"pace:{service.name}"
    last = memos.recall(name)
    factor = last.value["factor"] if last else 1
    if limited_at and limited_at > (last.taken_at if last else now - QUIET):
        wanted, repair = min(2 * factor, SLOWEST), SelfRepair.SLOW_DOWN
        verb, reason = "放慢", "对方说请求太多了。"
    elif last and factor > 1 and now - last.taken_at >= QUIET:
        wanted, repair = factor // 2, SelfRepair.SPEED_UP
        verb, reason = "加快", "十分钟没有再被限速。"
    else:
        return
    memos.remember(name, factor=wanted)
    if wanted != factor:
        before, after = service.interval * factor, service.interval * wanted
        outbox.set_interval(service, after if wanted > 1 else None)
        summary = f"{verb}了对「{service.label}」的调用"
        record_repair(
            repair, summary, reason=reason, before=round(before, 2), after=round(after, 2)
        )
