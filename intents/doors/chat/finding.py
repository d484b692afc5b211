"""Finding and naming one's own conversations."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts import access, rates
from accounts.actor import acting, signed_in
from accounts.errors import Refusal
from accounts.guard import guarded_write
from accounts.listing import FilterForm, list_page
from audit import search
from audit.models import Door
from conversations import titles
from conversations.models import Message

MOST_TITLES = 10


@require_GET
@login_required
def find(request: HttpRequest) -> HttpResponse:
    mine = signed_in(request).conversations
    keyword = request.GET.get("keyword", "")[:200]
    words = search.words_in(keyword)

    def messages() -> QuerySet[Message]:
        said = Message.objects.filter(conversation__in=mine.values("pk")).order_by("-id")
        shown = said.select_related("conversation").defer("card", "conversation__memory")
        return shown if words else shown.none()

    titled = mine.order_by("-updated_at").values_list("pk", "title") if words else []
    keys = [key for key, title in titled if search.has_all(words, title)][:MOST_TITLES]
    named = mine.filter(pk__in=keys).order_by("-updated_at")
    context = {"keyword": keyword, "named": named}
    return list_page(request, "chat/search.html", FilterForm, messages, indexed=True, **context)


@require_POST
@login_required
def rename(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    by, name = acting(signed_in(request), Door.PAGE), "rename_conversation"
    conversation = get_object_or_404(by.developer.conversations, pk=conversation_id)
    try:
        with guarded_write(
            by,
            name,
            admit=lambda: access.require_active(by.developer),
            allowance=lambda _: rates.require_talk_allowance(
                rates.uncounted_writes(by.number, [name])
            ),
        ):
            titles.rename(by, conversation, request.POST.get("title", ""))
    except Refusal as refusal:
        return render(request, "conversations/notice_problem.html", {"problem": refusal})
    return HttpResponseClientRefresh()
