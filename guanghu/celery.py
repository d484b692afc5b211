import os

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "guanghu.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # they are for CI, and would slow each start
# Left in the shell by another project, these would outrank our settings.
for stray in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
    os.environ.pop(f"CELERY_{stray}", None)

app = Celery("guanghu")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # for shared tasks that are sent from any thread
app.autodiscover_tasks()


@signals.setup_logging.connect
def keep_our_logging(**details: object) -> None:
    """With any receiver connected, Celery leaves Django's logging as it is."""
