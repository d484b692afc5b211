"""Whether the answer to a turn of a working day is what its labels ask for.

A label names only what the talk states. A wrong argument of a write is a wrong write.
"""

from datetime import datetime, timedelta

from django.utils import timezone

from audit.days import read_period
from intents.registry import OPERATIONS

WEEK = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
# They can be understood and still fail, since a day has no releases, pages or reminders.
WANT_A_RECORD = [
    *("confirm_preview", "withdraw_release", "rollback_deployment", "nudge", "publish_page"),
    *("withdraw_page", "share_file", "cancel_reminder", "stop_directive"),
]
# Arguments that must not be there unless the label has them.
UNASKED = {
    "query_tickets": """ticket priority module keyword mine assignee author label due created
        closed idle_days""",
    "update_ticket": """status priority title description assignee due module resolution
        duplicate_of add_labels remove_labels""",
    "create_ticket": "assignee due labels",
    "set_reminder": "repeat dev_id",
    **dict.fromkeys(("query_activity", "query_recent_syslogs", "create_report"), "dev_id"),
}


def day(label):
    """+2, fri or next_fri."""
    today = timezone.localdate()
    if label[0] in "+-":
        return today + timedelta(int(label))
    ahead = WEEK.index(label[-3:]) - today.weekday()
    return today + timedelta(ahead + 7 if label.startswith("next") else ahead % 7)


def is_time(label, got):
    at, now = datetime.fromisoformat(got).replace(tzinfo=None), timezone.localtime()
    if " " not in label:
        wanted = now.replace(tzinfo=None) + timedelta(minutes=int(label[:-1]))
        return abs(at - wanted) < timedelta(minutes=2)
    its_day, hour = label.split()
    days = [day("+0"), day("+1")] if its_day == "*" else [day(its_day)]
    if its_day == WEEK[now.weekday()]:
        days.append(day("+7"))
    return at.date() in days and hour in ("*", at.strftime("%H:%M"))


def days_of(period):
    ends = [
        end if end[0].isdigit() else str(day(end)) for end in period.split("..") if ".." in period
    ]
    found = read_period("..".join(ends) or period)
    return found.first, found.last


def agrees(operation, name, label, arguments):
    if name not in arguments or label == "any":
        return name in arguments
    got = arguments[name]
    if isinstance(label, dict):
        around = arguments.get("description", "") if name == "title" else ""
        has_all = all(piece in str(got) + around for piece in label.get("has", ()))
        return has_all and not any(piece in str(got) for piece in label.get("lacks", ()))
    if name == "at":
        return is_time(label, got)
    if name in ("due", "period", "created", "closed") and not {label, got} & {"NONE", "overdue"}:
        return (
            got == str(day(label))
            if operation.endswith("_ticket")
            else days_of(label) == days_of(got)
        )
    return sorted(label) == sorted(got) if isinstance(label, list) else label == got


def one_by_one(steps):
    """Each ticket's changes as one step, however they were grouped."""
    others, changes = [], {}
    for step in steps:
        arguments = dict(step.get("arguments", {}))
        if not step["operation"].startswith("update_ticket"):
            others.append((step["operation"], arguments))
            continue
        which = arguments.pop("tickets", None) or arguments.pop("ticket", None)
        for number in which if isinstance(which, list) else [which]:
            changes.setdefault(number, {"ticket": number} if number else {}).update(arguments)
    return others + [("update_ticket", each) for each in changes.values()]


def is_step(wanted, got, speaker):
    (operation, labels), arguments = wanted, dict(got[1])
    if operation != got[0]:
        return False
    if labels.get("mine") and speaker in arguments.values():
        arguments = {k: v for k, v in arguments.items() if v != speaker} | {"mine": True}
    if operation in ("set_reminder", "update_dev_status", "query_audit"):
        labels, arguments = {"dev_id": speaker} | labels, {"dev_id": speaker} | arguments
    if operation == "query_tickets" and "closed" not in labels:
        if labels.keys() & {"due", "idle_days"}:  # which are about open tickets anyway
            arguments.setdefault("status", "未关闭")
        if arguments.get("status") not in (labels.get("status"), "未关闭", "全部", None):
            return False
    if any(name in arguments.keys() - labels.keys() for name in UNASKED.get(operation, "").split()):
        return False
    return all(agrees(operation, name, label, arguments) for name, label in labels.items())


def writes(steps):
    return [step for step in steps if OPERATIONS[step[0]].writes]


def is_option(option, taken, speaker):
    spare = list(taken)
    for wanted in option:
        if not (found := [each for each in spare if is_step(wanted, each, speaker)]):
            return False
        spare.remove(found[0])
    return not writes(spare) and (not spare or not option or bool(writes(option)))


def judge(turn, answer, speaker):
    """right, wrong write, wrong answer or miss."""
    steps = answer["operations"]
    done = one_by_one(step for step in steps if step["status"] == "done")
    taken = one_by_one(
        step
        for step in steps
        if step["status"] in ("done", "confirm")
        or (step["status"] == "failed" and step["operation"] in WANT_A_RECORD)
    )
    options = [one_by_one(option) for option in (turn["expect"], *turn.get("or", ()))]
    if turn.get("asks") and answer["status"] == "ask" and not writes(done):
        return "right"
    is_beside = turn.get("cannot") and any(name != "help" for name, _ in done)
    if any(is_option(option, taken, speaker) and (option or not is_beside) for option in options):
        return "right"
    labelled = [step for option in options for step in option]
    for step in writes(done):
        if answer["status"] == "done" or not any(is_step(w, step, speaker) for w in labelled):
            return "wrong write"
    return "wrong answer" if any(name.startswith("query_") for name, _ in done) else "miss"
