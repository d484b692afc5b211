"""`/api/chat`: the same turn as in the browser."""

import time
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.conf import settings
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actor import signed_in
from accounts.api import body_of
from accounts.idempotency import amend, once
from audit.models import Door
from audit.waiting import let_connection_go
from conversations.models import REFUSED, Message, Status
from intents.arguments import Arguments
from intents.dialogue.exchange import Turn
from intents.dialogue.thinking import think_through
from intents.dialogue.turn import Said, take_turn
from intents.doors.api.envelope import EnvelopeView, answer
from intents.doors.api.schema import ANSWERS, IDEMPOTENCY_KEY

THINKING = Message(text="这句话我还在想，什么都没动。想好了会写在这个对话里。", status=Status.CHAT)


class Sentence(Arguments):
    text: str = Field(title="消息")
    conversation_id: UUID | None = Field(None, title="对话编号", alias="conversationId")


class Chat(EnvelopeView):
    @extend_schema(
        summary="对铸渊说一句话",
        description="回答里另有 conversationId、operation、arguments 和 status。"
        "一句话办了几件事时，它们说的是最后一件，operations 按顺序列出每一件。",
        tags=["常用接口"],
        parameters=[IDEMPOTENCY_KEY],
        request={"application/json": Sentence.model_json_schema()},
        responses=ANSWERS,
    )
    def post(self, request: Request) -> Response:
        body = body_of(request)
        body.pop("devId", None)  # the token alone says who speaks
        sentence = Sentence.parse(body)
        said = Said(signed_in(request), sentence.conversation_id, Door.API, sentence.text)
        turn: Turn | None = None  # none if the Idempotency-Key has been answered before

        def speak() -> tuple[Response, bool]:
            nonlocal turn
            turn = take_turn(said)
            if turn.for_model:
                provisional = _answer(turn, [*turn.replies, THINKING])
                provisional.status_code = HTTPStatus.ACCEPTED  # which tells a repeat to wait
                return provisional, True
            # A question uses the key up too: the sentence, resent, would be taken for its answer.
            ran = any(reply.status and reply.status not in REFUSED for reply in turn.replies)
            return _answer(turn, turn.replies), ran

        response = once(request, body, speak)
        if turn and turn.for_model:
            turn = think_through(turn)
            response = _answer(turn, turn.replies)
            amend(request, response)
        deadline = time.monotonic() + settings.LLM_TIMEOUT
        while response.status_code == HTTPStatus.ACCEPTED and time.monotonic() < deadline:
            let_connection_go()
            time.sleep(0.2)
            response = once(request, body, speak)
        response.status_code = HTTPStatus.OK
        return response


def _answer(turn: Turn, replies: list[Message]) -> Response:
    """Orders stop at the first that is not done, so the last one's status is the message's."""
    last = next(reply for reply in reversed(replies) if reply.status)
    data = None
    if turn.outcomes and last.status == Status.CHAT:  # the model's words about what it read
        last = turn.outcomes[-1][0]
    if turn.outcomes and last is turn.outcomes[-1][0]:
        data = turn.outcomes[-1][1]
    return answer(
        "\n".join(reply.text for reply in replies),
        data,
        success=last.status in (Status.DONE, Status.CHAT),
        conversationId=str(turn.conversation.pk),
        **_outcome(last),
        operations=[_outcome(reply) | {"data": its} for reply, its in turn.outcomes],
    )


def _outcome(reply: Message) -> dict[str, Any]:
    return {
        "operation": reply.operation or None,
        "arguments": reply.arguments,
        "status": reply.status,
    }
