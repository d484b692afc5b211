"""Real problems from people who cannot file a real ticket, and what the team decides about them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.urls import reverse

from accounts.actor import Actor
from accounts.errors import Conflict, Denied, NotFound
from accounts.models import Developer, Level, Module
from audit.transactions import exclusive
from conversations.messages import Card, revise_cards
from conversations.notices import tell
from records import rows, tickets
from records.models import Attachment, ProblemReport
from records.notion.changes import subject_of
from records.shapes import Data, attachment_data, record_data

State = ProblemReport.State


def deciders_for(module: Module | None) -> QuerySet[Developer]:
    owners = module.owners.filter(level__gte=Level.EXECUTOR).values("pk") if module else []
    return Developer.objects.people().filter(Q(level=Level.MANAGER) | Q(pk__in=owners))


def decided_by(developer: Developer) -> QuerySet[ProblemReport]:
    reports = ProblemReport.objects.filter(deleted=False).select_related("author", "module")
    if developer.is_manager:
        return reports
    if developer.level < Level.EXECUTOR:
        return reports.none()
    return reports.filter(module__in=developer.modules.all())


def waiting_for(developer: Developer) -> QuerySet[ProblemReport]:
    return decided_by(developer).filter(state=State.WAITING)


def visible_to(reader: Developer) -> QuerySet[ProblemReport]:
    own = ProblemReport.objects.filter(deleted=False, author=reader)
    return (own | decided_by(reader)).select_related("author", "module")


def report_data(report: ProblemReport) -> Data:
    return record_data(report) | {"files": [attachment_data(file) for file in report.files.all()]}


def report_card(report: ProblemReport, *, to_decide: bool = False) -> Card:
    about = {"kind": "problem", "subject": subject_of(report), "to_decide": to_decide}
    return about | report_data(report)


@exclusive()
def report(by: Actor, files: Sequence[Attachment], **values: Any) -> ProblemReport:
    made = rows.add(by, ProblemReport(**values), "report_problem")
    made.files.add(*files, bulk=False)
    card, number = report_card(made, to_decide=True), f"第{made.pk}条反馈"
    text = f"{by.name}提交了{made}。可以说「受理{number}」，或者「不受理{number}」并说明原因。"
    for person in deciders_for(made.module).exclude(pk=by.developer.pk):
        tell(person, text, card, link=reverse("problems"))
    return made


def find_undecided(by: Actor, number: int) -> ProblemReport:
    found = decided_by(by.developer).filter(pk=number).first()
    if found is None and ProblemReport.objects.filter(pk=number, deleted=False).exists():
        raise Denied(f"第 {number} 条反馈不在你的模块里，要请那个模块的负责人或管理者来定。")
    if found is None:
        waiting = "、".join(map(str, waiting_for(by.developer)[:5]))
        raise NotFound(f"没有第 {number} 条反馈。" + (f"等你受理的有：{waiting}。" * bool(waiting)))
    if found.state != State.WAITING:
        outcome = f"受理了，是工单 #{found.ticket_id}" if found.ticket_id else "决定不受理了"
        raise Conflict(f"{found}已经{outcome}。")
    return found


@exclusive()
def accept(by: Actor, report: ProblemReport, note: str = "") -> None:
    _decide(by, report, f"受理了{report}", State.ACCEPTED, note)
    report.ticket = tickets.create_ticket(
        by,
        list(report.files.all()),
        note,
        author=report.author,
        title=report.title,
        description=report.description,
        module=report.module,
    )
    report.save(update_fields=["ticket"])
    revise_cards(subject_of(report), **report_data(report))


@exclusive()
def decline(by: Actor, report: ProblemReport, reason: str) -> None:
    _decide(by, report, f"没有受理{report}：{reason}", State.DECLINED, reason)
    revise_cards(subject_of(report), **report_data(report))
    if report.author and report.author != by.developer:
        tell(report.author, f"{by.name}没有受理你的{report}：{reason}", link=reverse("problems"))


def _decide(by: Actor, report: ProblemReport, summary: str, state: str, answer: str) -> None:
    rows.change(by, report, "triage_problem", summary, state=state, answer=answer)
