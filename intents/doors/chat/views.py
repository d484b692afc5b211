from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from accounts.actor import signed_in
from accounts.models import Developer
from audit.models import Door
from audit.transactions import exclusive
from conversations.inbox import standing_id
from conversations.messages import mark_read
from conversations.models import Conversation
from intents.arguments import LONGEST_MESSAGE
from intents.doors.chat.context import conversation_list, suggestions
from mindspace.packages import unused_conversation
from records.tickets.cards import bring_up_to_date

MESSAGES_AT_ONCE = 30
FURTHEST_BACK = 1000


@require_GET
@login_required
def home(request: HttpRequest) -> HttpResponse:
    developer = signed_in(request)
    spoken = developer.conversations.exclude(pk=standing_id(developer, Door.PAGE))
    latest = spoken.filter(is_inbox=False).order_by("-updated_at").first()
    return redirect(latest or _empty_conversation(developer))


@require_POST
@login_required
def new(request: HttpRequest) -> HttpResponse:
    return redirect(_empty_conversation(signed_in(request)))


@exclusive()
def _empty_conversation(developer: Developer) -> Conversation:
    conversation = unused_conversation(developer) or Conversation(owner=developer)
    conversation.updated_at = timezone.now()
    conversation.save()
    return conversation


@require_GET
@never_cache
@login_required
def chat(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    developer = signed_in(request)
    conversation = get_object_or_404(developer.conversations, pk=conversation_id)
    if conversation.unread:
        mark_read(conversation)
    context = {
        **_history(conversation, before=conversation.clock + 1, size=_size(request, conversation)),
        **conversation_list(developer),
        "suggestions": suggestions(developer),
        "longest_message": LONGEST_MESSAGE,
    }
    return render(request, "chat/page.html", context)


@require_GET
@login_required
def older_messages(request: HttpRequest, conversation_id: UUID, before: int) -> HttpResponse:
    conversation = get_object_or_404(signed_in(request).conversations, pk=conversation_id)
    return render(request, "chat/history.html", _history(conversation, before))


@require_GET
@login_required
def older_conversations(request: HttpRequest, page: int) -> HttpResponse:
    context = conversation_list(signed_in(request), min(max(page, 1), 10**6))
    return render(request, "chat/conversation_links.html", context)


def _size(request: HttpRequest, conversation: Conversation) -> int:
    """A search result opens the conversation back to its message, unless that is very far."""
    typed = request.GET.get("from", "")
    if not (typed.isdecimal() and len(typed) < 10):
        return MESSAGES_AT_ONCE
    since = conversation.messages.filter(number__gte=int(typed)).count()
    return since + MESSAGES_AT_ONCE if since <= FURTHEST_BACK else MESSAGES_AT_ONCE


def _history(
    conversation: Conversation, before: int, size: int = MESSAGES_AT_ONCE
) -> dict[str, Any]:
    earlier = conversation.messages.filter(number__lt=before).order_by("-number")
    newest_first = list(earlier[: size + 1])
    bring_up_to_date(newest_first)
    return {
        "conversation": conversation,
        "history": newest_first[:size][::-1],
        "has_older": len(newest_first) > size,
    }
