"""An OpenAI-compatible chat endpoint: one streamed completion, within a deadline."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db.models import F
from django.utils import timezone
from pydantic import AliasChoices, BaseModel, Field, model_validator

from accounts.errors import Unavailable
from audit.masking import mask
from integrations import outbox
from integrations.outbox.services import note

MODEL = outbox.Service("llm", "大模型")  # it has a state like the others, but no jobs
LONGEST_REPLY = 100_000  # characters of text, reasoning and arguments together
MOST_CALLS = 5
# Where DeepSeek, OpenRouter and Gemini keep a message's thinking, which they want back.
THINKING = ("reasoning_content", "reasoning_details", "extra_content")

_ADVICE = {
    400: "常见的原因：账户欠费，GUANGHU_LLM_MODEL 不支持工具调用，或 GUANGHU_LLM_EXTRA_BODY 有误。",
    401: "请检查 GUANGHU_LLM_API_KEY。",
    402: "请检查账户余额。",
    403: "请检查 GUANGHU_LLM_API_KEY 是否可以用这个模型。",
    404: "请检查 GUANGHU_LLM_BASE_URL（通常以 /v1 结尾）和 GUANGHU_LLM_MODEL。",
    429: "请求太多或额度用完了。",
}

Json = dict[str, Any]
Listener = Callable[[str], Awaitable[None]]


@dataclass
class ToolCall:
    id: str
    name: str = ""
    arguments: str = ""  # as written, which need not be JSON
    extras: Json = field(default_factory=dict)  # the provider's own, such as Gemini's signature

    def as_sent(self) -> Json:
        function = {"name": self.name, "arguments": self.arguments}
        return self.extras | {"id": self.id, "type": "function", "function": function}

    def answered(self, result: str) -> Json:
        return {"role": "tool", "tool_call_id": self.id, "content": result}


@dataclass
class Completion:
    text: str = ""
    thinking: Json = field(default_factory=dict)
    calls: list[ToolCall] = field(default_factory=list)

    def as_message(self) -> Json:
        """For the next request."""
        calls = [call.as_sent() for call in self.calls]
        return {"role": "assistant", "content": self.text, "tool_calls": calls, **self.thinking}


def is_set_up() -> bool:
    return bool(settings.LLM_BASE_URL)


def note_outcome(trouble: Unavailable | None = None) -> None:
    if trouble:
        note(MODEL.name, failures_in_a_row=F("failures_in_a_row") + 1, trouble=str(trouble))
    else:
        note(MODEL.name, succeeded_at=timezone.now(), failures_in_a_row=0, trouble="")


def complete(
    messages: Sequence[Json], tools: Sequence[Json], deadline: float, listen: Listener | None = None
) -> Completion:
    """Blocks until `deadline` (on the monotonic clock) at most. Any fault is `Unavailable`.

    `listen` hears the whole text so far, each time it grows.
    """
    import openai  # slow to import

    try:
        # A busy provider keeps the line open with blank lines, which no read timeout notices.
        return asyncio.run(
            asyncio.wait_for(_complete(messages, tools, listen), deadline - time.monotonic())
        )
    except TimeoutError:
        raise Unavailable(f"大模型在 {settings.LLM_TIMEOUT:g} 秒内没有答完。") from None
    except openai.APIStatusError as error:
        advice = _ADVICE.get(error.status_code, "请稍后再试。")
        said = _own_words(error.body)
        raise Unavailable(f"大模型服务回答了 {error.status_code}{said}。{advice}") from None
    except openai.APIConnectionError:
        raise Unavailable("连不上大模型服务，请检查 GUANGHU_LLM_BASE_URL 和网络。") from None
    except openai.APIError as error:
        raise _reported(error.body) from None
    except (ValueError, RecursionError):
        raise Unavailable("大模型服务的回答读不懂，请确认它兼容 OpenAI 的接口。") from None


def _reported(error: object) -> Unavailable:
    """For an error that comes inside an answer whose status was 200."""
    return Unavailable(f"大模型服务报告了错误{_own_words(error)}。")


def _own_words(error: object) -> str:
    """The provider's code and message in brackets, without the key, which it may quote."""
    match error:
        case [{"error": inner}, *_]:  # Gemini's is in a list
            return _own_words(inner)
        case dict():
            parts = [error.get("code") or error.get("type"), error.get("message")]
        case _:
            parts = [error]
    said = " ".join("：".join(str(part) for part in parts if part).split())
    if settings.LLM_API_KEY:
        said = said.replace(settings.LLM_API_KEY, "••••••")
    printable = "".join(filter(str.isprintable, said[:1000]))
    return f"（{mask(printable)[:200]}）" if printable else ""


class _Shape(BaseModel, extra="allow", defer_build=True):
    """The client checks nothing that it receives, so the parts that we use are checked here."""

    @model_validator(mode="before")
    @classmethod
    def _with_unknown_fields(cls, received: Any) -> Any:
        return dict(received) if isinstance(received, BaseModel) else received

    @property
    def extras(self) -> Json:
        return {name: it for name, it in (self.model_extra or {}).items() if it is not None}


class _Function(_Shape):
    name: str | None = None
    arguments: Any = None


class _CallPart(_Shape):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Delta(_Shape):
    content: str | None = None
    tool_calls: list[_CallPart] | None = None


class _Choice(_Shape):
    delta: _Delta | None = Field(None, validation_alias=AliasChoices("delta", "message"))
    finish_reason: str | None = None


class _Chunk(_Shape):
    choices: list[_Choice] | None = None
    error: Any = None


async def _complete(
    messages: Sequence[Json], tools: Sequence[Json], listen: Listener | None
) -> Completion:
    from openai import AsyncOpenAI, Omit

    key = settings.LLM_API_KEY or "none"  # or the client would take OPENAI_API_KEY
    headers: Json = {"OpenAI-Organization": Omit(), "OpenAI-Project": Omit()}
    request: Json = {"model": settings.LLM_MODEL, "messages": messages, "stream": True}
    if tools:
        request["tools"] = [{"type": "function", "function": tool} for tool in tools]
    async with AsyncOpenAI(
        base_url=settings.LLM_BASE_URL, api_key=key, max_retries=0, timeout=None
    ) as client:
        stream: Any = await client.chat.completions.create(
            **request, extra_headers=headers, extra_body=settings.LLM_EXTRA_BODY
        )
        async with stream:
            return await _assemble(_choices(stream), listen)


async def _choices(stream: Any) -> AsyncIterator[_Choice]:
    if "json" in stream.response.headers.get("content-type", ""):  # a server that cannot stream
        chunks = _Chunk.model_validate_json(await stream.response.aread())
        if chunks.error:
            raise _reported(chunks.error)
        for choice in chunks.choices or ():
            yield choice
        return
    async for chunk in stream:
        for choice in _Chunk.model_validate(chunk).choices or ():
            yield choice


async def _assemble(choices: AsyncIterator[_Choice], listen: Listener | None) -> Completion:
    reply, ending, size = Completion(), None, 0
    latest: dict[int | None, ToolCall] = {}
    async for choice in choices:
        ending = choice.finish_reason or ending
        delta = choice.delta or _Delta()
        reply.text += delta.content or ""
        for name in delta.extras.keys() & THINKING:
            reply.thinking[name] = _grown(reply.thinking.get(name), delta.extras[name])
            size += len(str(delta.extras[name]))
        for part in delta.tool_calls or ():
            _join(_call_of(part, reply.calls, latest), part)
        written = size + len(reply.text) + sum(len(call.arguments) for call in reply.calls)
        if written > LONGEST_REPLY or len(reply.calls) > MOST_CALLS:
            raise Unavailable("大模型的回答太长了。")
        if delta.content and listen:
            await listen(reply.text)
    if ending not in ("stop", "tool_calls"):
        raise Unavailable("大模型的回答没有说完就断了。")
    return reply


def _grown(so_far: Any, piece: Any) -> Any:
    """Text and lists come in pieces, and anything else whole."""
    continues = type(so_far) is type(piece) and type(piece) in (str, list)
    return so_far + piece if continues else piece


def _call_of(
    part: _CallPart, calls: list[ToolCall], latest: dict[int | None, ToolCall]
) -> ToolCall:
    """Fragments share an index. Whole calls may have none (Gemini) or all the same (Ollama)."""
    call = latest.get(part.index)
    is_named = bool(part.function and part.function.name)
    if call is None or (is_named and (part.id != call.id if part.id else part.index is None)):
        call = latest[part.index] = ToolCall(part.id or f"call_{len(calls)}")
        calls.append(call)
    return call


def _join(call: ToolCall, part: _CallPart) -> None:
    call.extras |= part.extras
    function = part.function or _Function()
    call.name = function.name or call.name
    if isinstance(function.arguments, str):
        call.arguments += function.arguments
    elif function.arguments is not None:  # some servers have parsed them already
        call.arguments = json.dumps(function.arguments, ensure_ascii=False)
