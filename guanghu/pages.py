"""Django's handler, with one visit to a thread for each request."""

from typing import Any

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest
from servestatic.middleware import ServeStaticMiddleware


class Pages(ASGIHandler):
    """The stock one returns to the event loop before the view, its checks and its rendering."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)
        self.answer = ServeStaticMiddleware(sync_to_async(self.get_response))

    async def get_response_async(self, request: HttpRequest) -> Any:
        return await self.answer(request)
