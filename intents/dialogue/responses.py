"""What 铸渊 does with one message, given what it was waiting for."""

from conversations.messages import revise_cards
from conversations.models import Status
from integrations import llm
from intents import confirmations
from intents.dialogue import answers, learning, questions
from intents.dialogue.exchange import Exchange
from intents.dialogue.focus import Attention, understand_in_context
from intents.dialogue.memory import Awaited, Pending, Puzzle
from intents.dialogue.orders import carry_out
from intents.dialogue.phrases import phrase_for, small_talk
from intents.directives.recognition import recognise
from intents.registry import OPERATIONS
from intents.understanding import is_cancellation, read_consent
from intents.understanding.types import Directory, Reading, Talk, Understanding


def read(exchange: Exchange) -> Understanding:
    """The one place where a turn's text and memory are read. No lock is held, nor may it write."""
    return hear(exchange.text, exchange.directory, exchange.memory.attention)


def respond(exchange: Exchange, heard: Understanding, button: str = "") -> None:
    """`button` is the subject of the card whose button sent the text, if one did."""
    pending, exchange.memory.pending = exchange.memory.pending, None
    taken_up = False
    if button and button != (pending and pending.subject):
        _mention_lapse(exchange, pending)
        exchange.say("这张卡片已经失效了，我什么都没做。需要的话请再说一遍。", Status.FAILED)
    elif pending is None:
        _start_afresh(exchange, heard)
    elif not (taken_up := answers.take_up(exchange, pending)):
        _let_go(exchange, pending, heard)
    _close(pending, taken_up)


def obey(exchange: Exchange, order: Reading) -> None:
    """A ready-made order, which answers no question and confirms nothing."""
    pending, exchange.memory.pending = exchange.memory.pending, None
    _mention_lapse(exchange, pending)
    carry_out(exchange, exchange.errand([order]))
    _close(pending, taken_up=False)


def _close(pending: Pending | None, taken_up: bool) -> None:
    if pending:
        revise_cards(pending.subject, state="answered" if taken_up else "dropped")
    if pending and pending.token:
        confirmations.drop(pending.token)


def _mention_lapse(exchange: Exchange, pending: Pending | None) -> None:
    if pending and (lapse := _lapse(exchange, pending)):
        exchange.mention(lapse)


def hear(text: str, directory: Directory, attention: Attention | None = None) -> Understanding:
    """How a message is read, in the chat and by the commands that show and score it."""
    text = text.strip()
    # Words that only make sense in a dialogue are kept from the engine, and so from the model.
    if read_consent(text, directory) or answers.is_stalling(text):
        return Understanding(talk=Talk.ASSENT)
    if directive := recognise(text, directory):
        return directive
    return understand_in_context(text, directory, attention or Attention())


def _start_afresh(exchange: Exchange, heard: Understanding) -> None:
    if not heard.orders and is_cancellation(exchange.text):
        exchange.say("好的。现在没有等着办的事；已经办了的不会因此撤销，想改回来请再说一句。")
    elif not heard.orders and read_consent(exchange.text, exchange.directory):
        exchange.say("现在没有等你确认的操作，我什么都没做。")
    else:
        _act(exchange, heard)


def _act(exchange: Exchange, heard: Understanding) -> None:
    if heard.orders:
        carry_out(exchange, exchange.errand(heard.orders))
        return
    if learned := learning.recall(exchange, heard):
        carry_out(exchange, exchange.errand([learned]))
        return
    guesses = tuple(
        guess
        for guess in heard.suggestions
        if guess.operation in OPERATIONS
        and OPERATIONS[guess.operation].is_open_to(exchange.developer)
    )
    puzzle = Puzzle(text=exchange.text, door=exchange.door, talk=heard.talk, guesses=guesses)
    has_phrase = not guesses and phrase_for(exchange.text)
    exchange.puzzled = heard.talk == Talk.OTHER and not has_phrase
    if llm.is_set_up() and heard.talk in (Talk.OTHER, Talk.NOT_NOW):
        exchange.memory.puzzle = puzzle
    else:
        answer_unaided(exchange, puzzle)


def answer_unaided(exchange: Exchange, puzzle: Puzzle) -> None:
    if puzzle.guesses:
        questions.offer(exchange, exchange.errand(puzzle.guesses))
    else:
        exchange.say(small_talk(puzzle.text, puzzle.talk, exchange.developer))


def _let_go(exchange: Exchange, pending: Pending, heard: Understanding) -> None:
    """The message is no answer. Whatever that leaves undone is named."""
    if answers.is_no(exchange.text):
        undone = exchange.describe(*pending.errand.orders)
        wrong_guess = "好，是我猜错了，什么都没动。换个说法再告诉我一次？"
        exchange.say(wrong_guess if pending.is_guess else f"好的，已取消：{undone}。")
        return
    unplaced = not (heard.orders or heard.suggestions)
    if pending.awaited == Awaited.CONFIRMATION:
        if unplaced and heard.talk != Talk.APPROVE:
            exchange.say(_lapse(exchange, pending))
            return
    elif unplaced and _is_still_at_it(pending, heard.talk):
        answers.ask_again(exchange, pending)
        return
    _mention_lapse(exchange, pending)
    _act(exchange, heard)


def _is_still_at_it(pending: Pending, talk: Talk) -> bool:
    """A bare 好 decides nothing. A question gets one more try before it is given up."""
    unread = pending.awaited == Awaited.ANSWER and talk == Talk.OTHER
    return (talk == Talk.ASSENT or unread) and not pending.repeated


def _lapse(exchange: Exchange, pending: Pending) -> str:
    """Empty for a guess at a read, which nobody will miss."""
    orders = pending.errand.writes if pending.is_guess else pending.errand.orders
    undone = exchange.describe(*orders)
    if pending.awaited != Awaited.CONFIRMATION:
        return undone and f"刚才的{undone}我先放下了，没有做。"
    named = f"或「确认部署 {pending.module}」" if pending.module else ""
    return f"要紧接着说「确认执行」{named}才算数，所以刚才的{undone}没有执行。需要的话请再说一遍。"
