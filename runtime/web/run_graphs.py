"""A run as the console draws it: each level's shape once, its states often, and a task's values on demand."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel
from pydantic_core import from_json, to_json

from intents.agents.actions import IN_PLAIN_WORDS
from intents.workflow import Task
from runtime.guards.secrecy import without_secrets
from runtime.guards.usage import NANO
from runtime.saved import running
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import answer, promptly
from runtime.web.runs import visible_run
from workers.blobs import Blobs
from workers.graph import details, views
from workers.graph.layout import ROOT, run_key
from workers.graph.levels import Level, Shape, State, task_of
from workers.store import Store

NodeId = Annotated[str, Query(max_length=2000, description="A task's path, such as mails[3]/read; . is the run")]

_SHOWN_CHARACTERS = 20_000


class Graph(BaseModel):
    nodes: list[Shape]


class States(BaseModel):
    run: views.RunView
    now: int
    """The store's clock, which for this run stops at its end."""
    dollars: float
    tokens: int
    states: list[State]


class Excerpt(BaseModel):
    text: str
    characters: int
    """Of the whole value."""


class Values(BaseModel):
    input: Excerpt | None
    output: Excerpt | None
    error: str | None
    failures: int = 0


def add_routes(router: APIRouter, services: Services) -> None:
    store = services.store

    async def closed_to(request: Request, run: str) -> tuple[str, ...]:
        return () if caller_of(request).is_owner else await running.closed_parts(store, run)

    async def level_of(run: str, within: str) -> tuple[Level, dict[str, str]]:
        level = Level(store, run, within)
        if (names := await level.names()) is None:
            raise HTTPException(404, f"The task '{within[:100]}' holds no tasks, or has not started.")
        return level, names

    @router.get("/api/runs/{run}/graph", response_model=Graph)
    async def show_graph(request: Request, run: str, within: NodeId = ROOT) -> Response:
        """The tasks of a run, or the tasks or items within one of them, with their edges."""
        async with promptly():
            await visible_run(request, store, run)
            level, names = await level_of(run, within)
            shapes, closed = await level.shapes(names), await closed_to(request, run)
        for shape in shapes:
            about = IN_PLAIN_WORDS.get(shape.about, shape.about)
            shape.about = "" if shape.id.startswith(closed) else without_secrets(about)
        return answer(Graph(nodes=shapes))

    @router.get("/api/runs/{run}/states", response_model=States)
    async def show_states(request: Request, run: str, within: NodeId = ROOT) -> Response:
        """For each node of the graph, in its order: status, began, ended, has an error, nodes held, those ended."""
        async with promptly():
            view = await visible_run(request, store, run)
            level, names = await level_of(run, within)
            states, now, (nanos, tokens) = await asyncio.gather(
                level.states(view, list(names)),
                store.now(),
                store.read("HMGET", run_key(run), "used:dollars:", "used:tokens:"),
            )
        view.report = None  # it holds outputs
        now = view.ended or now
        return answer(States(run=view, now=now, dollars=int(nanos or 0) / NANO, tokens=tokens or 0, states=states))

    @router.get("/api/runs/{run}/values")
    async def show_values(request: Request, run: str, node: NodeId = ROOT) -> Values:
        """What a task, or the run, was given and what came of it. A large value is cut."""
        key = run_key(run)
        async with promptly():
            view, blobs = await visible_run(request, store, run), Blobs(store, key)
            if node == ROOT:
                given = await details.input_of(store, run) or None
                output = await blobs.unpack(await store.read("HGET", key, "output"))
                state, output = {"error": view.error}, view.report if output is None else output
            elif (task := await task_of(store, key, node)) is None:
                raise HTTPException(404, f"Run {run} has no task '{node[:100]}'.")
            else:
                stored, packed = await store.read("HMGET", key, f"state:{node}", f"out:{node}")
                state, is_open = from_json(stored or "{}"), not node.startswith(await closed_to(request, run))
                output = await blobs.unpack(packed) if is_open else None
                given = await _given(store, run, node, task) if "began" in state and is_open else None
        shown = await asyncio.to_thread(lambda: (_excerpt(given), _excerpt(output)))
        error = without_secrets(state.get("error") or "") or None
        return Values(input=shown[0], output=shown[1], error=error, failures=state.get("failures", 0))


async def _given(store: Store, run: str, node: str, task: Task) -> Any:
    arguments = await details.arguments_of(store, run, node)
    if task.each is None and task.intent in IN_PLAIN_WORDS and arguments:
        return arguments.get("values")  # the rest is the agent's definition
    return None if arguments == {} else arguments


def _excerpt(value: Any) -> Excerpt | None:
    if value is None:
        return None
    text = value if isinstance(value, str) else to_json(value, indent=2).decode()
    # Masked before the last cut, which could halve a secret.
    return Excerpt(text=without_secrets(text[: 2 * _SHOWN_CHARACTERS])[:_SHOWN_CHARACTERS], characters=len(text))
