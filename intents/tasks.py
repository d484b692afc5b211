from celery import current_app, shared_task

from autonomy.repairs.tokens import EXPIRING, Expiring
from intents.dialogue import thinking  # noqa: F401 (importing it declares what it holds)
from intents.directives import operations, receipts, runner  # noqa: F401 (likewise)
from intents.doors.messengers import handling, news  # noqa: F401 (likewise)
from intents.models import Confirmation

EXPIRING.append(Expiring("确认", Confirmation))


@shared_task
def tell_groups() -> None:
    news.tell_groups()


current_app.add_periodic_task(news.EVERY, tell_groups.s(), name="tell groups", expires=news.EVERY)
