"""Anthropic's Messages API."""

import json
from collections import defaultdict
from collections.abc import AsyncIterable, Mapping, Sequence
from hashlib import sha256
from typing import Any

from anthropic import (
    AnthropicError,
    APIConnectionError,
    APIStatusError,
    AsyncAnthropic,
    AsyncStream,
    Timeout,
    transform_schema,
)
from pydantic_core import from_json, to_json

from intents.errors import PermanentError
from runtime.models import schemas
from runtime.models.base import (
    NO_ANSWER,
    BrokenAnswerError,
    Message,
    ModelUnavailableError,
    OnText,
    Reply,
    Request,
    Stop,
    ToolCall,
    Usage,
    UserText,
)
from runtime.models.failures import http_failure
from runtime.settings import Settings

_CACHED = {"cache_control": {"type": "ephemeral"}}
_STOPS: dict[str, Stop] = {
    "end_turn": "done",
    "stop_sequence": "done",
    "tool_use": "tools",
    "refusal": "refused",
}
_WITHOUT_EFFORT = "claude-haiku-4"
_THOUGHTS = ("thinking", "redacted_thinking")
_GROWING = {"text_delta": "text", "thinking_delta": "thinking", "signature_delta": "signature"}


class Claude:
    name = "anthropic"

    def __init__(self, settings: Settings) -> None:
        assert settings.anthropic_api_key is not None
        self.models: Mapping[str, str] = {
            "fast": settings.anthropic_fast_model,
            "strong": settings.anthropic_strong_model,
        }
        self._efforts = {"fast": settings.anthropic_fast_effort, "strong": settings.anthropic_strong_effort}
        # The SDK would obey any Retry-After, however long, and so keep the fallback from being tried.
        self._client = AsyncAnthropic(
            api_key=settings.anthropic_api_key.get_secret_value(),
            base_url=settings.anthropic_base_url,
            timeout=Timeout(settings.model_timeout, connect=5),
            max_retries=0,
            open_telemetry=False,
        )

    async def complete(self, request: Request, on_text: OnText) -> Reply:
        parameters, prefix = self._parameters(request)
        failure = ModelUnavailableError
        try:
            # Plain JSON both ways: `messages.stream` copies the whole history and makes models of every event.
            async with await self._client.post(
                "/v1/messages",
                content=to_json(parameters | {"stream": True}),
                cast_to=object,
                stream=True,
                stream_cls=AsyncStream[object],
            ) as events:
                failure = BrokenAnswerError
                return await _collect(events, on_text, prefix)
        except APIStatusError as error:
            raise http_failure(error) from error
        except APIConnectionError as error:
            raise failure(error.message) from error
        except AnthropicError as error:
            raise PermanentError(str(error)) from error
        except (LookupError, TypeError, ValueError) as error:
            raise failure(f"its answer cannot be read: {error!r}") from error

    async def close(self) -> None:
        await self._client.close()

    def _parameters(self, request: Request) -> tuple[dict[str, Any], str]:
        system, config = request.system, {}
        if (effort := self._efforts[request.tier]) and not request.model.startswith(_WITHOUT_EFFORT):
            config["effort"] = effort
        parameters: dict[str, Any] = {"model": request.model, "max_tokens": request.max_tokens}
        if request.schema is not None and schemas.can_be_enforced(request.schema):
            parameters["output_config"] = {
                **config,
                "format": {"type": "json_schema", "schema": transform_schema(request.schema)},
            }
        else:
            if request.schema is not None:  # it would be refused, or every dict in it would come back empty
                system += schemas.instruction(request.schema)
            if config:
                parameters["output_config"] = config
        parameters["system"] = [{"type": "text", "text": system, **_CACHED}]
        if request.tools:
            parameters["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
                for tool in request.tools
            ]
        prefix = sha256(to_json([parameters["model"], system, parameters.get("tools")]))
        messages: list[dict[str, Any]] = []
        for message in request.messages:
            messages.append(_wire(message, messages, prefix.hexdigest()))
            if len(messages) == request.lasting:
                messages[-1]["content"][-1] |= _CACHED
            prefix.update(to_json(messages[-1]))
        if request.tools:
            parameters |= _CACHED
        return parameters | {"messages": messages}, prefix.hexdigest()


def _wire(message: Message, before: Sequence[dict[str, Any]], prefix: str) -> dict[str, Any]:
    blocks: list[dict[str, Any]]
    if isinstance(message, UserText):
        blocks = [{"type": "text", "text": text} for text in (message.context, message.text) if text.strip()]
        sources = ({"type": "base64", "media_type": kind, "data": data} for kind, data in message.images)
        return {"role": "user", "content": [*({"type": "image", "source": each} for each in sources), *blocks]}
    if isinstance(message, Reply):
        return {"role": "assistant", "content": _said(message, len(before), prefix)}
    ids = [block["id"] for block in before[-1]["content"] if block["type"] == "tool_use"]
    blocks = [
        {"type": "tool_result", "tool_use_id": call, "content": result.text, "is_error": result.is_error}
        for call, result in zip(ids, message, strict=True)
    ]
    return {"role": "user", "content": blocks}


def _said(reply: Reply, position: int, prefix: str) -> list[dict[str, Any]]:
    # A thinking block is bound to all that came before it, and is refused after anything else.
    if reply.native is not None and reply.native.get("prefix") == prefix:
        blocks = reply.native["content"]
    else:  # another provider's ids may repeat, or have characters that are refused here
        blocks = [{"type": "text", "text": reply.text}] + [
            {"type": "tool_use", "id": f"call_{position}_{number}", "name": call.name, "input": call.as_object()}
            for number, call in enumerate(reply.calls)
        ]
    # The API writes blank text, and answers that end in thought, but takes neither back.
    kept = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
    return kept if kept and kept[-1]["type"] not in _THOUGHTS else [*kept, {"type": "text", "text": NO_ANSWER}]


async def _collect(events: AsyncIterable[Any], on_text: OnText, prefix: str) -> Reply:
    text, model, stop, is_whole = "", "", None, False
    blocks: dict[int, dict[str, Any]] = {}
    arguments: defaultdict[int, str] = defaultdict(str)
    usage: dict[str, Any] = {}
    async for event in events:
        match event["type"], event.get("delta"):
            case "message_start", _:
                model, usage = event["message"]["model"], event["message"]["usage"]
            case "content_block_start", _:
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta", {"type": "input_json_delta", "partial_json": piece}:
                arguments[event["index"]] += piece
            case "content_block_delta", {"type": kind} as delta if part := _GROWING.get(kind):
                block = blocks[event["index"]]
                block[part] = (block.get(part) or "") + delta[part]
                if part == "text":
                    on_text(text := text + delta[part])
            case "message_delta", delta:  # its counts are totals
                stop = delta["stop_reason"]
                usage |= {name: count for name, count in event["usage"].items() if count is not None}
            case "message_stop", _:
                is_whole = True
    if not is_whole or stop is None:
        raise BrokenAnswerError("its answer broke off")
    for index, written in arguments.items():
        blocks[index]["input"] = from_json(written or "{}", allow_partial=True)  # the token limit may have cut it
    return _reply(list(blocks.values()), model, stop, usage, prefix)


def _reply(blocks: list[dict[str, Any]], model: str, stop: str, usage: Mapping[str, Any], prefix: str) -> Reply:
    thought = any(block["type"] in _THOUGHTS for block in blocks)
    return Reply(
        text="".join(block["text"] for block in blocks if block["type"] == "text"),
        calls=tuple(
            ToolCall(id=block["id"], name=block["name"], arguments=json.dumps(block["input"]))
            for block in blocks
            if block["type"] == "tool_use"
        ),
        stop=_STOPS.get(stop, "cut"),
        model=model,
        usage=Usage(
            input=usage["input_tokens"],
            output=usage["output_tokens"],
            cache_read=usage.get("cache_read_input_tokens") or 0,
            cache_write=usage.get("cache_creation_input_tokens") or 0,
        ),
        native={"prefix": prefix, "content": blocks} if thought else None,
    )
