from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel

from intents.performer import Effect, IntentT, Performer
from runtime.processor.work import Step


def in_browser(
    intent: type[IntentT], effect: Effect, output: type[BaseModel] | None = None, *, enclosed: bool = True
) -> Callable[[Callable[[IntentT, Step], Awaitable[Any]]], Performer]:
    """The gate decides where it can go. It has no breaker, as one run's page says nothing of another's."""
    return lambda run: Performer(intent, run, effect, output, destinations=(), local=True, enclosed=enclosed)
