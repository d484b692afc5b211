"""What a program that follows the released manual asks, and how two answers are compared."""

from itertools import count

from tests.support.files import ok
from tests.upgrading.released import DIRECTIVE

LISTS = [
    *("query_agents", "query_audit", "query_broadcasts", "query_deployments", "query_developers"),
    *("query_receipts", "query_tickets"),
]
FREE_FORM = {"facts", "parameters"}  # their keys are data, and no part of an answer's form


def holdings(team):
    """Everything that the team has stored, as the API gives it."""
    manager, space = team.manager, team.space
    held = {name: every(manager, name) for name in LISTS}
    held["sandbox"] = every(team.learner, "query_tickets")
    held["ticket"] = manager.data("query_tickets", ticket=team.ticket)
    held["syslogs"] = ok(manager.get("/api/syslogs"))["data"]
    held["directive"] = manager.data("query_receipts", instruction_id=DIRECTIVE)["directive"]
    package = f"/conversation-packages/{team.package}"
    for path in ["/spaces/current", "/assets", "/pages", package, f"{package}/manifest"]:
        held[path] = ok(space.get(path))
    return held


def every(caller, operation):
    """By id, since starting a server may add a row or two."""
    data, pages = caller.data(operation), count(2)
    rows = data["results"]
    while len(rows) < data["count"]:
        rows += caller.data(operation, page=next(pages))["results"]
    return {row.get("id") or row["name"]: row for row in rows}


def conversation(team):
    """The status and the form of the answer to each documented request."""
    manager, space, forms = team.manager, team.space, {}

    def ask(client, method, path, name=None, **body):
        response = client.request(method, path, json=body or None)
        answer = response.json()
        outcome = [str(answer.get(key)) for key in ("success", "requireConfirmation", "error")]
        if path == "/api/chat":
            outcome += [answer["status"], str(answer["operation"])]
        forms[name or f"{len(forms)} {method} {path}"] = {
            "outcome": [response.status_code, *outcome],
            "form": form_of(answer),
        }
        return answer

    def confirm(method, path, name=None, **body):
        token = ask(manager, method, path, name and f"{name}?", **body)["confirmToken"]
        ask(manager, method, path, name, **body, confirmToken=token)

    made = ask(manager, "POST", "/api/tickets/create", title="目录错位", priority="P1")
    ticket = f"/api/tickets/{made['data']['id']}"
    ask(manager, "GET", "/api/tickets?priority=P1&status=未关闭&keyword=目录&page_size=1")
    ask(manager, "PATCH", ticket, "update", status="进行中", note="在看", assignee="DEV-002")
    ask(team.learner, "PATCH", ticket, "not allowed", status="已完成")
    confirm("DELETE", ticket, "delete")
    ask(manager, "POST", "/api/syslog/submit", content="联调完成", type="日常")
    ask(manager, "POST", "/api/maintenance/log", content="换了硬盘")
    ask(
        manager, "POST", "/api/receipts/submit", instruction_id="ZY-X-2027-0101-001", content="好了"
    )
    ask(manager, "PATCH", "/api/dev/DEV-005/status", status="休假中")
    ask(manager, "PATCH", "/api/agents/AG-SY-01", status="运行中")
    confirm("POST", "/api/broadcasts/create", content="明早开会", target="DEV-005")
    ask(manager, "POST", "/api/deploy/preview", module="frontend")
    ask(manager, "POST", "/api/deploy/production", module="backend")
    for path in ["syslogs?limit=1", "agents", "dev/DEV-005", "repo/status", "tools"]:
        ask(manager, "GET", f"/api/{path}")
    for name in ["help", "query_approvals", "query_health", "query_my_status"]:
        ask(manager, "POST", f"/api/operations/{name}")
    for text in ["我的工单", "帮我建一个工单，标题是测试工单", "删掉工单1", "建个工单"]:
        ask(manager, "POST", "/api/chat", text=text)
    ask(manager, "POST", "/api/tickets/create", priority="P1")
    ask(manager, "PATCH", "/api/tickets/9999", status="已完成")
    ask(manager, "POST", "/api/approval/1/decide", decision="approved")
    ask(team.stranger, "GET", "/api/tickets")

    package = ask(space, "POST", "/conversation-packages/ensure", sessionId="volume-2")["packageId"]
    page = ask(space, "POST", "/pages", title="地图", html="<h1>图</h1>", packageId=package)
    published = ask(space, "POST", f"/pages/{page['pageId']}/publish", "publish")
    ask(space, "GET", f"/publications/{published['publicationId']}", "publication")
    ask(space, "POST", f"/conversation-packages/{package}/capabilities", "capability")
    ask(space, "GET", "/assets/asset_none")
    return forms


def form_of(value):
    match value:
        case dict():
            return {key: form_of(each) for key, each in value.items() if key not in FREE_FORM}
        case list():
            return {"each": form_of(value[0])} if value else None
    return None if value is None else type(value).__name__


def losses(old, new, where="", unknown=()):
    """Where `new` lacks or contradicts what `old` has. It may have more."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if key not in new:
                yield f"{where}/{key} is gone"
            else:
                yield from losses(old[key], new[key], f"{where}/{key}", unknown)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from losses(*pair, f"{where}/{index}", unknown)
    elif old != new and old not in unknown and new not in unknown:
        yield f"{where}: {old!r} is now {new!r}"
