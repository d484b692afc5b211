import os
from typing import Any

import django
from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.urls import path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "guanghu.settings")
django.setup(set_prefix=False)  # which the imports below need

from approvals.sites.asgi import with_sites  # noqa: E402
from guanghu.pages import Pages  # noqa: E402
from intents.doors.chat.consumer import ChatConsumer  # noqa: E402
from intents.doors.chat.marks import MarksConsumer  # noqa: E402
from mindspace.service.routing import with_mindspace  # noqa: E402

chat: Any = ChatConsumer.as_asgi()  # Django's `path` is typed for HTTP views only
marks: Any = MarksConsumer.as_asgi()
sockets = URLRouter([path("ws/chat/<uuid:conversation_id>", chat), path("ws/marks", marks)])
application = ProtocolTypeRouter(
    {"http": with_sites(with_mindspace(Pages())), "websocket": CookieMiddleware(sockets)}
)
