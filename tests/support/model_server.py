"""A scripted model on loopback. It speaks both wire protocols, and refuses what real servers refuse."""

import asyncio
import json
import re
import sys
import threading
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import count

from aiohttp import web

from tests.support.loopback import LoopbackServer


@dataclass
class Say:
    """One scripted answer. `stop` is done, cut, refused, early (a clean close), broken or error."""

    text: str | dict = ""
    calls: list[tuple[str, dict]] = field(default_factory=list)
    stop: str = "done"
    delay: float = 0
    pace: float = 0
    status: int = 200
    headers: dict = field(default_factory=dict)
    thinking: bool = False
    reason: str = "scripted failure"
    tokens: int = 5
    """The output that it reports."""
    until: threading.Event | None = None
    """The answer does not end before this is set."""

    @property
    def pieces(self):
        text = self.text if isinstance(self.text, str) else json.dumps(self.text)
        size = 8 if self.pace else max(len(text) // 2, 1)
        return [text[start : start + size] for start in range(0, len(text), size)]


def text_of(content):
    if isinstance(content, str):
        return content
    return "\n\n".join(text_of(block.get("text") or block.get("content") or "") for block in content or ())


class Call:
    def __init__(self, api, raw, headers):
        self.api, self.raw, self.headers, self.body = api, raw.decode(), headers, json.loads(raw)
        self.messages = [message for message in self.body["messages"] if message["role"] != "system"]
        self.system = text_of(self.body.get("system") or self.body["messages"][0]["content"])
        self.last = text_of(self.messages[-1]["content"])
        self.after_tool = self.messages[-1]["role"] == "tool" or '"tool_result"' in json.dumps(self.messages[-1])


class ModelServer(LoopbackServer):
    def __init__(self, strict=True):
        self.strict = strict
        self.calls = []
        self.script = lambda call: "Hello."
        self._ids = count()

    def answers(self, *answers):
        """Give these in order, and the last one ever after."""
        left = list(answers)
        self.calls = []
        self.script = lambda call: left.pop(0) if len(left) > 1 else left[0]

    @property
    def as_openai(self):
        return {"INTENTD_MODEL_URL": f"{self.url}/v1", "INTENTD_MODEL": "scripted"}

    @property
    def as_anthropic(self):
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": "test-key"}

    def routes(self, app):
        app.router.add_post("/v1/messages", self._serve)
        app.router.add_post("/v1/chat/completions", self._serve)

    async def _serve(self, request):
        call = Call("anthropic" if request.path == "/v1/messages" else "openai", await request.read(), request.headers)
        if self.strict:
            self.calls.append(call)
            if fault := next(_anthropic_faults(call) if call.api == "anthropic" else _openai_faults(call), None):
                return _error(400, fault)
        say = self.script(call)
        say = say if isinstance(say, Say) else Say(say)
        if say.delay:
            await asyncio.sleep(say.delay)
        if say.status != 200:
            return _error(say.status, say.reason, say.headers)
        events = list((self._anthropic if call.api == "anthropic" else self._openai)(call, say))
        if not (say.pace or say.until or say.stop == "broken"):
            return web.Response(text="".join(events), content_type="text/event-stream")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for index, event in enumerate(events, 1):
            while say.until and index == len(events) and not say.until.is_set():  # noqa: ASYNC110
                await asyncio.sleep(0.02)
            await response.write(event.encode())
            await asyncio.sleep(say.pace)
        if say.stop == "broken":
            request.transport.abort()
        return response

    def _anthropic(self, call, say):
        def event(kind, **fields):
            return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

        usage = {"input_tokens": len(call.raw) // 4, "output_tokens": 1, "cache_read_input_tokens": 7}
        message = {"id": "msg", "type": "message", "role": "assistant", "model": call.body["model"], "content": []}
        yield event("message_start", message={**message, "stop_reason": None, "usage": usage})
        blocks = []
        if say.thinking:
            signed = {"type": "signature_delta", "signature": _signature(call.body, len(call.messages))}
            blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, [signed]))
        if say.pieces:
            blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": t} for t in say.pieces]))
        for name, arguments in say.calls:
            block = {"type": "tool_use", "id": f"call_{next(self._ids)}", "name": name, "input": {}}
            blocks.append((block, [{"type": "input_json_delta", "partial_json": json.dumps(arguments)}]))
        for index, (block, deltas) in enumerate(blocks):
            yield event("content_block_start", index=index, content_block=block)
            yield from (event("content_block_delta", index=index, delta=delta) for delta in deltas)
            yield event("content_block_stop", index=index)
        if say.stop == "error":
            yield event("error", error={"type": "overloaded_error", "message": "Overloaded"})
        elif say.stop not in ("early", "broken"):
            reason = {"cut": "max_tokens", "refused": "refusal"}.get(say.stop, "tool_use" if say.calls else "end_turn")
            yield event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": say.tokens})
            yield event("message_stop")

    def _openai(self, call, say):
        def chunk(delta=None, finish=None, **fields):
            choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
            head = {"id": "chat", "object": "chat.completion.chunk", "created": 0, "model": call.body["model"]}
            return f"data: {json.dumps({**head, 'choices': choices, **fields})}\n\n"

        if say.thinking:
            yield from (chunk({"reasoning_content": piece}) for piece in ("Let me ", "see."))
        yield from (chunk({"content": piece}) for piece in say.pieces)
        for index, (name, arguments) in enumerate(say.calls):
            text = json.dumps(arguments)
            first = {"index": index, "id": f"call_{next(self._ids)}", "function": {"name": name, "arguments": text[:3]}}
            yield chunk({"tool_calls": [first]})
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": text[3:]}}]})
        if say.stop == "error":
            yield f"data: {json.dumps({'error': {'message': 'Overloaded'}})}\n\n"
        elif say.stop not in ("early", "broken"):
            reason = {"cut": "length", "refused": "content_filter"}.get(say.stop, "tool_calls" if say.calls else "stop")
            yield chunk({}, reason)
            yield chunk(usage={"prompt_tokens": len(call.raw) // 4, "completion_tokens": say.tokens, "total_tokens": 0})
            yield "data: [DONE]\n\n"


def _error(status, message, headers=None):
    return web.json_response(
        {"type": "error", "error": {"type": "error", "message": message}}, status=status, headers=headers
    )


def _signature(body, upto):
    return sha256(json.dumps([body["system"], body.get("tools"), body["messages"][:upto]]).encode()).hexdigest()


def _anthropic_faults(call):
    body, messages = call.body, call.messages
    yield from (f"{name} is not supported" for name in ("temperature", "top_p", "tool_choice") if name in body)
    if messages[0]["role"] != "user" or messages[-1]["role"] != "user":
        yield "the first and last messages must be the user's"
    if body["model"].startswith("claude-haiku-4") and "effort" in body.get("output_config", {}):
        yield "this model has no effort parameter"
    ids = [block["id"] for message in messages for block in message["content"] if block["type"] == "tool_use"]
    if len(set(ids)) < len(ids) or not all(re.fullmatch(r"[A-Za-z0-9_-]+", each) for each in ids):
        yield "tool_use ids must be unique, and plain"
    if any(message["content"][-1]["type"].endswith("thinking") for message in messages):
        yield "a message cannot end with thinking"
    if call.raw.count('"cache_control"') > 4:
        yield "at most 4 blocks may have cache_control"
    if any(not tool["name"].replace("_", "").replace("-", "").isalnum() for tool in body.get("tools", ())):
        yield "bad tool name"
    schema = json.dumps(body.get("output_config", {}).get("format", {}))
    if schema.count('"type": "object"') != schema.count('"additionalProperties": false') or '"maxLength"' in schema:
        yield "the schema must be closed, and have no bounds"
    for index, message in enumerate(messages):
        following = messages[index + 1]["content"] if index + 1 < len(messages) else []
        used = [block["id"] for block in message["content"] if block["type"] == "tool_use"]
        if used != [block["tool_use_id"] for block in following if block["type"] == "tool_result"]:
            yield "every tool_use needs its tool_result in the next message"
        for block in message["content"]:
            if block["type"] == "text" and not block["text"].strip():
                yield "text blocks must not be empty"
            if block["type"] == "thinking" and block["signature"] != _signature(body, index):
                yield "a thinking block does not match what came before it"


def _openai_faults(call):
    made = [each["id"] for message in call.messages for each in message.get("tool_calls", ())]
    if made != [message["tool_call_id"] for message in call.messages if message["role"] == "tool"]:
        yield "every tool call needs its result"
    for message in (each for each in call.messages if each["role"] == "assistant"):
        if not message["content"] and "tool_calls" not in message:
            yield "an assistant's message must not be empty"
        try:
            [dict(json.loads(each["function"]["arguments"])) for each in message.get("tool_calls", ())]
        except (TypeError, ValueError):
            yield "a tool call's arguments must be a JSON object"


if __name__ == "__main__":  # for the benchmarks: says hello after the given delay, until its input closes
    with ModelServer(strict=False) as server:
        server.answers(Say("Hello.", delay=float(sys.argv[1])))
        print(server.url, flush=True)
        sys.stdin.read()
