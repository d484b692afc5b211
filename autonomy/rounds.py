"""One round of the system's care of itself: measure, repair, judge, report."""

import logging

from django.db import InterfaceError, OperationalError
from django.utils import timezone

from audit.transactions import exclusive
from autonomy import memos, problems, reports, samples
from autonomy.repairs import services, tokens
from autonomy.watching import audit, heartbeat, machine
from autonomy.watching.vitals import observe_all
from integrations import outbox

logger = logging.getLogger(__name__)


def make_round() -> None:
    heartbeat.stamp()  # this round is proof of life, though it be the first after a long stop
    steps = (_measure, samples.tally_talk, audit.verify_some, services.tend_all, _tidy_daily)
    for step in (*steps, _judge, reports.send_those_due):
        try:
            step()
        except (OperationalError, InterfaceError):
            raise
        except Exception:  # the steps after it may be the ones that tell somebody
            logger.exception("The round's step %s failed", step.__name__)


def _measure() -> None:
    backlog = sum(standing.backlog for standing in outbox.standings())
    samples.take(backlog, machine.free_bytes(), machine.time_a_write())


def _judge() -> None:
    problems.keep_up_with(observe_all())


@exclusive()
def _tidy_daily() -> None:
    today = timezone.localdate().isoformat()
    if memos.values_of("tidied").get("on") != today:
        tokens.clear_expired()
        samples.prune()
        memos.remember("tidied", on=today)
