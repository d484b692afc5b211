"""An OpenAI-compatible chat endpoint that follows a script, and is as strict as the real ones."""

import json
import threading
from collections import deque
from dataclasses import dataclass, field

from tests.standins.server import Refuse, Response, StandIn, route

KEY = "sk-the-stand-in-knows-this-key"
MODEL = "stand-in"


@dataclass
class Reply:
    """`text` goes out piece by piece; at an `Event` among the pieces the stream idles until set."""

    text: str | list = ""
    calls: list = field(default_factory=list)
    finish: str | None = "stop"  # some servers say so even beside calls; None breaks off
    reasoning: str | None = None
    streamed: bool = True
    like: str = "openai"  # "gemini" and "ollama" send each call whole, in their own ways


def call(name, raw=None, /, **arguments):
    """`raw` stands in place of the arguments' JSON text."""
    written = json.dumps(arguments, ensure_ascii=False) if raw is None else raw
    return {"name": name, "arguments": written}


def calling(name, raw=None, /, **arguments):
    return Reply(calls=[call(name, raw, **arguments)], finish="tool_calls")


def refusal(status, message):
    return Refuse(status, {"error": {"message": message, "type": "invalid_request_error"}})


class Model(StandIn):
    def __init__(self):
        super().__init__()
        self.script = deque()
        self.thinks = False  # then, as DeepSeek, it wants every turn of its own with its reasoning
        self.signatures = {}
        self.stopped = threading.Event()

    def will(self, *replies):
        """Each is a `Reply`, or text to say. Past its script it answers 500."""
        self.script.extend(Reply(each) if isinstance(each, str) else each for each in replies)

    def stop(self):
        self.stopped.set()
        super().stop()

    def check(self, request):
        if (key := request.headers.get("Authorization")) != f"Bearer {KEY}":
            raise refusal(401, f"Incorrect API key provided: {key}")

    @route("POST", "/v1/chat/completions")
    def complete(self, request):
        self._check_body(request.json)
        if not self.script:
            raise refusal(500, "The script has run out")
        reply = self.script.popleft()
        self.thinks |= reply.reasoning is not None
        calls = [
            {"id": f"call_{len(self.requests)}_{index}", "type": "function", "function": function}
            for index, function in enumerate(reply.calls)
        ]
        if reply.like == "gemini" and calls:  # it signs the first call alone
            signed = {"google": {"thought_signature": f"signature-{len(self.requests)}"}}
            calls[0]["extra_content"] = self.signatures[calls[0]["id"]] = signed
        if reply.streamed:
            return Response(200, self._events(reply, calls), {"Content-Type": "text/event-stream"})
        message = {"role": "assistant", "content": reply.text or None, "tool_calls": calls}
        return {"choices": [{"index": 0, "message": message, "finish_reason": reply.finish}]}

    def _check_body(self, body):
        if body["model"] != MODEL:
            raise refusal(404, "The model does not exist")
        if fussy := {"temperature", "tool_choice", "parallel_tool_calls"} & set(body):
            raise refusal(400, f"Not supported: {fussy}")
        unanswered = set()
        for message in body["messages"]:
            if message["role"] == "tool" and message["tool_call_id"] in unanswered:
                unanswered.remove(message["tool_call_id"])
            elif message["role"] == "tool" or unanswered:
                raise refusal(400, "Each tool call must be followed by its own answer")
            elif message.get("tool_calls"):
                unanswered = {each["id"] for each in message["tool_calls"]}
                for each in message["tool_calls"]:
                    if each.get("extra_content") != self.signatures.get(each["id"]):
                        raise refusal(400, "Function call is missing a thought_signature")
            if (
                self.thinks
                and message["role"] == "assistant"
                and "reasoning_content" not in message
            ):
                raise refusal(400, "reasoning_content must be passed back")
        if unanswered:
            raise refusal(400, "Each tool call must be followed by its own answer")

    def _events(self, reply, calls):
        yield _event({"role": "assistant", "content": None, "reasoning_content": reply.reasoning})
        for piece in reply.text:
            if isinstance(piece, str):
                yield _event({"content": piece})
                continue
            while not (piece.wait(0.02) or self.stopped.is_set()):
                yield b"\n"  # as DeepSeek does under load
        if reply.like == "openai":
            yield from self._fragments(calls)
        else:
            index = {"index": 0} if reply.like == "ollama" else {}
            yield from (_event({"tool_calls": [each | index]}) for each in calls)
        if reply.finish:
            yield _event({}, reply.finish)
            yield b'data: {"choices": [], "usage": {"total_tokens": 1}}\n\ndata: [DONE]\n\n'

    def _fragments(self, calls):
        for index, each in enumerate(calls):
            named = {"name": each["function"]["name"]}
            yield _event({"tool_calls": [each | {"index": index, "function": named}]})
        for half in (0, 1):  # the calls' fragments interleave
            for index, each in enumerate(calls):
                whole = each["function"]["arguments"]
                part = (whole[:5], whole[5:]) if isinstance(whole, str) else (None, whole)
                fragment = {"index": index, "function": {"arguments": part[half]}}
                yield _event({"tool_calls": [fragment]})


def _event(delta, finish=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return (
        f"data: {json.dumps({'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n".encode()
    )
