"""`/api/chat`: the same turn as in the browser."""

import time
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import connection
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actor import signed_in
from accounts.api import body_of
from accounts.idempotency import amend, once
from audit.models import Door
from conversations.models import REFUSED, Message, Status
from intents.arguments import Arguments
from intents.dialogue.exchange import Turn
from intents.dialogue.thinking import think
from intents.dialogue.turn import hear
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
        turns: list[Turn] = []  # none if the Idempotency-Key has been answered before

        def take_turn() -> tuple[Response, bool]:
            turn = hear(signed_in(request), sentence.conversation_id, sentence.text, Door.API)
            turns.append(turn)
            replies = turn.messages[1:]
            # A question uses the key up too: the sentence, resent, would be taken for its answer.
            ran = turn.puzzle or any(r.status and r.status not in REFUSED for r in replies)
            return _answer(turn, [*replies, THINKING] if turn.puzzle else replies), bool(ran)

        response = once(request, body, take_turn)
        if turns and turns[0].puzzle:
            response = _thought_over(turns[0])
            amend(request, response)
        # A repeat that comes while the model is at work waits for the first request's answer.
        deadline = time.monotonic() + settings.LLM_TIMEOUT
        while response.data["reply"].endswith(THINKING.text) and time.monotonic() < deadline:
            connection.close()
            time.sleep(0.2)
            response = once(request, body, take_turn)
        return response


def _thought_over(turn: Turn) -> Response:
    said, *asides = turn.messages
    if settled := think(turn):
        return _answer(settled, asides + settled.messages)
    following = turn.conversation.messages.filter(number__gt=said.number).exclude(status="")
    return _answer(turn, [*asides, following.earliest("number")])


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
