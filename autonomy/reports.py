"""The daily and the weekly health report, in each manager's space and chat."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.urls import reverse
from django.utils import timezone

from accounts.errors import Refusal, Unavailable
from accounts.models import Developer
from audit.origin import the_system
from audit.transactions import exclusive
from autonomy import history, memos, trends
from autonomy.models import Problem, Sample
from autonomy.samples import talk_in
from autonomy.watching.vitals import as_rows, observe_all
from autonomy.wording import clock, span
from conversations.notices import tell
from integrations import outbox
from mindspace import facade
from mindspace.cards import card_of
from mindspace.documents import Chart, Document, Figure, Section, render
from mindspace.documents.content import MOST_ROWS
from mindspace.jobs import FILES

SENT_AT = time(9)
TRIES = 5  # at storing the file, before the summary goes without it
STATES = {"fine": "正常", "off": "—", "fault": "有问题"}


@dataclass(frozen=True)
class Report:
    first_day: date
    days: int

    @property
    def start(self) -> datetime:
        return timezone.make_aware(datetime.combine(self.first_day, time()))

    @property
    def end(self) -> datetime:
        return self.start + timedelta(days=self.days)

    @property
    def title(self) -> str:
        return f"健康{'日报' if self.days == 1 else '周报'} {self.first_day}"

    @property
    def samples(self) -> list[Sample]:
        return list(Sample.objects.filter(at__gte=self.start, at__lt=self.end))


@exclusive()
def send_those_due() -> None:
    """After a long stop, only the latest of each kind is sent."""
    now = timezone.localtime()
    today = now.date() if now.time() >= SENT_AT else now.date() - timedelta(days=1)
    monday = today - timedelta(days=today.weekday())
    for report in (Report(today - timedelta(days=1), 1), Report(monday - timedelta(days=7), 7)):
        name, first_day = f"report:{report.days}", report.first_day.isoformat()
        if memos.values_of(name).get("first_day", "") >= first_day:
            continue
        memos.remember(name, first_day=first_day)
        if not report.samples:  # the installation was not running then
            continue
        for manager in Developer.objects.managers():
            payload = {"manager": manager.pk, "first_day": first_day, "days": report.days}
            label = f"给{manager.name}的{report.title}"
            outbox.enqueue("health.report", f"health:{manager.pk}", payload, label=label)


@outbox.handler("health.report", FILES)
def deliver(job: outbox.Job) -> None:
    manager = Developer.objects.managers().filter(pk=job.payload["manager"]).first()
    if manager is None:
        return
    report = Report(date.fromisoformat(job.payload["first_day"]), job.payload["days"])
    text, card = _summary(report), None
    try:
        file = facade.save(
            the_system(),
            manager,
            f"health-{report.first_day:%Y-%m}",
            f"{report.title}.html",
            render(_document(report), "html"),
            run_id=f"health_{manager.pk}_{report.first_day}_{report.days}",
            title=f"健康报告 {report.first_day:%Y-%m}",
        )
        card = card_of([file])
    except Refusal as refusal:
        if isinstance(refusal, Unavailable) and job.failures < TRIES:
            raise
        text += f"完整的报告没能存进你的空间：{refusal}"
    with exclusive():
        tell(manager, text, card, link=reverse("health"))
        outbox.finish(job)


def _summary(report: Report) -> str:
    talk = talk_in(report.samples)
    problems = history.problems_between(report.start, report.end)
    repairs = history.repairs_between(report.start, report.end).count()
    parts = [f"{report.title}：", f"有过 {len(problems)} 个问题" if problems else "没有出现问题"]
    if unended := "、".join(problem.subject for problem in problems if not problem.ended_at):
        parts.append(f"，「{unended}」还没有结束")
    parts.append(f"，我自己处理了 {repairs} 件事。" if repairs else "。")
    if talk.sentences:
        parts.append(
            f"大家说了 {talk.sentences} 句话，{talk.not_understood} 句没听懂，"
            f"95% 的回复用时{talk.slow_end_in_words}。"
        )
    return "".join(parts)


def _document(report: Report) -> Document:
    samples = report.samples
    problems = history.problems_between(report.start, report.end)
    repairs = history.repairs_between(report.start, report.end)
    problem_count, repair_count = problems.count(), repairs.count()
    measures = (
        trends.SENTENCES,
        trends.REPLIES,
        trends.NOT_UNDERSTOOD,
        trends.BACKLOG,
        trends.DISK,
    )
    figures = [Figure("出现的问题", problem_count), Figure("自己处理的事", repair_count)] + [
        _figure(measure.title, measure.show(value))
        for measure in measures
        if (value := measure.of(samples)) is not None
    ]
    problem_rows = [_problem_row(problem) for problem in problems[:MOST_ROWS]]
    repair_rows = [
        [clock(each.entry.at), each.entry.summary, each.reason, each.change, each.entry.id]
        for each in map(history.Repair.of, repairs[:MOST_ROWS])
    ]
    vital_rows = [
        [row["subject"], STATES[row["state"]], line]
        for row in as_rows(observe_all(), for_manager=True)
        for line in [row["sentence"], *row["details"]]
    ]
    problem_columns = {"开始": 2.0, "项目": 2, "情况": 6, "结果": 3}
    repair_columns = {"时间": 2.0, "做了什么": 4, "原因": 3, "前后": 3, "审计": 1}
    return Document(
        report.title,
        f"{clock(report.start)} 至 {clock(report.end)}",
        figures,
        _chart(report),
        [
            Section("问题", problem_columns, problem_rows, total=problem_count),
            Section("系统自己做的事", repair_columns, repair_rows, total=repair_count),
            Section(
                f"{clock(timezone.now())} 的状态", {"项目": 2, "状态": 1, "情况": 7}, vital_rows
            ),
        ],
    )


def _figure(title: str, amount: str) -> Figure:
    """The unit goes in the small print, or it would not fit."""
    number, *unit = amount.rsplit(maxsplit=1)
    return Figure(title, number, "".join(unit))


def _problem_row(problem: Problem) -> list[object]:
    ending = f"{span(problem.began_at, problem.ended_at)}后结束" if problem.ended_at else "还没结束"
    ticket = f"，工单 #{problem.ticket_id}" if problem.ticket_id else ""
    return [clock(problem.began_at), problem.subject, problem.sentence, ending + ticket]


def _chart(report: Report) -> Chart:
    step, steps = (timedelta(hours=3), 8) if report.days == 1 else (timedelta(days=1), 7)
    starts = [report.start + step * index for index in range(steps)]
    talks = [talk_in(group) for group in trends.in_steps(starts, step)]
    return Chart(
        "对话",
        [f"{start:%H:%M}" if report.days == 1 else f"{start:%m-%d}" for start in starts],
        {
            "句数": [talk.sentences for talk in talks],
            "没听懂": [talk.not_understood for talk in talks],
        },
    )
