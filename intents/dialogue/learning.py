"""Remembering the reading that a person picked, and using it when they say the same again."""

from accounts.names import name_key
from audit.models import Door
from autonomy.learning import wordings
from intents.dialogue.attention import PEOPLE
from intents.dialogue.exchange import Exchange
from intents.dialogue.memory import OrderQueue
from intents.registry import OPERATIONS
from understanding.types import Reading, Talk, Understanding

# Arguments that may have come from the conversation or the clock.
_POINTING = (
    *PEOPLE,
    "ticket",
    "tickets",
    "duplicate_of",
    "module",
    "due",
    "at",
    "entry",
    "reminder",
)


def recall(exchange: Exchange, heard: Understanding) -> Reading | None:
    """Only where the engine found neither an order nor a reason against one."""
    if heard.orders or heard.talk != Talk.OTHER:
        return None
    wording = wordings.recall(exchange.developer, exchange.text)
    if wording is None or wording.operation not in OPERATIONS:
        return None
    reading = Reading(wording.operation, wording.arguments)
    return reading if _may_mean(exchange.text, reading) else None


def note_pick(exchange: Exchange, picked: OrderQueue) -> None:
    sentence, (reading, *more) = picked.sentence, picked.orders
    is_own = picked.door != Door.MODEL and not exchange.developer.is_agent
    if more or len(sentence) > wordings.LONGEST or not is_own:
        return
    if not (_may_mean(sentence, reading) and _stands_alone(exchange, sentence, reading)):
        return
    wording = wordings.learn(
        exchange.developer,
        sentence,
        writes=OPERATIONS[reading.operation].writes,
        operation=reading.operation,
        arguments=reading.arguments,
        meaning=exchange.describe(reading, in_full=True).removeprefix("「").removesuffix("」"),
    )
    if wording and not wording.writes:
        exchange.replies[-1].text += "这个说法我记住了，下次就不问了。"


def _may_mean(sentence: str, reading: Reading) -> bool:
    """A question never writes unasked, whoever accepted it. `recall` keeps negations out."""
    return not (OPERATIONS[reading.operation].writes and sentence.rstrip()[-1] in "?？吗呢")


def _stands_alone(exchange: Exchange, sentence: str, reading: Reading) -> bool:
    """What 它 or 第2个 meant this time is not what it will mean the next."""
    names = {number: (name,) for number, name in exchange.directory.people}
    names |= dict(exchange.directory.modules)  # type: ignore[arg-type]
    pointed = [str(value) for name, value in reading.arguments.items() if name in _POINTING]
    return not reading.unclear and all(
        "第" not in sentence
        and any(name_key(name) in name_key(sentence) for name in (each, *names.get(each, ())))
        for each in pointed
    )
