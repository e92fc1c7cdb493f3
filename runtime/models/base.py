import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from intents.base import Value
from intents.errors import PermanentError, TransientError
from roles.role import Tier

OnText = Callable[[str], None]
"""Called with all the text so far, each time it grows."""
IMAGE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")
IMAGE_BYTES = 7_000_000
IMAGE_SIDE = 8000

NO_ANSWER = "(no answer)"
"""Stands for an empty reply in a later request, where servers refuse one."""

Stop = Literal["done", "tools", "cut", "refused"]


class ToolCall(Value):
    id: str
    name: str
    arguments: str
    """JSON as the model wrote it, which may not be valid."""

    def as_object(self) -> dict[str, Any]:
        """For a later request. Servers refuse anything else, and a bad call has been answered with an error."""
        with suppress(ValueError):
            if isinstance(parsed := json.loads(self.arguments), dict):
                return parsed
        return {}


class Usage(Value):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write


class Reply(Value):
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    stop: Stop = "done"
    model: str = ""
    usage: Usage = Usage()
    native: dict[str, Any] | None = None
    """What the provider must be given back untouched, such as thinking blocks."""


@dataclass(frozen=True)
class UserText:
    text: str
    context: str = ""
    """What goes before the text in this call only: the time, and data."""
    images: Sequence["Image"] = ()


class Image(NamedTuple):
    media_type: str
    base64: str


@dataclass(frozen=True)
class ToolResult:
    call: str
    text: str
    is_error: bool = False


Message = UserText | Reply | Sequence[ToolResult]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]


def tool_name(intent: str) -> str:
    return intent.replace(".", "_")


@dataclass(frozen=True)
class Request:
    role: str
    system: str
    messages: Sequence[Message]
    lasting: int = 0
    """How many of the messages the next turn will start with too, and so are worth caching."""
    tier: Tier = "fast"
    model: str = ""
    """The owner's choice for the role, if any. A provider is always given the name of one of its own."""
    max_tokens: int = 4096
    tools: Sequence[Tool] = ()
    schema: dict[str, Any] | None = None


class Provider(Protocol):
    name: str
    models: Mapping[str, str]
    """By tier."""

    async def complete(self, request: Request, on_text: OnText) -> Reply: ...

    async def close(self) -> None: ...


class NoModelError(PermanentError):
    def __init__(self) -> None:
        super().__init__(
            "That needs a model, and none is configured. Run `intentd init`, or set ANTHROPIC_API_KEY, or "
            "INTENTD_MODEL_URL and INTENTD_MODEL; then run `intentd down` and start again. "
            "Timers, reminders, lists, /help and workflows with no role or model task work without one."
        )


class KeyRefusedError(PermanentError):
    pass


class ModelUnavailableError(TransientError):
    """The provider is down or busy, rather than its answer being of no use."""


class BrokenAnswerError(ModelUnavailableError):
    """The provider had begun to answer."""
