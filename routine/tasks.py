from celery import current_app, shared_task

from routine import mornings, reminders


@shared_task
def ring_reminders() -> None:
    reminders.ring_due()


@shared_task
def send_mornings() -> None:
    mornings.send_due()


current_app.add_periodic_task(5, ring_reminders.s(), name="ring reminders", expires=5)
current_app.add_periodic_task(60, send_mornings.s(), name="send mornings", expires=60)
