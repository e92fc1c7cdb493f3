"""Reads what a run and its tasks were given."""

from typing import Any

from pydantic_core import from_json

from intents.errors import PermanentError
from intents.references import resolve
from intents.workflow import INPUT, Task
from workers.blobs import Blobs
from workers.graph.layout import run_key
from workers.store import Store


async def input_of(store: Store, run: str) -> Any:
    return await Blobs(store, run_key(run)).unpack(await store.read("HGET", run_key(run), INPUT))


async def arguments_of(store: Store, run: str, node: str) -> Any:
    """A node's `args`, or its role's description, with the references filled in. None if that cannot be done."""
    key = run_key(run)
    if (stored := await store.read("HGET", key, f"wires:{node}")) is None:
        return None
    wires, blobs = from_json(stored), Blobs(store, key)
    reads = dict(wires["reads"])
    spec, *packed = await store.read("HMGET", key, f"spec:{wires.get('spec', node)}", *reads.values())
    if spec is None:  # it expired just now
        return None
    task = await blobs.unpack_model(Task, spec)
    values = {name: await blobs.unpack(each) for name, each in zip(reads, packed, strict=True)}
    try:
        return resolve(task.each if task.each is not None else task.description if task.role else task.args, values)
    except PermanentError:
        return None
