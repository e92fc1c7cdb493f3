"""Who the workers are, and what is waiting for them."""

import asyncio
from collections.abc import Sequence

from intents.base import Value
from intents.wording import count
from workers.changes import ANY_WORKER
from workers.store import Store


class Profile(Value):
    id: str
    host: str
    pid: int
    queues: tuple[str, ...]
    abilities: tuple[str, ...]
    """A job that needs an ability goes only to a worker that has it."""

    def serves(self) -> list[str]:
        return [*(f"queue:{queue}" for queue in (*self.queues, ANY_WORKER)), *self.abilities]


class Backlog(Value):
    queue: str
    needs: str
    jobs: int
    served: bool

    @property
    def complaint(self) -> str:
        needs = " and has the {} '{}'".format(*self.needs.split(":", 1)) if self.needs else ""
        return f"No worker serves the queue '{self.queue}'{needs}: {count(self.jobs, 'job')} waiting."


async def live_workers(store: Store) -> list[Profile]:
    ids = await store.read("ZRANGE", "intentd:workers", await store.now(), "+inf", "BYSCORE")
    found = await asyncio.gather(*(store.read("GET", f"intentd:worker:{worker}") for worker in ids))
    return [Profile.model_validate_json(text) for text in found if text]


async def backlog(store: Store, workers: Sequence[Profile]) -> list[Backlog]:
    """The jobs that are due and have not been taken, by queue."""
    now = await store.now()
    offers = [set(worker.serves()) for worker in workers]
    found = []
    for name in await store.read("ZRANGE", "intentd:due", "-inf", now, "BYSCORE"):
        _, pinned_queue, needs = name.split("|", 2)
        queue = pinned_queue.partition("@")[0]
        served = any({f"queue:{queue}", needs} - {""} <= offer for offer in offers)
        jobs = await store.read("ZCOUNT", f"arq:queue:{name}", "-inf", now)
        found.append(Backlog(queue=queue, needs=needs, jobs=jobs, served=served))
    return found
