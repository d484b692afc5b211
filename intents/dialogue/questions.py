"""Every way in which 铸渊 asks. Each notes what it then waits for."""

from collections.abc import Iterable
from dataclasses import astuple, replace
from typing import Any

from accounts.names import Misnamed, quoted
from conversations.models import Status
from intents.arguments import Missing
from intents.dialogue.exchange import Exchange
from intents.dialogue.memory import Awaited, OrderQueue
from intents.registry import OPERATIONS, Preview
from understanding.types import Unclear

MOST_MODULES_OFFERED = 6


def ask_to_confirm(exchange: Exchange, queue: OrderQueue, preview: Preview, token: str) -> None:
    reply = exchange.replies[-1]
    reply.text += "没问题的话，请说「确认执行」。"
    reply.card = exchange.wait_for(Awaited.CONFIRMATION, queue, token=token, module=preview.module)
    reply.card |= {"label": OPERATIONS[reply.operation].label, "facts": list(preview.facts.items())}


def ask_for_missing(exchange: Exchange, queue: OrderQueue, missing: Missing) -> None:
    """The last reply is the operation's question. Adds what the conversation suggests."""
    attention, reply = exchange.memory.attention, exchange.replies[-1]
    argument, offered = missing.argument, list(missing.choices)
    guess: str | int | None = None
    if argument == "ticket" and (guess := attention.ticket):
        offered = [f"#{guess}"]
    elif argument == "module":
        guess = attention.latest.module
        own = exchange.developer.modules.all()[:MOST_MODULES_OFFERED]
        offered = list(dict.fromkeys(filter(None, [guess, *(module.name for module in own)])))
    if guess:
        reply.text += f"是刚才说的 {offered[0]} 的话，说「是」就好。"
    await_answer(exchange, queue, argument, guess, offered, missing.choices)


def ask_about_name(exchange: Exchange, queue: OrderQueue, mistake: Misnamed) -> None:
    """The last reply has asked 你是说 … 吗, so a 是 has to work."""
    first, *later = queue.orders
    for argument, value in first.arguments.items():
        if mistake.typed in map(str, value if isinstance(value, list) else [value]):
            doubted = replace(first, unclear=Unclear(argument, mistake.typed))
            queue = queue.with_orders(doubted, *later)
            await_answer(exchange, queue, argument, mistake.nearest, [mistake.nearest])
            return


def ask_about(exchange: Exchange, queue: OrderQueue, unclear: Unclear) -> None:
    """For words that fit several things, or none."""
    order, (argument, words, candidates) = queue.orders[0], astuple(unclear)
    field = OPERATIONS[order.operation].arguments.model_fields.get(argument)
    what = "工单" if argument in ("ticket", "duplicate_of") or not field else field.title
    if candidates:
        listed = "".join(f"\n{n}. {name}" for n, (_, name) in enumerate(candidates, 1))
        question = f"{quoted(words) if words else '你'}说的{what}是哪一个？{listed}"
    elif words:
        question = f"我没认出{quoted(words)}指的是哪个{what}，所以还没动。换个说法再告诉我一次？"
    else:
        question = "是哪个工单？" if what == "工单" else f"好，请告诉我{what}。"
    exchange.say(question, Status.ASK, operation=order.operation, arguments=order.arguments)
    exchange.outcomes.append((exchange.replies[-1], None))
    values = tuple(value for value, _ in candidates)
    guess = values[0] if len(values) == 1 else None
    card = exchange.wait_for(Awaited.ANSWER, queue, argument=argument, guess=guess, options=values)
    if options := [_button(name, f"第{n}个") for n, (_, name) in enumerate(candidates, 1)]:
        exchange.replies[-1].card = card | {"options": [*options, _button("都不是", "都不是")]}


def await_answer(
    exchange: Exchange,
    queue: OrderQueue,
    argument: str,
    guess: str | int | None = None,
    offered: Iterable[str] = (),
    options: tuple[str | int, ...] = (),
) -> None:
    card = exchange.wait_for(Awaited.ANSWER, queue, argument=argument, guess=guess, options=options)
    if buttons := [_button(name, name) for name in offered]:
        exchange.replies[-1].card = card | {"options": [*buttons, _button("取消", "取消")]}


def ask_whether(exchange: Exchange, queue: OrderQueue, opening: str = "") -> None:
    """For a guess, which is done only after a yes."""
    wanted = exchange.describe(*queue.orders, in_full=True)
    if queue.writes:
        opening = opening or "我拿不准你是不是要我动手，所以还没动。"
        question = f"{opening}要我{wanted}吗？要的话说「是」。"
    else:
        question = f"{opening or '我没太听明白。'}你是想{wanted}吗？"
    options = [_button("是", "是"), _button("不是", "不是")]
    card = exchange.wait_for(Awaited.YES, queue) | {"options": options}
    exchange.say(question, Status.ASK, card=card)


def _button(label: str, says: str) -> dict[str, Any]:
    return {"label": label, "says": says}
