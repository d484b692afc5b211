"""The product's one durable job queue. A job is written in the transaction that calls for it.

A handler runs with no transaction open, and how it ends decides what becomes of its job:

    returns              done
    Later                runs again after the delay, which is no failure
    Limited              the whole service pauses, which is no failure
    NotSent              failed with nothing saved: retried with back-off
    Unavailable          failed with the outcome unknown: retried, with `in_doubt_since` set
    any other Refusal    parked with its sentence, until somebody retries it
    anything else        as Unavailable, but parked after a few times
"""

from integrations.models import Job
from integrations.outbox.outcomes import Later, NotSent, finish, requeue_abandoned
from integrations.outbox.queue import cancel, enqueue, enqueue_many, enqueue_once, give_up, retry
from integrations.outbox.registry import Service, handler
from integrations.outbox.services import pace, pause, resume, set_interval, standings

__all__ = [
    "Job",
    "Later",
    "NotSent",
    "Service",
    "cancel",
    "enqueue",
    "enqueue_many",
    "enqueue_once",
    "finish",
    "give_up",
    "handler",
    "pace",
    "pause",
    "requeue_abandoned",
    "resume",
    "retry",
    "set_interval",
    "standings",
]
