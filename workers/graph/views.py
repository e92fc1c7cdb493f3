"""Reads the state of runs."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Literal, TypeVar, get_args

from pydantic import BaseModel, TypeAdapter
from pydantic_core import from_json

from workers.blobs import Blobs
from workers.changes import command, submit
from workers.graph.layout import ROOT, run_key
from workers.store import Store

T = TypeVar("T")
RunStatus = Literal["running", "waiting", "succeeded", "failed", "cancelled"]
TaskStatus = Literal[
    "pending", "queued", "running", "waiting", "uncertain", "succeeded", "failed", "skipped", "cancelled"
]
Phase = Literal["active", "ended"]
ENDED = ("succeeded", "failed", "cancelled")

_SUMMARY = ("name", "user", "conversation", "status", "began", "ended", "error", "report", "live", "parked")
_PREVIEWED_TASKS = 20


class TaskView(BaseModel):
    name: str
    status: TaskStatus = "pending"
    output: Any = None
    error: str | None = None
    began: int | None = None
    ended: int | None = None
    failures: int = 0
    """Attempts that failed and were tried again."""
    tasks: dict[str, "TaskView"] | None = None
    """The items or the sub-workflow's tasks, if the tree was asked for."""


_TASKS = TypeAdapter(dict[str, TaskView])


class RunView(BaseModel):
    id: str
    name: str
    user: str
    conversation: str
    status: RunStatus
    began: int
    ended: int | None = None
    error: str | None = None
    output: Any = None
    """What the workflow's `output` came to, if it has one."""
    report: str | None = None
    tasks: dict[str, TaskView] = {}


class Progress(BaseModel):
    id: str
    name: str
    status: RunStatus
    done: int
    total: int
    tasks: list[tuple[str, TaskStatus]]
    """The names and states of the first few tasks."""


async def summary(store: Store, run: str) -> RunView | None:
    fields = dict(zip(_SUMMARY, await store.read("HMGET", run_key(run), *_SUMMARY), strict=True))
    if fields["status"] is None:
        return None
    if fields["status"] == "running" and fields["live"] == "0" and int(fields["parked"] or 0) > 0:
        fields["status"] = "waiting"
    return RunView.model_validate({**fields, "id": run, "tasks": {}})


async def recent(
    store: Store, index: str, only: Phase | None, offset: int, limit: int, retention_ms: int
) -> tuple[list[RunView], int]:
    """A page of the unfinished runs, then the ended ones, newest first; and how many there are."""
    ids: list[str] = []
    total, kept_since = 0, await store.now() - retention_ms
    for phase in [only] if only else get_args(Phase):
        key = f"intentd:runs:{phase}:{index}".removesuffix(":")
        size = await store.read("ZCOUNT", key, kept_since if phase == "ended" else 0, "+inf")
        first, end = max(offset - total, 0), min(offset + limit - total, size)
        ids += await store.read("ZRANGE", key, first, end - 1, "REV") if first < end else ()
        total += size
    found = await asyncio.gather(*(summary(store, run) for run in dict.fromkeys(ids)))
    return [view for view in found if view is not None], total


async def indexed(
    store: Store, key: str, offset: int, limit: int, read: Callable[[str], Awaitable[T | None]]
) -> tuple[list[T], int]:
    """A page of a sorted set of runs, newest first, and its size. Expired ones are dropped as they are met."""
    while True:
        ids = await store.read("ZRANGE", key, offset, offset + limit - 1, "REV")
        found = await asyncio.gather(*map(read, ids))
        if not (expired := [run for run, each in zip(ids, found, strict=True) if each is None]):
            return [each for each in found if each is not None], await store.read("ZCARD", key)
        await submit(store, [command("ZREM", key, *expired)], frees_space=True)


async def with_tasks(store: Store, view: RunView, *, tree: bool = False) -> RunView:
    key = run_key(view.id)
    blobs = Blobs(store, key)
    outline, view.output = [await blobs.unpack(each) for each in await store.read("HMGET", key, "outline", "output")]
    if not outline:  # it expired just now
        return view
    found = await store.read("HMGET", key, *(f"{part}:{task}" for task, _ in outline for part in ("state", "out")))
    unreached = '{"status":"cancelled"}' if view.status == "cancelled" else "{}"
    tasks = {
        task: from_json(state or unreached) | {"name": name, "output": await blobs.unpack(output)}
        for (task, name), state, output in zip(outline, found[::2], found[1::2], strict=True)
    }
    view.tasks = _TASKS.validate_python(tasks)
    if tree:
        nested = [
            field
            for field in await store.read("HKEYS", key)
            if field.startswith("state:") and field[6:] not in view.tasks and field[6:] != ROOT
        ]
        states = await store.read("HMGET", key, *nested) if nested else []
        _attach_children(view.tasks, {field[6:]: state for field, state in zip(nested, states, strict=True)})
    return view


async def progress(store: Store, run: str) -> Progress | None:
    key = run_key(run)
    view, (packed, left) = await asyncio.gather(
        summary(store, run), store.read("HMGET", key, "outline", f"left:{ROOT}")
    )
    if view is None or packed is None:
        return None
    outline = await Blobs(store, key).unpack(packed)
    first = outline[:_PREVIEWED_TASKS]
    states = await store.read("HMGET", key, *(f"state:{task}" for task, _ in first))
    tasks = [(name, _task(name, state).status) for (_, name), state in zip(first, states, strict=True)]
    total = len(outline)
    return Progress(
        id=run, name=view.name, status=view.status, done=total - int(left or total), total=total, tasks=tasks
    )


def _task(name: str, state: str | None) -> TaskView:
    return TaskView.model_validate({"name": name, **from_json(state or "{}")})


def _attach_children(top: dict[str, TaskView], states: dict[str, str]) -> None:
    nodes = dict(top)
    # A parent's id is shorter than its children's, and [9] is shorter than [10].
    for node in sorted(states, key=lambda node: (len(node), node)):
        cut = node.rindex("[") if node.endswith("]") else node.rindex("/")
        if (parent := nodes.get(node[:cut])) is not None:
            name = node[cut:].lstrip("/")
            nodes[node] = _task(name, states[node])
            parent.tasks = parent.tasks or {}
            parent.tasks[name] = nodes[node]
