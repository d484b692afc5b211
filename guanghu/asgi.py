import os
from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.core.asgi import get_asgi_application
from django.urls import path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "guanghu.settings")
pages = get_asgi_application()  # sets Django up, which the imports below need

from approvals.sites.asgi import with_sites  # noqa: E402
from intents.doors.chat.consumer import ChatConsumer  # noqa: E402
from intents.doors.chat.marks import MarksConsumer  # noqa: E402
from mindspace.service.routing import with_mindspace  # noqa: E402

chat: Any = ChatConsumer.as_asgi()  # Django's `path` is typed for HTTP views only
marks: Any = MarksConsumer.as_asgi()
sockets = URLRouter([path("ws/chat/<uuid:conversation_id>", chat), path("ws/marks", marks)])
application = ProtocolTypeRouter(
    {"http": with_sites(with_mindspace(pages)), "websocket": CookieMiddleware(sockets)}
)
