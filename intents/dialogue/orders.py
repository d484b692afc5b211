"""Taking a queue's orders through the gate, and asking for whatever they still need."""

from accounts.names import Misnamed
from conversations.models import Status
from intents import gate
from intents.arguments import Missing
from intents.dialogue import questions
from intents.dialogue.exchange import Exchange
from intents.dialogue.memory import OrderQueue
from intents.dialogue.replies import reply_of
from intents.gate import Verdict
from intents.registry import OPERATIONS, Call


def carry_out(exchange: Exchange, queue: OrderQueue, token: str | None = None) -> Verdict | None:
    """In order, until one waits or fails; gives the last verdict. The token is for the first."""
    while True:
        verdict = _run(exchange, queue, token)
        later, token = queue.orders[1:], None
        if not later:
            return verdict
        if verdict is None or verdict.status != Status.DONE:
            fate = "，等这件事定了再办" if exchange.memory.pending else "也先没有做"
            exchange.replies[-1].text += f"后面的{exchange.describe(*later)}{fate}。"
            return verdict
        queue = queue.with_orders(*later)


def _run(exchange: Exchange, queue: OrderQueue, token: str | None) -> Verdict | None:
    order = queue.orders[0]
    if order.operation not in OPERATIONS:
        sorry = "这件事我听懂了，但现在还不会做。"
        exchange.say(sorry, Status.FAILED, operation=order.operation, arguments=order.arguments)
        return None
    if order.unclear:
        questions.ask_about(exchange, queue, order.unclear)
        return None
    # The audit shows the order together with the answer that completed it.
    exchange.order_text = queue.sentence
    sentence = " → ".join(dict.fromkeys([queue.sentence, exchange.text]))
    by = Call.of(
        exchange.developer, queue.door, sentence=sentence, conversation=exchange.conversation
    )
    verdict = gate.run(by, OPERATIONS[order.operation], order.arguments, token)
    refusal = verdict.refusal
    if isinstance(refusal, Missing) and (module := _only_module(exchange, refusal)):
        return _run(exchange, queue.with_arguments(module=module), token)
    report(exchange, by, verdict)
    if isinstance(refusal, Missing):
        questions.ask_for_missing(exchange, queue, refusal)
    elif isinstance(refusal, Misnamed):
        questions.ask_about_name(exchange, queue, refusal)
    elif verdict.preview:
        questions.ask_to_confirm(exchange, queue, verdict.preview, verdict.confirm_token or "")
    return verdict


def _only_module(exchange: Exchange, missing: Missing) -> str | None:
    """The speaker's only module; but a manager may mean any that was just spoken of."""
    if missing.argument != "module":
        return None
    own = [module.name for module in exchange.developer.modules.all()[:2]]
    spoken_of = exchange.memory.attention.latest.module
    could_mean_another = exchange.developer.is_manager and spoken_of not in (None, *own)
    return own[0] if len(own) == 1 and not could_mean_another else None


def report(exchange: Exchange, by: Call, verdict: Verdict) -> None:
    """Replies with what the gate did, and turns the conversation to what that was about."""
    reply = reply_of(by, verdict, exchange.directory)
    exchange.replies.append(reply)
    exchange.outcomes.append((reply, verdict.result.data))
    memory, is_first = exchange.memory, len(exchange.outcomes) == 1
    memory.attention = memory.attention.after(
        by.operation, verdict, exchange.developer.number, is_first
    )
