from contextlib import suppress

from celery import current_app, shared_task

from accounts.errors import Unavailable
from audit.search.indexing import forget_deleted
from mindspace import facade, jobs  # noqa: F401 (importing it registers its outbox handlers)
from mindspace.searched import PASSAGES


@shared_task
def sweep_files() -> None:
    with suppress(Unavailable):  # what is loose stays listed for next time
        facade.sweep()
    forget_deleted(PASSAGES)


@shared_task
def read_new_files() -> None:
    with suppress(Unavailable):
        facade.read_new_files()


current_app.add_periodic_task(600, sweep_files.s(), name="sweep files")
current_app.add_periodic_task(30, read_new_files.s(), name="read new files", expires=30)
