"""How a message is read, in the chat and by the command that shows it."""

from intents import undoing
from intents.context import context_for
from intents.dialogue.exchange import Exchange
from intents.directives.recognition import recognise
from understanding import decisions
from understanding.reader import understand
from understanding.types import Context, Talk, Understanding


def read(exchange: Exchange) -> Understanding:
    """The one place where a turn's text and memory are read. No lock is held, nor may it write."""
    pending = exchange.memory.pending
    attention = exchange.memory.attention.caught_up(exchange.conversation)
    waiting = pending.queue.orders[0] if pending else None
    attention = attention.turned_to(waiting.tickets if waiting else ())
    context = context_for(
        exchange.directory,
        exchange.developer,
        focus=attention.latest,
        listed=attention.listed,
        paged=attention.paged,
        group=attention.group if len(attention.group) > 1 else (),
        remark=attention.remark,
        person=attention.person,
        last=waiting or attention.last,
        is_waiting=bool(pending),
        asked=pending.argument if pending else "",
        made=None if pending else attention.made,
        entry=None if pending else attention.entry,
        undoes_any=undoing.undoes_any(exchange.developer),
    )
    return read_message(exchange.text, context)


def read_message(text: str, context: Context) -> Understanding:
    text = text.strip()
    if decisions.read_consent(text, context.directory) or decisions.is_yes(text):
        return Understanding(talk=Talk.ASSENT)
    if decisions.is_no(text):
        return Understanding(talk=Talk.REFUSAL)
    return recognise(text, context.directory) or understand(text, context)
