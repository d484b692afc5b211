import time

from celery import current_app, shared_task

from integrations.outbox import waking, worker
from integrations.outbox.registry import SERVICES

SHIFT = 2  # seconds; a long backlog must not keep a worker from stopping


@shared_task(name=waking.WORK_TASK)
def work(service: str) -> None:
    end_of_shift = time.monotonic() + SHIFT
    while worker.work_one(SERVICES[service]):
        if time.monotonic() > end_of_shift:
            waking.wake(service)
            return


@shared_task
def sweep() -> None:
    worker.sweep()


current_app.add_periodic_task(5, sweep.s(), name="sweep the outbox", expires=5)
