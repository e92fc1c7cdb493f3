"""How an intent type is tied to the one function that carries it out."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from intents.base import Intent
from intents.origin import Origin

Effect = Literal["read", "repeatable", "write"]
IntentT = TypeVar("IntentT", bound=Intent)


@dataclass(frozen=True, slots=True)
class Call:
    """What a performer knows besides its intent."""

    key: str
    """The same every time this one effect is attempted: pass it on as an idempotency key."""
    now: datetime
    origin: Origin


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a performer returns when it has more to give than an output."""

    output: Any = None
    receipt: str = ""
    """Tells the user what happened. It is shown only once the outcome is stored."""
    then: Sequence[Intent] = ()
    """Further intents, carried out next."""


@dataclass(frozen=True)
class Performer:
    intent: type[Intent]
    run: Callable[[Any, Any], Any]
    effect: Effect
    output: type[BaseModel] | None = None
    aliases: tuple[str, ...] = ()
    outside: bool = True
    """Whether the output may hold text that neither the user nor the owner wrote."""
    staged: bool = False
    """It only changes intentd's own store, so its effect is part of the turn's or task's commit."""
    at_home: bool = False
    """Its tasks run on a worker that has the daemon's files folder."""
    plannable: bool = True
    """Whether a workflow's task may name it."""
    destinations: tuple[str, ...] | None = None
    """The arguments that hold a recipient, URL or path. None goes by their names."""
    fallback: Callable[[Any], Intent] | None = None
    """Gives the intent to carry out instead, while the service is out."""
    finds_links: bool = False
    """It is a search, so the URLs in its output may be read without asking."""
    owners: bool = False
    """It uses an account of the owner's, so other users need a rule."""
    local: bool = False
    """It works on intentd's own store, and so has no breaker or timeout."""
    enclosed: bool = False
    """It acts only inside something that was approved as a whole, so it needs no approval and gives no receipt."""
    private: bool = False
    """Its arguments stay out of the audit trail."""
    starts_runs: bool = False
    """Its output lists them under "runs", so that a turn's caller can wait for them."""

    @cached_property
    def is_async(self) -> bool:
        return inspect.iscoroutinefunction(self.run)


def performer(
    intent: type[IntentT],
    *,
    effect: Effect,
    output: type[BaseModel] | None = None,
    aliases: Sequence[str] = (),
    outside: bool = True,
    destinations: Sequence[str] | None = None,
    fallback: Callable[[IntentT], Intent] | None = None,
) -> Callable[[Callable[[IntentT, Call], Any]], Performer]:
    """Make a function the performer of an intent type.

    `effect` is "read" (changes nothing), "repeatable" (safe to repeat with the same `call.key`) or
    "write" (never repeated without asking). The function returns the output, an `Outcome`, or further
    intents. A plain `def` runs in a thread.
    """
    named = None if destinations is None else tuple(destinations)
    return lambda run: Performer(
        intent, run, effect, output, tuple(aliases), outside, destinations=named, fallback=fallback
    )
