"""Plays a working day through /api/chat. Each dialogue starts from the day's backlog."""

import json

from accounts.models import Developer
from guanghu.demo.seed import fill
from guanghu.demo.site import create_site
from tests.support.database import snapshot
from tests.understanding.judging import day, judge


def play(path, api, settings, folder, judge=judge):
    """Gives each turn's outcome, its dialogue up to there, and the answer."""
    labelled = json.loads(path.read_text(encoding="utf-8"))
    settings.WRITES_PER_MINUTE = 10_000
    settings.DATA_DIR, settings.SITE_REPOSITORY = folder, folder / "site"
    create_site()
    fill()
    members = Developer.objects.filter(is_agent=False)
    callers = {each.number: api(each.name, level=3, environment="production") for each in members}
    for ticket in labelled["backlog"]:
        author, status = callers[ticket.pop("author")], ticket.pop("status", "待处理")
        filed = author.data("create_ticket", **ticket | {"due": None})
        due = ticket.get("due") and str(day(ticket["due"]))
        author.data("update_ticket", ticket=filed["id"], status=status, due=due)
    put_back = snapshot()
    for dialogue in labelled["dialogues"]:
        caller, filed, said = callers[dialogue["who"]], 0, []
        caller.conversation = None
        for turn in dialogue["turns"]:
            said.append(turn["text"])
            turn = json.loads(json.dumps(turn).replace('"new"', str(filed)))
            answer = caller.say(turn["text"])
            outcome = judge(turn, answer, dialogue["who"])
            yield outcome, " → ".join(said), turn, answer
            if outcome != "right":  # what follows leans on it
                break
            for step in answer["operations"]:
                if (step["operation"], step["status"]) == ("create_ticket", "done"):
                    filed = step["data"]["id"]
        put_back()
