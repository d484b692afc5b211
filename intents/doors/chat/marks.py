"""Unread marks on pages other than the chat. The socket only says when to fetch them again."""

from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from accounts import live
from accounts.actor import signed_in
from intents.doors.chat.consumer import is_from_our_own_page
from intents.doors.chat.context import conversation_list
from intents.doors.chat.screen import SignedOut, holder_of_session


@require_GET
@login_required
def marks(request: HttpRequest) -> HttpResponse:
    return render(request, "chat/marks.html", conversation_list(signed_in(request)))


class MarksConsumer(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        if not is_from_our_own_page(self.scope):
            return await self.close()
        session_key = self.scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        try:
            developer = await database_sync_to_async(holder_of_session)(session_key)
        except (SignedOut, OperationalError, InterfaceError):
            return await self.close()
        self.groups = [live.group_of(developer.pk)]
        await self.channel_layer.group_add(self.groups[0], self.channel_name)
        return await self.accept()

    async def dispatch(self, message: dict[str, Any]) -> None:
        if message["type"].startswith("websocket."):
            await super().dispatch(message)
        elif message["type"] in ("conversation.changed", "account.changed"):
            await self.send("changed")
