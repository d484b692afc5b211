"""Steps whose operation only starts something. Later steps wait for how it ends."""

from dataclasses import dataclass
from typing import Any

from approvals.models import Release, State
from approvals.models.releases import WAITING_FOR_PEOPLE
from audit.models import Entry, Outcome
from integrations.models import Job
from intents.models import Step
from mindspace.jobs import FILES

RELEASING = ("deploy_to_preview", "deploy_to_production", "rollback_deployment")
FILING = ("create_report", "export_tickets", "publish_page", "withdraw_page")
SOON, LATER = 1, 10  # seconds between looks at a program's work, and at a person's


@dataclass(frozen=True)
class Sighting:
    state: Step.State
    outcome: str
    again_in: int = SOON


def started_by(operation: str, data: Any) -> dict[str, Any] | None:
    """Asked in the operation's own transaction, so the newest job is its job."""
    if operation in RELEASING:
        return {"release": data["id"]}
    if operation in FILING:
        job = FILES.jobs.latest("pk")
        return {"job": job.pk, "kind": job.kind, "label": job.label}
    return None


def look_at(step: Step) -> Sighting:
    return _release(step) if "release" in step.awaited else _job(step)


def _release(step: Step) -> Sighting:
    release = Release.objects.get(pk=step.awaited["release"])
    outcome = f"{release}：{release.get_state_display()}。"
    if release.is_over:
        return Sighting(Step.State.DONE if release.succeeded else Step.State.FAILED, outcome)
    if release.state == State.UNCONFIRMED:
        outcome += f"请{release.requester.name}看过预览后说「{release.folder} 预览没问题」。"
    pause = LATER if release.state in WAITING_FOR_PEOPLE else SOON
    return Sighting(Step.State.UNDER_WAY, outcome, pause)


def _job(step: Step) -> Sighting:
    awaited = step.awaited
    job = FILES.jobs.filter(pk=awaited["job"]).first()
    if job and job.state != Job.State.PARKED:
        return Sighting(Step.State.UNDER_WAY, f"正在{awaited['label']}。")
    if job:
        return Sighting(Step.State.FAILED, job.reason)
    asked = Entry.objects.get(id=step.entry or 0)
    since = Entry.objects.filter(actor=asked.actor, id__gt=asked.id, operation=awaited["kind"])
    if refusal := since.exclude(outcome=Outcome.DONE).last():
        return Sighting(Step.State.FAILED, refusal.summary)
    return Sighting(Step.State.DONE, f"{awaited['label']}完成了。")
