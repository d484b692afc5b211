"""The second half of a turn, in which the model answers a question.

The message is committed first and no lock is held meanwhile, so nobody waits for the model. The
question is answered exactly once: here, by the person's next message, or by an alarm after a crash.
"""

import logging
import threading
import time
from collections import defaultdict
from copy import copy
from dataclasses import replace

from channels.layers import get_channel_layer
from django.conf import settings
from django.db import connection

from accounts import live
from audit.models import Door
from audit.transactions import exclusive
from conversations.messages import append
from conversations.models import Conversation, Message, Status
from integrations import llm, outbox
from intents.dialogue import questions
from intents.dialogue.exchange import Exchange, Turn
from intents.dialogue.memory import Memory, ModelQuestion, OrderQueue
from intents.dialogue.orders import carry_out, report
from intents.dialogue.responses import answer_unaided
from intents.llm.consultation import Advice, Consultation
from intents.llm.talk import presentable, whole_clauses
from intents.registry import OPERATIONS
from understanding.types import Talk

INTERRUPTED = "这句话我还没想明白，所以什么都没做。先看你的下一句。"
DRAFT_INTERVAL = 0.1  # seconds
ALARM_MARGIN = 15  # seconds past the model's deadline

DIALOGUE = outbox.Service("dialogue", "对话")

logger = logging.getLogger(__name__)

# How many of one person's questions this process puts to the model at once.
_places: dict[int, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(3))


def give_up(conversation: Conversation, question: ModelQuestion) -> None:
    """Messages run in order, so a new one closes the question before it."""
    outbox.cancel(DIALOGUE, question.id)
    append(conversation, [Message(text=INTERRUPTED, status=Status.CHAT)])


def set_alarm(exchange: Exchange) -> None:
    if question := exchange.memory.for_model:
        where = {"conversation": str(exchange.conversation.pk)}
        delay = settings.LLM_TIMEOUT + ALARM_MARGIN
        outbox.enqueue("dialogue.overdue", question.id, where, label="等大模型回答", delay=delay)


@outbox.handler("dialogue.overdue", DIALOGUE)
def overdue(job: outbox.Job) -> None:
    """The process that was asking the model is gone."""
    _settle(job.payload["conversation"], job.key, Advice())


def think_aside(turn: Turn) -> None:
    def work() -> None:
        try:
            think(turn)
        finally:
            connection.close()

    threading.Thread(target=work, name="thinking", daemon=True).start()


def think_through(turn: Turn) -> Turn:
    """The turn together with the answer that its question gets, from whoever gives it."""
    if settled := think(turn):
        return replace(settled, messages=[*turn.messages, *settled.messages])
    later = turn.conversation.messages.filter(number__gt=turn.messages[-1].number)
    answer = later.exclude(status="").earliest("number")
    return replace(turn, messages=[*turn.messages, answer], for_model=None)


def think(turn: Turn) -> Turn | None:
    """Blocks for as long as the model may take. None if the question was closed meanwhile."""
    assert turn.for_model and not connection.in_atomic_block
    advice, place = Advice(), _places[turn.conversation.owner_id]
    if place.acquire(blocking=False):
        try:
            advice = _consult(turn, may_propose=turn.for_model.talk != Talk.NOT_NOW)
        except Exception:
            logger.exception("Consulting the model failed")
        finally:
            place.release()
    return _settle(str(turn.conversation.pk), turn.for_model.id, advice)


def _consult(turn: Turn, may_propose: bool) -> Advice:
    conversation = Conversation.objects.select_related("owner").get(pk=turn.conversation.pk)
    focus = Memory.model_validate(conversation.memory).attention.latest
    assert turn.for_model
    said = copy(turn.messages[0])
    said.text = turn.for_model.text  # less than the message, if the rest of it has been done
    consultation = Consultation(conversation.owner, conversation, said, may_propose)
    deadline = time.monotonic() + settings.LLM_TIMEOUT
    return consultation.hold(focus, deadline, _streamer(conversation, said))


def _streamer(conversation: Conversation, said: Message) -> llm.Listener:
    """Shows the talk on open pages as it grows, each clause only once it has been judged."""
    group, layer = live.group_of(conversation.owner_id), get_channel_layer()
    event = {"type": "model.talking", "conversation": str(conversation.pk), "number": said.number}
    shown, shown_at = "", 0.0

    async def listen(text: str) -> None:
        nonlocal shown, shown_at
        if layer is None or time.monotonic() - shown_at < DRAFT_INTERVAL:
            return
        if (draft := whole_clauses(text)) != shown:
            shown, shown_at = draft, time.monotonic()
            await layer.group_send(group, event | {"text": presentable(draft)})

    return listen


@exclusive()
def _settle(conversation_id: str, question_id: str, advice: Advice) -> Turn | None:
    conversation = Conversation.objects.select_related("owner").get(pk=conversation_id)
    question = Memory.model_validate(conversation.memory).for_model
    if question is None or question.id != question_id:
        return None
    outbox.cancel(DIALOGUE, question.id)
    exchange = Exchange(conversation.owner, conversation, question.door, question.text)
    exchange.memory.for_model = None
    for by, verdict in advice.reads.values():
        report(exchange, by, verdict)
    if advice.talk:
        exchange.say(advice.talk, card={"kind": "talk"})
    if advice.proposals:
        _propose(
            exchange,
            OrderQueue(orders=tuple(advice.proposals), sentence=question.text, door=Door.MODEL),
        )
    elif not exchange.replies:
        answer_unaided(exchange, question)
    elif doubts := exchange.queue(question.guesses).writes:
        questions.ask_whether(
            exchange, exchange.queue(doubts)
        )  # it may have been an order after all
    return exchange.store()


def _propose(exchange: Exchange, queue: OrderQueue) -> None:
    first = queue.orders[0]
    if OPERATIONS[first.operation].is_open_to(exchange.developer):
        questions.ask_whether(exchange, queue)
    else:
        carry_out(exchange, queue)  # for the gate to refuse, in this same transaction
