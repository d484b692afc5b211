"""The outbox: each service's failures and backlog, and the jobs that it has given up on."""

from collections.abc import Callable
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from autonomy.watching.vital import Vital
from autonomy.wording import span
from conversations.models import NoticeAddress
from conversations.outgoing import MAIL, ROBOTS
from integrations import llm, mail
from integrations.checkup import Finding, fault, fine, off
from integrations.github import client as github
from integrations.github.snapshot import REFRESH
from integrations.messengers import MESSENGERS
from integrations.notion import client as notion
from integrations.outbox import Job, Service
from integrations.outbox.services import Standing, state_of
from records.models import SANDBOX_TAG
from records.notion.models import Mirror

PATIENCE = timedelta(minutes=30)
MODEL = Vital(llm.MODEL.name, llm.MODEL.label, PATIENCE)

FAILING_AT = 3  # failures in a row
LATE = timedelta(minutes=15)
STUCK_AFTER = timedelta(hours=2)  # longer than any rate limit, which counts no failure
NAMED = 5

# Each outside service, and whether it is set up. The outbox's other services are our own work.
OUTSIDE: dict[Service, Callable[[], bool]] = {
    notion.NOTION: lambda: (
        notion.is_set_up() and Mirror.objects.filter(state=Mirror.State.ON).exists()
    ),
    github.GITHUB: github.is_set_up,
    MAIL: mail.is_set_up,
    **{each.service: each.is_set_up for each in MESSENGERS.values()},
    ROBOTS: lambda: NoticeAddress.objects.exclude(kind=NoticeAddress.Kind.EMAIL).exists(),
}


def vital_of(service: Service) -> Vital:
    return Vital(service.name, service.label, PATIENCE)


def is_failing(standing: Standing) -> bool:
    """With no job left to try, old failures say nothing of how the service is now."""
    return standing.state.failures_in_a_row >= FAILING_AT and standing.backlog > 0


def observe_outside(standing: Standing) -> Finding:
    service, state = standing.service, standing.state
    if is_failing(standing):
        return fault(
            f"连续 {state.failures_in_a_row} 次没有成功。"
            f"{standing.backlog} 个任务在排队，恢复后会接着做。",
            state.trouble,
        )
    if _is_late(standing):
        return fault(f"{_backlog(standing)}积压着。", state.trouble)
    if standing.turned_away.exists():
        return fault("对方拒绝了光湖的账号或令牌。改好设置、重启以后会自己恢复。", state.denial)
    if stuck := _stuck(standing):
        return fault("有任务反复重试，一直没有成功。", *stuck)
    if not OUTSIDE[service]():
        return off("没有设置。")
    queue = f"{standing.backlog} 个任务在排队。" if standing.backlog else ""
    if state.failures_in_a_row and standing.backlog:
        return off(f"刚才没有成功，正在重试。{queue}")
    if state.paused_until and state.paused_until > timezone.now():
        return off(f"对方让我们慢一点，{span(timezone.now(), state.paused_until)}后继续。{queue}")
    if state.succeeded_at is None:
        return off(f"已设置，还没有成功调用过。{queue}")
    return fine(f"最近一次成功在 {span(state.succeeded_at)}前。{queue}")


def observe_own_work(standings: list[Standing]) -> Finding:
    if held_up := [each for each in standings if is_failing(each) or _is_late(each)]:
        return fault(
            "".join(f"{each.service.label}：{_backlog(each)}没做完。" for each in held_up),
            *(each.state.trouble for each in held_up),
        )
    if stuck := [line for each in standings for line in _stuck(each)]:
        return fault("有任务反复重试，一直没有成功。", *stuck)
    backlog = sum(each.backlog for each in standings)
    return fine(f"{backlog} 个任务在排队。" if backlog else "没有积压。")


def _is_late(standing: Standing) -> bool:
    late = standing.service.jobs.filter(state=Job.State.WAITING, due_at__lt=timezone.now() - LATE)
    return standing.backlog > 0 and late.exists()


def _stuck(standing: Standing) -> list[str]:
    """Jobs that keep failing, which the success of the service's other jobs would hide."""
    if not standing.backlog:
        return []
    held_back = Q(created_at__lt=timezone.now() - STUCK_AFTER) & ~Q(reason="") & ~Q(kind=REFRESH)
    jobs = standing.service.jobs.exclude(state=Job.State.PARKED)
    stuck = jobs.filter(Q(failures__gte=Job.STUCK_AT) | held_back)
    return [f"{job.label}：{job.reason}" for job in stuck.order_by("pk")[:NAMED]]


def _backlog(standing: Standing) -> str:
    return f"有 {standing.backlog} 个任务（最早的等了 {span(standing.oldest or timezone.now())}）"


def observe_parked(standing: Standing) -> Finding | None:
    """None when nothing is parked, which is not worth a line for each service."""
    jobs = _refused(standing)
    if standing.service in OUTSIDE:  # its own tile speaks of these
        jobs = jobs.exclude(pk__in=standing.turned_away)
    if not (count := jobs.count()):
        return None
    public, private = [], []
    for job in jobs.order_by("-pk")[:NAMED]:
        if SANDBOX_TAG in job.label:  # somebody's practice, which stays out of reports
            private.append(f"一条沙箱记录：{job.reason}")
        elif job.service == notion.NOTION.name and job.key.startswith(("ticket:", "syslog:")):
            public.append(f"{job.label}：{job.reason}")  # everyone may read these
        else:
            private.append(f"{job.label}：{job.reason}")
    if count > NAMED:
        private.append(f"其余 {count - NAMED} 个见管理后台的「后台任务」。")
    opening = f"有 {count} 个任务被搁置，解决后请管理者在管理后台的「后台任务」里重试。"
    return fault(opening + "".join(public), *private)


def _refused(standing: Standing) -> QuerySet[Job]:
    # A refused reading of the repository is revived at once, and waits with its reason.
    revived = Q(kind=REFRESH, failures=0) & ~Q(reason__in=["", standing.state.trouble])
    if standing.service == github.GITHUB:
        return standing.service.jobs.filter(Q(state=Job.State.PARKED) | revived)
    return standing.service.jobs.filter(state=Job.State.PARKED)


def observe_model() -> Finding:
    if not llm.is_set_up():
        return off("没有设置，只用内置的理解。")
    state = state_of(llm.MODEL)
    if state.failures_in_a_row >= FAILING_AT:
        return fault(
            f"最近 {state.failures_in_a_row} 次都没有回答，铸渊改用了内置的理解。", state.trouble
        )
    if state.succeeded_at is None:
        return off("已设置，还没有回答过。")
    return fine(f"最近一次回答在 {span(state.succeeded_at)}前。")
