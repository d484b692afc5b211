"""The orders that a part about tickets stands for."""

from datetime import date
from typing import Any

from understanding import tickets, times
from understanding.folding import squeeze
from understanding.types import Context, Reading
from understanding.values import Values

Arguments = dict[str, Any]
Orders = list[tuple[str, Arguments]]

UPDATES = ("update_ticket", "update_tickets")
LISTS = ("query_tickets", "export_tickets")
WHICH = ("ticket", "tickets", "by_filter")
USUAL_IDLE_DAYS = 3
LATELY = "7天"  # what 最近 means of tickets


def given(**arguments: Any) -> Arguments:
    return {name: value for name, value in arguments.items() if value not in (None, "", [])}


def _last(context: Context, *operations: str) -> Arguments:
    return context.last.arguments if context.last and context.last.operation in operations else {}


def _label_in_view(said: Values) -> str | None:
    """带这个标签的, after one was put on."""
    labels = _last(said.context, *UPDATES).get("add_labels", [])
    return labels[0] if labels and said.leans and said.part.kind in LISTS else None


def _topic(said: Values, about: list[str]) -> Arguments:
    """征文的单子 are those with that label, if the team has one, and else those that say it."""
    matching, label = said.context.backlog.matching, said.one("tagged")
    if label and not about and not matching({"label": label}) and matching({"keyword": label}):
        return {"keyword": label}
    if not label and len(about) == 1 and matching({"label": about[0]}):
        return {"label": about[0]}
    return {"keyword": " ".join(about), "label": label or _label_in_view(said)}


def _filters(said: Values, *topic: str) -> Arguments:
    about = [*said.all("about"), *topic]
    flags, idle = said.flags, said.one("idle")
    length = idle and times.length_of(idle)
    is_anonymous = not said.context.speaker and "me" in (flags.get("of"), flags.get("by"))
    return given(
        status=flags.get("is"),
        priority=flags.get("prio"),
        module=said.only(said.modules("in")),
        mine="mine" in flags or is_anonymous or None,
        assignee=said.person("of", "assignee"),
        author=said.person("by", "author"),
        **_topic(said, about),
        due="overdue" if "overdue" in flags else said.period("due_in", "due"),
        created=said.period("created", "created", LATELY),
        closed=said.period("closed", "closed", LATELY),
        idle_days=max(1, length.days)
        if length
        else USUAL_IDLE_DAYS
        if idle or "stale" in flags
        else None,
    )


def _earlier_filters(context: Context) -> Arguments:
    earlier = _last(context, *LISTS).items()
    return {k: v for k, v in earlier if k not in ("ticket", "page", "group_by")}


def _narrowed(said: Values, named: list[int | str], filters: Arguments) -> list[int | str]:
    """1到9号里P3的. Of a single ticket, such words only describe it."""
    if len(named) < 2 or not filters:
        return named
    among = [each for each in named if isinstance(each, int)]
    fitting = {each.number for each in said.context.backlog.matching(filters, among)}
    kept = [each for each in named if isinstance(each, str) or each in fitting]
    return kept or [said.ask("ticket", said.message[said.part.start : said.part.end])]


def _exported(said: Values) -> Arguments:
    """An export takes filters or one ticket, so several that are named are left over."""
    words = said.all("ticket")
    numbers = [tickets.counted(each, said.context) for each in words]
    if all(each is None for each in numbers):
        return _filters(said, *words)
    if len(numbers) == 1 and numbers[0] and len(numbers[0]) == 1:
        return {"ticket": numbers[0][0]}
    said.surplus += words
    return _filters(said)


def listing(said: Values) -> Orders:
    flags, context, operation = said.flags, said.context, said.part.kind
    if "next" in flags:
        shown = context.paged or Reading(operation)
        asked = shown.arguments | (_filters(said) if shown.operation == operation else {})
        return [(shown.operation, asked | {"page": asked.get("page", 1) + 1})]
    filters = _filters(said) if operation == "query_tickets" else _exported(said)
    said.surplus += said.all("except")
    if named := said.tickets("ticket", "ticket") if operation == "query_tickets" else []:
        words, doubt = said.all("ticket"), said.unclear
        is_search = doubt and tickets.counted(doubt.words, context) is None
        if (
            doubt
            and is_search
            and all(squeeze(doubt.words) in squeeze(c[1]) for c in doubt.candidates if " " in c[1])
        ):
            said.unclear = None
            return [(operation, {"keyword": " ".join(words)})]
        if any(map(tickets.is_range, words)):  # 1号和2号关了没 is about both, closed or not
            named = _narrowed(said, named, filters)
        return [(operation, {"ticket": each}) for each in named]
    if "one" in flags:
        in_view = context.focus.tickets
        return [
            (operation, {"ticket": in_view[0] if len(in_view) == 1 else said.ask("ticket", "")})
        ]
    is_bare = not filters and "group_by" not in flags
    if is_bare and _last(context, "query_modules") and context.focus.module:
        filters = {"module": context.focus.module}
    if "again" in flags or (is_bare and operation == "query_tickets"):
        earlier = _earlier_filters(context)
        if "status" in filters:
            earlier.pop("closed", None)
        if people := {filters.get("assignee"), filters.get("author")} - {None}:
            earlier = {k: v for k, v in earlier.items() if k != "mine" and v not in people}
        filters = earlier | filters
    filters |= given(sort=flags.get("sort"), group_by=flags.get("group_by"))
    several = dict.fromkeys(said.digits("prio")) if "prio" in flags else {}  # P0和P1
    return [(operation, filters | {"priority": f"P{n}"}) for n in several] or [(operation, filters)]


def chosen(said: Values) -> tuple[list[int | str], bool]:
    """The tickets that a write is about, and whether a filter or a range chose them."""
    context, in_view = said.context, list(said.context.focus.tickets)
    left_out = said.tickets("except", "ticket")
    words = said.all("ticket")
    is_topic = (
        "all" in said.flags and len(words) == 1 and tickets.counted(words[0], context) is None
    )
    if words and not is_topic:
        named = [each for each in said.tickets("ticket", "ticket") if each not in left_out]
        kept = _narrowed(said, named, _filters(said)) if len(named) > 1 else named
        return kept, kept != named or any(map(tickets.is_range, words))
    heard = (said.flags.get("prio"), said.flags.get("priority"))
    said.surplus += [f"P{n}" for n in said.digits("prio") if heard[0] and f"P{n}" not in heard]
    filters, is_group = _filters(said, *words), "all" in said.flags or bool(left_out)
    earlier = (
        _earlier_filters(context) if is_group and (not filters or "again" in said.flags) else {}
    )
    if filters or earlier or (left_out and len(in_view) < 2):
        wanted = earlier | filters
        matching = context.backlog.matching(
            ({} if "closed" in wanted else {"status": "未关闭"}) | wanted
        )
        matching = [each for each in matching if each.number not in left_out]
        numbers: list[int | str] = [each.number for each in matching]
        if matching and (is_group or len(matching) == 1):
            shown = [] if filters else in_view
            said.skipped += [f"已完成的 #{n}" for n in shown if n not in (*numbers, *left_out)]
            return numbers, bool(filters or left_out) or not {*numbers} <= {*in_view}
        if len(in_view) == 1 and in_view[0] in numbers:
            return [in_view[0]], False
        candidates = [(each.number, f"#{each.number} {each.title}") for each in matching]
        return [
            said.ask("ticket", said.message[said.part.start : said.part.end], candidates)
        ], False
    if is_group:
        group = context.group or (in_view if len(in_view) > 1 else context.listed or in_view)
        return [each for each in group if each not in left_out], False
    were_changed_together = bool(_last(context, "update_tickets"))
    return [*in_view] if len(in_view) == 1 or were_changed_together else [], False


def _fields(said: Values) -> Arguments:
    return given(
        title=said.text("title"),
        description=said.text("description"),
        priority=said.flags.get("priority"),
        module=said.only(said.modules("module")),
        assignee=said.person("assignee", "assignee"),
        due="NONE" if "undue" in said.flags else said.day("due"),
    )


def filing(said: Values) -> Orders:
    fields, context = _fields(said), said.context
    if step := {"up": "P1", "down": "P3"}.get(fields.get("priority", "")):
        fields["priority"] = step
    is_afterthought = "fix" in said.flags or ("again" in said.flags and "title" not in fields)
    if is_afterthought and context.made and _last(context, "create_ticket"):
        return [
            (
                "update_ticket",
                {"ticket": context.made} | fields | given(add_labels=said.all("label")),
            )
        ]
    if "title" not in fields and "description" in fields and context.asked != "description":
        fields["title"] = fields.pop("description")
    if "module" not in fields and (title := fields.get("title")):
        modules = context.directory.modules
        inside = [name for name, more in modules if any(each in title for each in more)]
        fields |= given(module=inside[0] if len(inside) == 1 else None)
    return [(said.part.kind, fields | given(labels=said.all("label")))]


def _shared(said: Values, numbers: list[int | str], field: str) -> str | None:
    """What these tickets all have now; None if they differ."""
    known = [each for each in numbers if isinstance(each, int)]
    values = {said.context.backlog.present(each, field) or "" for each in known}
    return values.pop() if len(values) == 1 else None


def changing(said: Values) -> Orders:
    flags, context = said.flags, said.context
    numbers, by_filter = chosen(said)
    changes = _fields(said) | given(
        status=flags.get("status"),
        note=said.text("note"),
        add_labels=said.all("label"),
        remove_labels=said.all("unlabel"),
        resolution="不修" if "wontfix" in flags else None,
        duplicate_of=said.only(said.tickets("dup", "duplicate_of")),
    )
    if delay := said.one("delay"):
        due, length = _shared(said, numbers, "due"), times.shift_of(delay, said.before("delay", 4))
        start = date.fromisoformat(due) if due else context.now.date()
        changes["due"] = (
            str(start + length) if due is not None and length else said.ask("due", delay)
        )
    if step := {"up": -1, "down": 1}.get(changes.get("priority", "")):
        present = _shared(said, numbers, "priority")
        changes["priority"] = (
            f"P{min(3, max(0, int(present[1]) + step))}" if present else said.ask("priority", "")
        )
    if "files" in flags:
        changes["files"] = ["last"]
    undoing: Orders = []
    earlier = _last(context, *UPDATES)
    if not changes and flags.keys() & {"again", "fix"} and said.all("ticket"):
        changes = {k: v for k, v in earlier.items() if k not in WHICH}
        if "fix" in flags and changes and context.entry:  # the other ticket was a slip
            undoing = [("revert_operation", {"entry": context.entry})]
    if (wanted := flags.get("wants")) and wanted != "ticket" and not changes and numbers:
        said.ask({"label": "add_labels"}.get(wanted, wanted), "")
    if len(numbers) > 1 or (by_filter and numbers):
        which = given(tickets=numbers, by_filter=by_filter or None)
        change = ("update_tickets", which | changes)
    else:
        change = ("update_ticket", given(ticket=said.only(numbers)) | changes)
    return [change, *undoing] if context.undoes_any else [*undoing, change]


def deleting(said: Values) -> Orders:
    return [("delete_ticket", given(ticket=each)) for each in chosen(said)[0] or [""]]


def nudging(said: Values) -> Orders:
    context, content = said.context, given(content=said.text("content"))
    modules = said.modules("module")
    if "release" in said.flags or (modules and not said.all("ticket")):
        return [
            ("nudge", given(module=each) | content)
            for each in modules or [context.focus.module or ""]
        ]
    numbers = chosen(said)[0]
    if not numbers and (person := said.person("person", "assignee")):
        theirs = context.backlog.matching({"assignee": person, "status": "未关闭"})
        candidates = [(each.number, f"#{each.number} {each.title}") for each in theirs]
        numbers = [theirs[0].number if len(theirs) == 1 else said.ask("ticket", "", candidates)]
    return [("nudge", given(ticket=each) | content) for each in numbers or [""]]
