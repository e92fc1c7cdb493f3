"""Hands the workers package the functions that run turns, tasks and schedules."""

import asyncio
import os
import secrets
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import IO

import structlog

from runtime.agent import reports, summaries, tasks
from runtime.agent.turns import handle_turn
from runtime.channels.turn_keys import TURNS_QUEUE
from runtime.home import Home
from runtime.processor import answers
from runtime.schedules.firing import fire
from runtime.services import Services
from runtime.settings import Settings
from runtime.startup import started, stop_on_signals
from workers.arq_worker import LeasingWorker
from workers.graph.executor import Executor
from workers.graph.layout import DEFAULT_QUEUE, home_queue
from workers.roster import Profile, live_workers
from workers.supervision import in_background, wait_for_event

log = structlog.get_logger()


async def main(home: Home, settings: Settings, queues: Sequence[str], only: bool) -> None:
    stop = stop_on_signals()
    async with started(home, settings) as services:
        await work(services, stop, queues, only)


async def work(services: Services, stop: asyncio.Event, queues: Sequence[str] = (), only: bool = False) -> None:
    """Serve `queues`, and unless `only` the usual ones too, until `stop` is set."""
    settings, name = services.settings, f"worker-{secrets.token_hex(4)}"
    usual = () if only else (TURNS_QUEUE, DEFAULT_QUEUE, home_queue(services.home_id))
    profile = Profile(
        id=name,
        host=socket.gethostname(),
        pid=os.getpid(),
        queues=(*usual, *settings.queues, *queues, name),
        abilities=services.loader.library.abilities(),
    )
    executor = Executor(
        partial(tasks.run_task, services),
        partial(tasks.clear_items, services),
        partial(reports.announce, services),
        settings.task_timeout,
    )
    handlers = {
        "turn": partial(handle_turn, services),
        "schedule": partial(fire, services),
        "notice": partial(answers.notify, services),
        "expiry": partial(answers.expire, services),
        "summary": partial(summaries.summarise, services),
    }
    capacity = {"turns": settings.turn_concurrency, "tasks": settings.task_concurrency}
    worker = LeasingWorker(
        services.store,
        _suited(profile, await live_workers(services.store)),
        handlers | executor.handlers(),
        capacity,
    )
    with _predecessors(services.home, name) as dead:
        async with in_background(_keep_profile_true(services, worker, profile), services.browsers.tending()):
            log.info("worker ready", worker=name, queues=",".join(worker.profile.queues))
            await worker.serve(stop, settings.drain_seconds, dead)
    log.info("worker stopped", worker=name)


async def _keep_profile_true(services: Services, worker: LeasingWorker, full: Profile) -> None:
    while True:
        await wait_for_event(worker.roster_changed, 1)
        abilities = (await services.loader.current()).abilities()
        # A worker that has stood back keeps looking, as the others' roles can change too.
        if worker.roster_changed.is_set() or abilities != full.abilities or worker.profile != full:
            worker.roster_changed.clear()
            full = full.model_copy(update={"abilities": abilities})
            if (profile := _suited(full, await live_workers(services.store))) != worker.profile:
                worker.announce(profile)


def _suited(profile: Profile, workers: Sequence[Profile]) -> Profile:
    """A message may need any role, so a worker leaves turns to one that has all its roles and more."""
    if any(
        TURNS_QUEUE in other.queues and set(other.abilities) > set(profile.abilities)
        for other in workers
        if other.id != profile.id
    ):
        return profile.model_copy(update={"queues": tuple(queue for queue in profile.queues if queue != TURNS_QUEUE)})
    return profile


@contextmanager
def _predecessors(home: Home, name: str) -> Iterator[list[str]]:
    """The workers of this home that have died. Each live one holds a lock on a file with its name in it."""
    free: list[IO[str]] = []
    for slot in count():
        if free and not home.state(f"worker-{slot}.lock").exists():
            break
        if (lock := home.lock(f"worker-{slot}.lock")) is not None:
            free.append(lock)
    dead = []
    for lock in free:
        lock.seek(0)
        dead += lock.read().split()
        lock.truncate(0)
    for lock in free[1:]:
        lock.close()
    with free[0] as own:
        print(name, file=own, flush=True)
        yield dead
