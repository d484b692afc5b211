"""What 铸渊 does with one message, given what it was waiting for."""

from accounts.models import Level
from accounts.names import quoted
from conversations.messages import revise_cards
from conversations.models import Status
from integrations import llm
from intents import confirmations
from intents.dialogue import answers, learning, questions
from intents.dialogue.exchange import Exchange
from intents.dialogue.memory import Awaited, ModelQuestion, Pending
from intents.dialogue.orders import carry_out
from intents.phrases import explains, phrase_for, small_talk
from intents.registry import OPERATIONS
from understanding.decisions import read_consent
from understanding.types import Reading, Talk, Understanding

LONGEST_REMARK = 500  # characters that 这句话 can stand for
FOR_THE_MODEL = (Talk.OTHER, Talk.NOT_NOW, Talk.CANNOT)


def respond(exchange: Exchange, heard: Understanding, button: str = "") -> None:
    """`button` is the subject of the card whose button sent the text, if one did."""
    pending, exchange.memory.pending = exchange.memory.pending, None
    attention = exchange.memory.attention.caught_up(exchange.conversation)
    guessed = tuple(number for guess in heard.suggestions for number in guess.tickets)
    attention = attention.turned_to(heard.tickets or guessed, heard.person)
    remark = "" if heard.orders or len(exchange.text) > LONGEST_REMARK else exchange.text
    exchange.memory.attention = attention.model_copy(update={"remark": remark})
    taken_up = False
    if button and button != (pending and pending.subject):
        _mention_lapse(exchange, pending)
        exchange.say("这张卡片已经失效了，我什么都没做。需要的话请再说一遍。", Status.FAILED)
    elif pending is None:
        _start_afresh(exchange, heard)
    elif not (taken_up := answers.take_up(exchange, pending, heard)):
        _let_go(exchange, pending, heard)
    elif heard.undone:
        exchange.replies[-1].text += _not_done(heard.undone)
    _close(pending, taken_up)


def obey(exchange: Exchange, order: Reading) -> None:
    """A ready-made order, which answers no question and confirms nothing."""
    pending, exchange.memory.pending = exchange.memory.pending, None
    _mention_lapse(exchange, pending)
    carry_out(exchange, exchange.queue([order]))
    _close(pending, taken_up=False)


def _close(pending: Pending | None, taken_up: bool) -> None:
    if pending:
        revise_cards(pending.subject, state="answered" if taken_up else "dropped")
    if pending and pending.token:
        confirmations.drop(pending.token)


def _mention_lapse(exchange: Exchange, pending: Pending | None) -> None:
    if pending and (lapse := _lapse(exchange, pending)):
        exchange.mention(lapse)


def _start_afresh(exchange: Exchange, heard: Understanding) -> None:
    if read_consent(exchange.text, exchange.directory):
        exchange.say("现在没有等你确认的操作，我什么都没做。")
    else:
        _act(exchange, heard)


def _act(exchange: Exchange, heard: Understanding) -> None:
    if heard.orders:
        carry_out(exchange, exchange.queue(heard.orders))
        _account_for(exchange, heard.undone)
        return
    if learned := learning.recall(exchange, heard):
        carry_out(exchange, exchange.queue([learned]))
        return
    question = ModelQuestion(
        text=exchange.text,
        door=exchange.door,
        talk=heard.talk,
        guesses=_offerable(exchange, heard),
        undone=heard.undone,
    )
    has_phrase = not question.guesses and phrase_for(exchange.text)
    exchange.not_understood = heard.talk in (Talk.OTHER, Talk.CANNOT) and not has_phrase
    if llm.is_set_up() and heard.talk in FOR_THE_MODEL:
        exchange.memory.for_model = question
    else:
        answer_unaided(exchange, question)


def _account_for(exchange: Exchange, undone: tuple[str, ...]) -> None:
    """Names what the orders left over, and lets a model try it."""
    if undone:
        exchange.replies[-1].text += _not_done(undone)
    if undone and llm.is_set_up() and not exchange.memory.pending:
        left = "，".join(undone)
        exchange.memory.for_model = ModelQuestion(text=left, door=exchange.door, talk=Talk.CANNOT)


def _not_done(undone: tuple[str, ...]) -> str:
    return f"{'、'.join(quoted(each.strip(' ，。；,;')) for each in undone)}这部分我没有办。"


def _offerable(exchange: Exchange, heard: Understanding) -> tuple[Reading, ...]:
    guesses, speaker = heard.suggestions, exchange.developer
    if heard.talk == Talk.OTHER and explains(exchange.text):
        return ()
    if heard.talk == Talk.COMPLAINT and speaker.level < Level.EXECUTOR:  # or nobody would see it
        drafted = guesses[0].arguments if guesses[0].operation == "create_ticket" else {}
        guesses = (Reading("report_problem", {"title": exchange.text} | drafted),)
    allowed = all(OPERATIONS[guess.operation].is_open_to(speaker) for guess in guesses)
    return guesses if allowed else ()


def answer_unaided(exchange: Exchange, question: ModelQuestion) -> None:
    if not question.guesses:
        exchange.say(small_talk(question.text, question.talk, exchange.developer))
        return
    opening = "听起来是出问题了，我还没有记下。" if question.talk == Talk.COMPLAINT else ""
    if question.undone:
        opening = f"{'、'.join(map(quoted, question.undone))}我办不到，所以还没动。不算它的话，"
    questions.ask_whether(exchange, exchange.queue(question.guesses), opening)


def _let_go(exchange: Exchange, pending: Pending, heard: Understanding) -> None:
    """The message is no answer. Whatever that leaves undone is named."""
    if heard.talk == Talk.REFUSAL:
        undone = exchange.describe(*pending.queue.orders)
        wrong_guess = "好，是我猜错了，什么都没动。换个说法再告诉我一次？"
        exchange.say(wrong_guess if pending.is_guess else f"好的，已取消：{undone}。")
        return
    unplaced = not (heard.orders or heard.suggestions)
    if pending.awaited == Awaited.CONFIRMATION:
        if unplaced and heard.talk != Talk.APPROVE:
            exchange.say(_lapse(exchange, pending))
            return
    elif unplaced and _is_still_at_it(pending, heard.talk):
        answers.ask_again(exchange, pending, is_pause=heard.talk == Talk.PAUSE)
        return
    _mention_lapse(exchange, pending)
    _act(exchange, heard)


def _is_still_at_it(pending: Pending, talk: Talk) -> bool:
    """A pause is waited out. After a bare 好 or a remark, a question gets one more try."""
    unread = pending.awaited == Awaited.ANSWER and talk in (Talk.OTHER, Talk.NOT_NOW)
    return talk == Talk.PAUSE or ((talk == Talk.ASSENT or unread) and not pending.repeated)


def _lapse(exchange: Exchange, pending: Pending) -> str:
    """Empty for a guess at a read, which nobody will miss."""
    orders = pending.queue.writes if pending.is_guess else pending.queue.orders
    undone = exchange.describe(*orders)
    if pending.awaited != Awaited.CONFIRMATION:
        return undone and f"刚才的{undone}我先放下了，没有做。"
    named = f"或「确认部署 {pending.module}」" if pending.module else ""
    return f"要紧接着说「确认执行」{named}才算数，所以刚才的{undone}没有执行。需要的话请再说一遍。"
