"""A button or a drag on an ordinary page: a ready-made order, answered and audited like speech."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from accounts.actor import signed_in
from accounts.errors import Refusal
from accounts.parsing import parse_object
from audit.models import Door
from conversations.inbox import standing_conversation
from conversations.models import Status
from intents.dialogue.turn import Said, take_turn
from intents.doors.chat.frames import SocketFrame

NOT_ARGUMENTS = ("operation", "arguments", "id", "csrfmiddlewaretoken")


@require_POST
@login_required
def order(request: HttpRequest) -> HttpResponse:
    """The arguments are the JSON in the field `arguments`, and the other fields that are filled."""
    developer, form = signed_in(request), request.POST.dict()
    conversation = standing_conversation(developer, Door.PAGE, "页面上办的事")
    try:
        arguments = parse_object(form.get("arguments", ""))
        arguments |= {k: v for k, v in form.items() if v and k not in NOT_ARGUMENTS}
        frame = SocketFrame.parse(
            {"operation": form.get("operation", ""), "arguments": arguments, "id": form.get("id")}
        )
        said = Said(developer, conversation.pk, Door.PAGE, order=frame.order, sender_id=frame.id)
        replies = take_turn(said).replies
    except Refusal as refusal:
        return _answer(request, Status(refusal.outcome), str(refusal), refusal.http_status)
    if "HX-Request" not in request.headers:
        return redirect(conversation)
    answer = next((reply for reply in reversed(replies) if reply.status), None)
    if answer is None:  # a resend, whose answer the page has had or can read in the conversation
        return HttpResponse(status=204)
    if answer.status in (Status.ASK, Status.CONFIRM):
        return HttpResponseClientRedirect(conversation.get_absolute_url())
    return _answer(request, Status(answer.status), answer.text)


def _answer(request: HttpRequest, status: Status, text: str, code: int = 200) -> HttpResponse:
    answer = {"status": status.value, "reply": text}
    response = render(request, "chat/answer.html", answer, status=code)
    return trigger_client_event(response, "order:answered", {"status": status.value})
