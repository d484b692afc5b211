"""How everything stands now. It asks no outside service, so a reply may call it."""

import logging
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import InterfaceError, OperationalError

from autonomy.watching import audit, heartbeat, machine, releases, services, talk
from autonomy.watching.vital import Vital
from integrations import outbox
from integrations.checkup import Finding, fault
from integrations.messengers import connection, set_up

OWN_WORK = Vital("jobs", "后台任务", services.PATIENCE)
PARKED_PATIENCE = CONNECTION_PATIENCE = timedelta(minutes=10)

logger = logging.getLogger(__name__)

Vitals = dict[Vital, Finding]


def observe_all() -> Vitals:
    vitals = {}
    for vital, observe in _checks():
        try:
            observation = observe()
        except (OperationalError, InterfaceError):
            raise
        except Exception as error:  # one broken check must not blind the others
            logger.exception("The check of %s crashed", vital.key)
            observation = fault(f"这项检查没能做完（{type(error).__name__}），详情在服务器日志里。")
        if observation:
            vitals[vital] = observation
    return vitals


def _checks() -> Iterator[tuple[Vital, Callable[[], Finding | None]]]:
    standings = outbox.standings()
    yield machine.DATABASE, machine.observe_database
    yield heartbeat.WORKER, heartbeat.observe
    yield machine.DISK, machine.observe_disk
    yield machine.STORAGE, machine.observe_storage
    yield audit.AUDIT, audit.observe
    own = [each for each in standings if each.service not in services.OUTSIDE]
    yield OWN_WORK, partial(services.observe_own_work, own)
    for standing in sorted(standings, key=lambda each: each.service.name):
        service = standing.service
        if service in services.OUTSIDE:
            yield services.vital_of(service), partial(services.observe_outside, standing)
        parked = Vital(f"{service.name}_parked", f"{service.label} · 搁置的任务", PARKED_PATIENCE)
        yield parked, partial(services.observe_parked, standing)
    for each in set_up():
        listening = Vital(f"{each.key}_connection", f"{each.label} · 收消息", CONNECTION_PATIENCE)
        yield listening, partial(connection.observe, each)
    yield services.MODEL, services.observe_model
    yield releases.RELEASES, releases.observe_releases
    yield releases.APPROVALS, releases.observe_approvals
    yield talk.REPLIES, talk.observe_replies
    yield talk.UNDERSTANDING, talk.observe_understanding


def as_rows(vitals: Vitals, *, for_manager: bool) -> list[dict[str, Any]]:
    """Plain data for a card, a page or the API, with the faults first."""
    rows = [
        {
            "key": vital.key,
            "subject": vital.subject,
            "state": seen.state,
            "sentence": seen.sentence,
            "details": list(seen.private) if for_manager else [],
        }
        for vital, seen in vitals.items()
    ]
    return sorted(rows, key=lambda row: row["state"] != "fault")
