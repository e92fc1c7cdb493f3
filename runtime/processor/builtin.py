from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel

from intents.performer import Effect, IntentT, Performer
from runtime.processor.work import Step


def builtin(
    intent: type[IntentT],
    effect: Effect = "repeatable",
    *,
    output: type[BaseModel] | None = None,
    plannable: bool = True,
    private: bool = False,
    starts_runs: bool = False,
) -> Callable[[Callable[[IntentT, Step], Awaitable[Any]]], Performer]:
    """A performer that works on intentd's own store. It changes nothing itself: it returns `Staged` changes."""
    return lambda run: Performer(
        intent,
        run,
        effect,
        output,
        outside=False,
        staged=effect != "read",
        plannable=plannable,
        destinations=(),
        local=True,
        private=private,
        starts_runs=starts_runs,
    )
