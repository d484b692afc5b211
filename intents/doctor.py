"""The check of the optional model: a small talk with a history, a tool call and its result."""

import time
from collections.abc import Iterator

from django.conf import settings

from accounts.errors import Unavailable
from integrations import llm
from integrations.checkup import Finding, check, fault, fine, off
from intents.llm.prompt import question, tools
from intents.registry import OPERATIONS


@check("大模型")
def model() -> Iterator[Finding]:
    if not llm.is_set_up():
        yield off("没有设置。铸渊只用内置的理解，拿不准时会先问一句。")
        return
    probe = OPERATIONS["query_agents"]
    offered, deadline = tools([probe]), time.monotonic() + settings.LLM_TIMEOUT
    asked = question(
        ["对方：你好", "你：你好呀。"], f"请调用 {probe.name} 工具，查一下有哪些 Agent。"
    )
    reply = llm.complete([asked], offered, deadline)
    if not any(call.name == probe.name for call in reply.calls):
        yield fault(
            f"{settings.LLM_MODEL} 有回答，但没有调用工具，所以只能聊天。"
            "请换一个支持工具调用的模型；llama.cpp 要加 --jinja。"
        )
        return
    results = [call.answered("现在没有 Agent。") for call in reply.calls]
    try:
        llm.complete([asked, reply.as_message(), *results], offered, deadline)
    except Unavailable as trouble:
        yield fault(f"{settings.LLM_MODEL} 会调用工具，但拿到结果以后没能接着回答。{trouble}")
    else:
        yield fine(f"连上了 {settings.LLM_MODEL}，它会调用工具，也能接着回答。")
