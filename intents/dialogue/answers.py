"""What a message means to the question or confirmation that was pending."""

from django.utils import timezone

from accounts.errors import Invalid, Limited, NotFound
from audit.folding import fold
from conversations.models import Status
from intents.dialogue import learning, questions
from intents.dialogue.exchange import Exchange
from intents.dialogue.memory import Awaited, OrderQueue, Pending
from intents.dialogue.orders import carry_out
from intents.directives.reader import read
from intents.directives.recognition import RUN
from understanding.decisions import affirms, is_yes, read_choice, read_consent
from understanding.marks import FREE_TEXT
from understanding.types import Talk, Understanding

LONGEST_BARE_VALUE = 40  # characters


def take_up(exchange: Exchange, pending: Pending, heard: Understanding) -> bool:
    """Carries on with what was pending, if the message answers or amends it."""
    consent = read_consent(exchange.text, exchange.directory)
    if consent and pending.awaited == Awaited.CONFIRMATION:
        if is_meant := consent.module in (None, pending.module):
            carry_out(exchange, pending.queue, pending.token)  # the gate checks time and place
        return is_meant
    is_agreed = (consent and not consent.module) or (
        heard.talk == Talk.ASSENT and affirms(exchange.text)
    )
    is_accepted = bool(is_agreed) and pending.awaited == Awaited.YES
    if not (queue := pending.queue if is_accepted else _answered(exchange, pending, heard)):
        return False
    if why := _outdated(exchange, pending):
        undone = exchange.describe(*queue.orders)
        exchange.say(f"{why}，所以{undone}没有做。还需要的话请再说一遍。", Status.FAILED)
    elif is_accepted:
        verdict = carry_out(exchange, queue)
        if verdict and (verdict.status == Status.ASK or not verdict.refusal):
            learning.note_pick(exchange, queue)
    elif _is_doubtful(pending, heard):
        questions.ask_whether(exchange, queue)
    else:
        _try_answer(exchange, pending, queue)
    return True


def _outdated(exchange: Exchange, pending: Pending) -> str | None:
    if pending.environment != exchange.developer.environment:
        return "我问你之后，环境切换过了"
    return "我问你已经是好一阵子之前的事了" if pending.until < timezone.now() else None


def _answered(exchange: Exchange, pending: Pending, heard: Understanding) -> OrderQueue | None:
    """The queue as this message completes it, or None if the speaker has moved on."""
    text, queue, options = exchange.text, pending.queue, pending.options
    first, *later = queue.orders
    if pending.guess and is_yes(text):
        return queue.with_answer(pending.argument, pending.guess)
    # What was offered is the answer, even if it reads as an order.
    if named := [option for option in options if fold(str(option)) == fold(text)]:
        return queue.with_answer(pending.argument, text if len(named) > 1 else named[0])
    if (place := read_choice(text, len(options))) is not None:
        return queue.with_answer(pending.argument, options[place])
    if first.operation == RUN and pending.argument:
        if pending.argument == "content" and read(text).steps:
            return queue.with_answer("content", text)
        if [order.operation for order in heard.orders] == [RUN]:
            return queue.with_arguments(**heard.orders[0].arguments)
    if heard.continues:
        return queue.with_orders(*heard.orders, *heard.suggestions, *later)
    if heard.orders or pending.argument in ("", "change"):
        return None
    # What the reader makes nothing of may be the bare value. The gate will tell.
    if pending.argument in FREE_TEXT:
        is_value = heard.talk in (Talk.OTHER, Talk.COMPLAINT, Talk.CANNOT)
    else:
        is_value = heard.talk == Talk.OTHER and len(text) <= LONGEST_BARE_VALUE
    return queue.with_answer(pending.argument, text) if is_value else None


def _is_doubtful(pending: Pending, heard: Understanding) -> bool:
    """The gate takes any words for a title, so those have to be sure."""
    if heard.continues:  # adding to a draft accepts it; adding to any other guess does not
        is_draft = pending.queue.orders[0].operation in ("create_ticket", "report_problem")
        return not heard.orders or (pending.is_guess and not is_draft)
    is_text = pending.argument in (*FREE_TEXT, "status", "add_labels")
    is_directive = pending.queue.orders[0].operation == RUN
    return is_text and not (heard.talk == Talk.COMPLAINT or pending.options or is_directive)


def _try_answer(exchange: Exchange, pending: Pending, queue: OrderQueue) -> None:
    """An answer that will not do is asked for again, and what was said before it is kept."""
    already = len(exchange.outcomes)
    verdict = carry_out(exchange, queue)
    if verdict is None or len(exchange.outcomes) > already + 1 or not pending.argument:
        return
    if not isinstance(verdict.refusal, Invalid | NotFound | Limited):
        return
    reply = exchange.replies[-1]
    reply.status = Status.ASK
    if not exchange.memory.pending:
        reply.text = f"{verdict.refusal}前面说的我还记着，再告诉我一次就好；不办了就说「取消」。"
        questions.await_answer(exchange, pending.queue, pending.argument)


def ask_again(exchange: Exchange, pending: Pending, is_pause: bool) -> None:
    queue, order = pending.queue, pending.queue.orders[0]
    if pending.awaited != Awaited.ANSWER:
        questions.ask_whether(exchange, queue, "不急。" if is_pause else "我还不确定，所以没动。")
        return
    waiting = exchange.describe(order)
    opening = f"不急，{waiting}我先记着" if is_pause else f"{waiting}还差一点"
    still = f"{opening}，请回答我上面的问题；不办了就说「取消」。"
    exchange.say(still, Status.ASK, operation=order.operation, arguments=order.arguments)
    questions.await_answer(exchange, queue, pending.argument, pending.guess, (), pending.options)
    assert exchange.memory.pending
    exchange.memory.pending.repeated = not is_pause
