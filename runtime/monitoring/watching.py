"""Times a turn, a task or a model call, for its metric and, if traces are on, its span."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import TYPE_CHECKING, Self

from runtime import extras
from runtime.home import SetupError
from runtime.monitoring import metrics
from workers.changes import ConflictError
from workers.graph.node import Node
from workers.store import Store
from workers.supervision import in_background

if TYPE_CHECKING:
    from opentelemetry.trace import Span

    from runtime.monitoring.traces import Traces

_traces: "Traces | None" = None
_current: ContextVar["Span | None"] = ContextVar("span", default=None)


@asynccontextmanager
async def monitored(store: Store, traces_url: str | None) -> AsyncIterator[None]:
    global _traces
    if traces_url:
        try:
            _traces = (await asyncio.to_thread(import_module, "runtime.monitoring.traces")).Traces(traces_url)
        except ModuleNotFoundError as error:
            raise SetupError(extras.missing("The setting traces_url", error, "traces")) from None
    async with in_background(metrics.keep_sending(store)):
        yield
    with suppress(TimeoutError):
        await asyncio.wait_for(metrics.send(store), 1)
    if _traces is not None:
        await asyncio.to_thread(_traces.close)


class Watch:
    """Its outcome follows from how its block ends, unless the block sets one."""

    def __init__(
        self, timing: metrics.Timing, labels: tuple[str, ...], span: "Span | None", waited: float = 0, **facts: str
    ) -> None:
        self.outcome = "done"
        self.facts: dict[str, str | int] = dict(facts)
        self._timing, self._labels, self._span = timing, labels, span
        self._began = time.monotonic() - waited

    def __enter__(self) -> Self:
        self._outer = _current.set(self._span)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        _current.reset(self._outer)
        if kind is not None:
            self.outcome = "failed" if issubclass(kind, Exception) and kind is not ConflictError else "interrupted"
        self._timing.observe(time.monotonic() - self._began, *self._labels, self.outcome)
        if _traces and self._span:
            _traces.end(self._span, self.outcome, self.facts)


def turn(turn: str, waited: float) -> Watch:
    return Watch(metrics.TURNS, (), _traces.of_a_turn(turn) if _traces else None, max(waited, 0), turn=turn)


def task(node: Node) -> Watch:
    intent, request = node.task.intent or "role", node.header.origin.request_id
    is_from_a_message = node.header.cause.kind == "request" and request != node.run
    span = _traces.of_a_task(f"task {intent}", node.run, request if is_from_a_message else None) if _traces else None
    return Watch(metrics.TASKS, (intent,), span, run=node.run, task=node.id)


def model_call(role: str, model: str) -> Watch:
    span = _traces.within(parent, f"model {role}") if _traces and (parent := _current.get()) else None
    return Watch(metrics.MODEL_CALLS, (role, model), span, model=model)
