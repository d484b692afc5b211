from celery import current_app, shared_task

from approvals import fetching, review, watchdog  # noqa: F401 (registers its outbox handler)
from approvals.sites import upkeep


@shared_task
def patrol() -> None:
    watchdog.patrol()


@shared_task
def fetch_sites() -> None:
    fetching.ask()


@shared_task
def tend_sites() -> None:
    upkeep.carry_over()
    upkeep.prune()


current_app.add_periodic_task(15, patrol.s(), name="watch over releases", expires=15)
current_app.add_periodic_task(10, fetch_sites.s(), name="fetch the site repository", expires=10)
current_app.add_periodic_task(300, tend_sites.s(), name="tend the stored sites", expires=300)
