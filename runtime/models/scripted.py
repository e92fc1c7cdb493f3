"""A model that gives the answers it was handed, and remembers what it was asked."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from intents.base import Intent
from runtime.models.base import OnText, Reply, Request, ToolCall, UserText, tool_name


class ScriptedModel:
    name = "scripted"

    def __init__(self, unscripted: Callable[[Request], Reply]) -> None:
        """`unscripted` is called when no answer is left."""
        self.models: Mapping[str, str] = {"fast": self.name, "strong": self.name}
        self.requests: list[Request] = []
        self.unscripted = unscripted
        self._answers: deque[Reply] = deque()
        self._ids = count(1)

    def says(self, *answers: str | BaseModel | Mapping[str, Any]) -> None:
        """Queue one answer per model call: text, or typed output as its model or as a dict."""
        for answer in answers:
            if isinstance(answer, Intent):
                raise TypeError(f"A model cannot say an intent. For a tool call, use calls({answer!r}).")
            text = answer if isinstance(answer, str) else to_json(answer, by_alias=True).decode()
            self._answers.append(answer if isinstance(answer, Reply) else Reply(text=text))

    def calls(self, first: Intent, *more: Intent) -> None:
        """Queue one answer that calls these tools. The model is asked again with their results."""
        calls = tuple(
            ToolCall(
                id=f"call_{next(self._ids)}",
                name=tool_name(intent.type),
                arguments=to_json(intent.arguments()).decode(),
            )
            for intent in (first, *more)
        )
        self._answers.append(Reply(calls=calls, stop="tools"))

    @property
    def prompts(self) -> list[str]:
        """All that the model was shown in each request, as one text."""
        return ["\n".join(filter(None, _texts(request))) for request in self.requests]

    async def complete(self, request: Request, on_text: OnText) -> Reply:
        self.requests.append(request)
        return self._answers.popleft() if self._answers else self.unscripted(request)

    async def close(self) -> None:
        pass


def _texts(request: Request) -> Iterator[str]:
    yield request.system
    for message in request.messages:
        if isinstance(message, UserText):
            yield from (message.context, message.text)
        elif isinstance(message, Reply):
            yield message.text
        else:
            yield from (result.text for result in message)
