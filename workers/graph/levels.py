"""Reads a run one level at a time: the nodes that the root, a sub-workflow or a fan-out holds."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel
from pydantic_core import from_json

from intents.workflow import Task
from workers.blobs import Blobs
from workers.graph.layout import ROOT, child, run_key
from workers.graph.views import RunView, TaskStatus
from workers.store import Store

_FIELDS_AT_ONCE = 500
_PREVIEW = 120


class Shape(BaseModel):
    """What never changes about a node."""

    id: str
    name: str
    kind: Literal["intent", "role", "each", "workflow"]
    about: str
    """Its intent or role, or for an item the start of its value."""
    next: list[int]
    """The places in this level of the nodes that wait for it."""


class State(NamedTuple):
    status: TaskStatus
    began: int | None
    ended: int | None
    has_error: bool
    size: int | None
    """How many nodes it holds, once it has laid them out."""
    done: int | None


class Level:
    def __init__(self, store: Store, run: str, parent: str) -> None:
        self._store = store
        self._key = run_key(run)
        self._blobs = Blobs(store, self._key)
        self._parent = parent

    async def names(self) -> dict[str, str] | None:
        """By node, in the workflow's order. None if the parent holds nothing, or not yet."""
        parent = self._parent
        if parent == ROOT:
            outline = await self._blobs.unpack(await self._store.read("HGET", self._key, "outline"))
            return outline and dict(outline)
        size = await self._store.read("HGET", self._key, f"size:{parent}")
        if size is None or (task := await task_of(self._store, self._key, parent)) is None:
            return None
        if task.each is None and task.workflow is not None:
            return {child(parent, each.id): each.title for each in task.workflow.tasks}
        return {f"{parent}[{index}]": f"Item {index + 1}" for index in range(int(size))}

    async def shapes(self, names: dict[str, str]) -> list[Shape]:
        places, shapes = {node: place for place, node in enumerate(names)}, []
        holders: dict[str, Task | None] = {}
        wirings, items = await self._read("wires", list(names)), await self._read("item", list(names), _PREVIEW)
        for (node, name), stored, item in zip(names.items(), wirings, items, strict=True):
            wires = from_json(stored or '{"needs": ""}')
            kind, _, about = wires["needs"].partition(":")
            if not kind:
                if (spec := wires.get("spec", node)) not in holders:
                    holders[spec] = await task_of(self._store, self._key, node)
                task = holders[spec]
                kind = "workflow" if task is None or task.each is None else "each"
                about = (task and (task.intent or task.role)) or ""
            if item and item[1] != "@":
                about = item[1:]
            following = [places[target] for target, _ in wires.get("next", ())]
            shapes.append(Shape(id=node, name=name, kind=kind, about=about, next=following))
        return shapes

    async def states(self, view: RunView, nodes: Sequence[str]) -> list[State]:
        sizes = {node: int(size) for node, size in zip(nodes, await self._read("size", nodes), strict=True) if size}
        lefts = zip(sizes, await self._read("left", list(sizes)), strict=True)
        done = {node: sizes[node] - int(left or 0) for node, left in lefts}
        unreached: TaskStatus = "cancelled" if view.status == "cancelled" else "pending"
        states = (from_json(each or "{}") for each in await self._read("state", nodes))
        return [
            State(
                state.get("status", unreached),
                state.get("began"),
                state.get("ended"),
                "error" in state,
                sizes.get(node),
                done.get(node),
            )
            for node, state in zip(nodes, states, strict=True)
        ]

    async def _read(self, part: str, nodes: Sequence[str], length: int | None = None) -> list[str | None]:
        """In pieces, so that a large level holds up neither Redis nor this process."""
        found: list[str | None] = []
        for start in range(0, len(nodes), _FIELDS_AT_ONCE):
            fields = (f"{part}:{node}" for node in nodes[start : start + _FIELDS_AT_ONCE])
            found += (each and each[:length] for each in await self._store.read("HMGET", self._key, *fields))
        return found


async def task_of(store: Store, key: str, node: str) -> Task | None:
    """The items of a fan-out share one."""
    wires = await store.read("HGET", key, f"wires:{node}")
    spec = wires and await store.read("HGET", key, f"spec:{from_json(wires).get('spec', node)}")
    return await Blobs(store, key).unpack_model(Task, spec) if spec else None
