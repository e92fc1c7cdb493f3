"""What is counted. Each process adds its counts to one hash in Redis, so a single scrape covers every worker."""

import asyncio
from bisect import bisect_left
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from pydantic_core import to_json

from workers.changes import add, submit
from workers.store import Store, StoreFullError

KEY = "intentd:metrics"
BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
MICROSECONDS = "microseconds"

_unsent: Counter[tuple[str, tuple[str, ...], int | str]] = Counter()
"""By metric, labels and part. It is the process's rather than its services', as logging is."""


@dataclass(frozen=True)
class Count:
    name: str
    about: str
    labels: tuple[str, ...]

    def add(self, *labels: str, amount: int = 1) -> None:
        _unsent[self.name, labels, ""] += amount


@dataclass(frozen=True)
class Timing:
    name: str
    about: str
    labels: tuple[str, ...]

    def observe(self, seconds: float, *labels: str) -> None:
        _unsent[self.name, labels, bisect_left(BOUNDS, seconds)] += 1
        _unsent[self.name, labels, MICROSECONDS] += round(seconds * 1e6)


TURNS = Timing("turn_seconds", "From a message's acceptance to its reply", ("outcome",))
TASKS = Timing("task_seconds", "One attempt at a task", ("intent", "outcome"))
MODEL_CALLS = Timing("model_call_seconds", "One attempt with one model", ("role", "model", "outcome"))
TOKENS = Count("tokens", "Tokens that models have used", ("role", "model", "kind"))
REVISIONS = Count("revisions", "Answers that a role sent back to its model", ("role", "reason", "outcome"))
PLANS = Count("plans", "Plans that were compiled, and the stages at which others failed", ("outcome",))
ALL = (TURNS, TASKS, MODEL_CALLS, TOKENS, REVISIONS, PLANS)


async def keep_sending(store: Store) -> None:
    while True:
        await asyncio.sleep(1)
        await send(store)


async def send(store: Store) -> None:
    if amounts := {to_json(series).decode(): amount for series, amount in _unsent.items()}:
        _unsent.clear()
        with suppress(StoreFullError):
            await submit(store, [add(KEY, amounts)])
