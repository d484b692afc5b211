"""What becomes of a message. One person's are handled in order, each by a job of the outbox.

A message's effects, its answer and the end of its job commit together, so a crash at any moment
loses and repeats nothing.
"""

from django.db import OperationalError
from django.utils import timezone
from pydantic import BaseModel

from accounts.errors import Conflict, Denied, Refusal
from audit.transactions import exclusive, one_commit
from conversations.inbox import standing_conversation
from conversations.messengers.models import Binding, MessengerChat, TeamGroup
from conversations.models import Message
from integrations import outbox
from integrations.messengers import MESSENGERS
from integrations.messengers.interface import Incoming
from intents.dialogue import thinking
from intents.dialogue.exchange import QUESTION_LIFETIME, Turn
from intents.dialogue.turn import Said, take_turn
from intents.doors.messengers import files, housekeeping
from intents.doors.messengers.answering import Speaker, pending_in

INCOMING = outbox.Service("incoming", "飞书和钉钉的来信", slots=3)
HANDLE, AWAIT_MODEL = "messenger.handle", "messenger.await_model"
LOOK_AGAIN = 0.5  # seconds

GREETING = (
    "我在。想做什么直接说就好，比如「建个工单：目录页白屏」。表情和没转成文字的语音我还看不懂。"
)
KEPT = "接着说「建个工单：……」或者「把它放进 12 号工单」，我就一起放进去。"


class QueuedMessage(BaseModel):
    kind: str
    key: str
    incoming: Incoming
    was_overtaken: bool  # by a message that the person sent after it

    @property
    def speaker(self) -> Speaker:
        return Speaker(MESSENGERS[self.kind], self.incoming.origin)


def _apologise(job: outbox.Job) -> None:
    QueuedMessage.model_validate(job.payload).speaker.tell(
        "这条消息没办成：光湖出错了。请告诉管理者。"
    )


@outbox.handler(HANDLE, INCOMING, parked=_apologise)
def handle(job: outbox.Job) -> None:
    queued = QueuedMessage.model_validate(job.payload)
    speaker = queued.speaker
    try:
        if not housekeeping.handle(speaker, queued.incoming, job):
            _converse(speaker, queued, job)
    except OperationalError:  # the database is busy or away, which is nobody's last word
        raise outbox.Later(1) from None
    except files.TryAgain:
        raise
    except Refusal as refusal:
        with exclusive():
            speaker.tell(str(refusal))
            outbox.finish(job)


def _converse(speaker: Speaker, queued: QueuedMessage, job: outbox.Job) -> None:
    incoming = queued.incoming
    chat = _chat_of(speaker, incoming)
    notes = files.take(speaker, incoming, chat.conversation, may_wait=job.failures < 3)
    if not incoming.text:
        with exclusive():
            _acknowledge(speaker, notes)
            outbox.finish(job)
        return
    if queued.was_overtaken and pending_in(chat):
        raise Conflict(
            f"「{incoming.text[:40]}」这条消息来晚了。我怕把它错当成后一个问题的回答，所以没有办；"
            "还需要的话请再发一遍。"
        )
    turn = _take_turn(speaker, queued, chat, notes.sentences, job)
    if turn.for_model:
        thinking.think_aside(turn)


def _acknowledge(speaker: Speaker, notes: files.Notes) -> None:
    """A file waits in the chat where it was sent, so that is where they are asked to go on."""
    onward = [KEPT] if notes.kept_any else [] if notes.sentences else [GREETING]
    if not speaker.group:
        speaker.tell(*notes.sentences, *onward)
        return
    if notes.sentences:
        speaker.tell(*notes.sentences)
    for sentence in onward:
        speaker.tell_where_they_spoke(sentence)


@one_commit
def _take_turn(
    speaker: Speaker, queued: QueuedMessage, chat: MessengerChat, notes: list[str], job: outbox.Job
) -> Turn:
    said = Said(
        chat.binding.developer,
        chat.pk,
        speaker.messenger.door,
        _with_our_names(speaker, queued.incoming),
        sender_id=queued.key,
        button=queued.incoming.button,
    )
    private = speaker.was_asked_in_private(chat)  # the replies may repeat that question
    turn = take_turn(said)
    with exclusive():
        if not Binding.objects.filter(pk=chat.binding_id).exists():
            raise Denied("这个账号刚刚解绑了，这条消息没有办。")
        if notes:
            speaker.tell(*notes)
        speaker.answer(chat, turn.replies, turn.conversation.owner.in_sandbox, private)
        if turn.for_model:
            after = {"chat": str(chat.pk), "after": turn.messages[-1].number}
            outbox.enqueue(AWAIT_MODEL, queued.key, job.payload | after, label="等大模型回答")
        outbox.finish(job)
    return turn


@outbox.handler(AWAIT_MODEL, INCOMING)
def await_model(job: outbox.Job) -> None:
    """The question is always answered in the end: by the model, the next message or an alarm."""
    if not (chat := MessengerChat.objects.filter(pk=job.payload["chat"]).first()):
        return
    later = chat.conversation.messages.filter(number__gt=job.payload["after"]).order_by("number")
    if not (first := later.exclude(status="").first()):
        raise outbox.Later(LOOK_AGAIN)
    answer = later.filter(number__gte=first.number)
    if next_said := answer.exclude(speaker=None).first():
        answer = answer.filter(number__lt=next_said.number)
    speaker = QueuedMessage.model_validate(job.payload).speaker
    with exclusive():
        speaker.answer(chat, list(answer), speaker.in_sandbox, speaker.was_asked_in_private(chat))
        outbox.finish(job)


def _chat_of(speaker: Speaker, incoming: Incoming) -> MessengerChat:
    """Where an answer is given is where the talk goes on, so a question can be answered there."""
    binding, messenger = speaker.binding, speaker.messenger
    assert binding
    if incoming.button:
        cards = Message.objects.filter(subject=incoming.button).values("conversation")
        if not (chat := binding.chats.filter(conversation__in=cards).first()):
            raise Denied("这张卡片不是问你的，只有说那句话的人能回答。我什么都没做。")
        return chat
    group: TeamGroup | None = speaker.group
    asked = binding.chats.filter(asked_aside_at__gt=timezone.now() - QUESTION_LIFETIME)
    if not group and (chat := asked.order_by("-asked_aside_at").first()):
        return chat
    where, title = (group.their_id, str(group)) if group else ("", f"{messenger.label}私聊")
    conversation = standing_conversation(binding.developer, f"{messenger.key}/{where}", title[:40])
    if chat := binding.chats.filter(pk=conversation.pk).first():
        return chat
    with exclusive():
        values = {"binding": binding, "group": where}
        return MessengerChat.objects.update_or_create(values, conversation=conversation)[0]


def _with_our_names(speaker: Speaker, incoming: Incoming) -> str:
    """Someone who is mentioned may go by another name in the messenger."""
    text = incoming.text
    for name in sorted(incoming.mentioned, key=len, reverse=True):
        if known := Binding.find(speaker.messenger, incoming.mentioned[name]):
            text = text.replace(f"@{name}", f"@{known.developer.name}")
    return text
