"""Any server that speaks OpenAI's chat completions, such as Ollama or llama.cpp."""

import json
from collections.abc import AsyncIterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import httpx2
import openai
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall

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

_STOPS: dict[str, Stop] = {
    "stop": "done",
    "tool_calls": "done",
    "eos": "done",  # Together's word
    "eos_token": "done",  # Hugging Face's
    "content_filter": "refused",
}
_OPENAIS_HOSTS = ("api.openai.com", ".azure.com")
_ALL_SPENT_THINKING = "Could not finish the message"


class Compatible:
    name = "openai"

    def __init__(self, settings: Settings) -> None:
        assert settings.model is not None
        self.models: Mapping[str, str] = {"fast": settings.model, "strong": settings.strong_model or settings.model}
        # A key is always given, or the SDK would send OPENAI_API_KEY to whatever server this is.
        key = settings.model_api_key.get_secret_value() if settings.model_api_key else "none"
        self._client = openai.AsyncOpenAI(
            base_url=settings.model_url,
            api_key=key,
            timeout=openai.Timeout(settings.model_timeout, connect=5),
            max_retries=0,
        )
        self._completions = self._client.chat.completions
        # OpenAI itself refuses the older name, and most other servers know only that one.
        self._limit = "max_completion_tokens" if self._client.base_url.host.endswith(_OPENAIS_HOSTS) else "max_tokens"

    async def complete(self, request: Request, on_text: OnText) -> Reply:
        failure = ModelUnavailableError
        try:
            async with await self._completions.create(**self._parameters(request), stream=True) as stream:
                failure = BrokenAnswerError
                return await _collect(stream, on_text, request)
        except openai.APIStatusError as error:
            if error.status_code == 400 and _ALL_SPENT_THINKING in error.message:
                return Reply(stop="cut", usage=Usage(output=request.max_tokens))
            raise http_failure(error) from error
        except (openai.APIError, httpx2.HTTPError, ValueError) as error:
            raise failure(str(error) or type(error).__name__) from error
        except (AttributeError, TypeError) as error:  # the SDK checks no chunk's form
            raise failure(f"its answer cannot be read: {error!r}") from error

    async def close(self) -> None:
        await self._client.close()

    def _parameters(self, request: Request) -> dict[str, Any]:
        # These servers enforce a schema without showing it to the model.
        system = request.system + (schemas.instruction(request.schema) if request.schema else "")
        parameters: dict[str, Any] = {
            "model": request.model,
            "messages": [
                {"role": "system", "content": system},
                *(w for m in request.messages for w in _wire(m, request.model)),
            ],
            "stream_options": {"include_usage": True},
            self._limit: request.max_tokens,
        }
        if request.tools:
            parameters["tools"] = [
                {
                    "type": "function",
                    "function": {"name": t.name, "description": t.description, "parameters": t.schema},
                }
                for t in request.tools
            ]
        elif request.schema:  # an enforced schema would leave no way to call a tool
            parameters["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": request.schema},
            }
        return parameters


def _wire(message: Message, model: str) -> Iterator[dict[str, Any]]:
    if isinstance(message, UserText):
        text = f"{message.context}\n\n{message.text}" if message.context else message.text
        images = [
            {"type": "image_url", "image_url": {"url": f"data:{kind};base64,{data}"}} for kind, data in message.images
        ]
        yield {"role": "user", "content": [*images, {"type": "text", "text": text}] if images else text}
    elif isinstance(message, Reply):
        yield _said(message, model)
    else:
        for result in message:
            text = f"Error: {result.text}" if result.is_error else result.text
            yield {"role": "tool", "tool_call_id": result.call, "content": text}


def _said(reply: Reply, model: str) -> dict[str, Any]:
    """DeepSeek refuses a tool call without the reasoning that led to it, and Gemini one without its signature."""
    native = reply.native if reply.native and reply.native.get("model") == model else {}
    said: dict[str, Any] = {"role": "assistant", "content": reply.text or ("" if reply.calls else NO_ANSWER)}
    if reply.calls:
        said["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.as_object(), ensure_ascii=False)},
                **extra,
            }
            for call, extra in zip(reply.calls, native.get("calls") or [{}] * len(reply.calls), strict=True)
        ]
    return {**said, **native.get("message", {})}


@dataclass
class _Call:
    """A tool call as far as it has come."""

    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: dict[str, Any] = field(default_factory=dict)


def _add(calls: list[_Call], piece: ChoiceDeltaToolCall) -> None:
    """Gemini gives no index, and some servers give every call the same. A name with a new id then starts the next."""
    name = piece.function.name if piece.function else None
    call = next((each for each in reversed(calls) if each.index == piece.index), None)
    if call is None or (name and call.name and (piece.id != call.id if piece.id else piece.index is None)):
        calls.append(call := _Call(piece.index))
    call.id, call.name = call.id or piece.id or "", name or call.name
    call.arguments += (piece.function.arguments or "") if piece.function else ""
    if signature := getattr(piece, "extra_content", None):
        call.extra = {"extra_content": signature}


async def _collect(stream: AsyncIterable[ChatCompletionChunk], on_text: OnText, request: Request) -> Reply:
    text, model, usage, finish, refused = "", "", Usage(), None, False
    calls: list[_Call] = []
    reasoning: list[str] = []
    async for chunk in stream:
        model = chunk.model or model
        if used := chunk.usage:
            cached = (used.prompt_tokens_details and used.prompt_tokens_details.cached_tokens) or 0
            usage = Usage(
                input=(used.prompt_tokens or 0) - cached, output=used.completion_tokens or 0, cache_read=cached
            )
        for choice in chunk.choices or ():
            finish = choice.finish_reason or finish
            if not choice.delta:
                continue
            refused |= bool(choice.delta.refusal)
            if (thought := getattr(choice.delta, "reasoning_content", None)) is not None:
                reasoning.append(thought)
            if choice.delta.content:
                text += choice.delta.content
                on_text(_without_thought(text))
            for piece in choice.delta.tool_calls or ():
                _add(calls, piece)
    if finish is None:
        raise BrokenAnswerError("its answer broke off")
    stop = "refused" if refused else _STOPS.get(finish, "cut")
    return Reply(
        text=_without_thought(text),
        calls=tuple(
            ToolCall(id=call.id or f"call_{number}", name=call.name, arguments=call.arguments)
            for number, call in enumerate(calls)
        ),
        stop="tools" if calls and stop == "done" else stop,
        model=model,
        usage=usage,
        native=_to_give_back(request.model, reasoning, calls) if request.tools else None,
    )


def _without_thought(text: str) -> str:
    """A server that does not know the model leaves its reasoning in front of the answer."""
    return text.partition("</think>")[2].lstrip() if text.lstrip().startswith("<think>") else text


def _to_give_back(model: str, reasoning: list[str], calls: list[_Call]) -> dict[str, Any] | None:
    message, extras = {"reasoning_content": "".join(reasoning)} if reasoning else {}, [call.extra for call in calls]
    return {"model": model, "message": message, "calls": extras} if message or any(extras) else None
