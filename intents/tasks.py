from autonomy.mending.tokens import EXPIRING, Expiring
from intents.dialogue import thinking  # noqa: F401 (importing it declares what it holds)
from intents.directives import operations, receipts, runner  # noqa: F401 (likewise)
from intents.models import Confirmation

EXPIRING.append(Expiring("确认", Confirmation))
