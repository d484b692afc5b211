from celery import current_app, shared_task

from audit.search import indexing


@shared_task
def index_text() -> None:
    indexing.catch_up()


current_app.add_periodic_task(10, index_text.s(), name="index text", expires=10)
