"""arq's Worker, changed to wake on a publish, hold leases and commit through our scripts.

arq still defines the job's format and runs it. It never removes or requeues one: only a `Claim`,
which holds the fencing token, can.
"""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any, Self, cast

import structlog
from arq.connections import ArqRedis
from arq.worker import Worker, func
from pydantic_core import from_json, to_json

from workers.claim import Claim, Interrupted
from workers.courtesy import Courtesy
from workers.heartbeat import Heartbeat
from workers.roster import Profile
from workers.scripts import CLAIM
from workers.signals import RECHECK_SECONDS, Signals
from workers.store import Store, StoreFullError
from workers.supervision import in_background, wait_for_event

log = structlog.get_logger()
logging.getLogger("arq").setLevel(logging.WARNING)

Handler = Callable[[Claim], Awaitable[None]]

_NO_TIMEOUT = 10 * 366 * 86400  # timeouts are per task


class _Prefetched:
    """Stands in for the pool in `run_job`, which would fetch a body that the claim has already brought."""

    def __init__(self, claims: Mapping[str, Claim]) -> None:
        self._claims = claims
        self._body = ""

    def pipeline(self, transaction: bool) -> "_Prefetched":
        return _Prefetched(self._claims)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        return None

    def get(self, key: str) -> None:
        self._body = self._claims[key.removeprefix("arq:job:")].body

    def incr(self, *_: object) -> None:
        """Attempts are counted by our scripts."""

    expire = incr

    async def execute(self) -> tuple[str, int, None]:
        return self._body, 1, None


class LeasingWorker(Worker):
    def __init__(
        self, store: Store, profile: Profile, handlers: Mapping[str, Handler], capacity: Mapping[str, int]
    ) -> None:
        self._held: dict[str, Claim] = {}
        """The job that each lane is on. A lane starts with a claim and follows successors."""
        super().__init__(
            [func(self._run_lane, name=name) for name in handlers],
            queue_name="intentd",
            redis_pool=cast(ArqRedis, _Prefetched(self._held)),
            handle_signals=False,
            job_timeout=_NO_TIMEOUT,
            keep_result=0,
            log_results=False,
            job_serializer=to_json,
            job_deserializer=from_json,
        )
        self.profile = profile
        self.roster: frozenset[str] = frozenset()
        self.roster_changed = asyncio.Event()
        self._store = store
        self._handlers = handlers
        # Jobs that were twice on a worker that died run one at a time, to tell the guilty from the rest.
        self._capacity = {**capacity, "suspects": 1}
        self._busy: Counter[str] = Counter()
        self._full: set[str] = set()
        self._woken = asyncio.Event()
        self._courtesy = Courtesy()
        self._heartbeat: Heartbeat | None = None

    def announce(self, profile: Profile) -> None:
        self.profile = profile
        if self._heartbeat is not None:
            self._heartbeat.announce(profile)

    async def serve(self, stop: asyncio.Event, drain_seconds: float, dead: Iterable[str] = ()) -> None:
        """Work until `stop` is set, let what is running finish for a while, and hand back the rest."""
        self._heartbeat = Heartbeat(self._store.url, self.profile, self._held, dead, self._note_roster)
        async with Signals(self._store, "workers").running() as signals, self._heartbeat.running():
            with (
                signals.listening("wake", self._wake),
                signals.listening("cancel", self._cancel),
            ):
                claiming = asyncio.Event()
                async with in_background(self._keep_claiming(claiming)):
                    await stop.wait()
                    self.allow_pick_jobs = False
                    self._woken.set()
                    await wait_for_event(claiming, 1)  # a claim in flight would be left without a lane
                await self._drain(drain_seconds)
        self._heartbeat = None

    async def _keep_claiming(self, stopped: asyncio.Event) -> None:
        while self.allow_pick_jobs:
            self._woken.clear()
            try:
                pause = await self._claim()
            except StoreFullError as error:
                log.warning("no jobs claimed", error=str(error))
                pause = RECHECK_SECONDS
            await wait_for_event(self._woken, pause)
        stopped.set()

    async def _claim(self) -> float:
        room = {pool: size - self._busy[pool] for pool, size in self._capacity.items()}
        self._full = set(room)  # until the answer is in, any lane that ends is worth another look
        request = {"worker": self.profile.id, "room": room}
        asked_at = time.monotonic()
        now, next_due, described = await self._store.run(CLAIM, request)
        for each in described:
            claim = Claim(self._store, now, each, asked_at)
            room[claim.pool] -= 1
            self._start_lane(claim)
        if not (self._busy["turns"] or self._woken.is_set()):  # the turn is for later, or another worker has it
            self._courtesy.end()
        self._full = {pool for pool, left in room.items() if left == 0 or self._busy[pool] >= self._capacity[pool]}
        return RECHECK_SECONDS if next_due is None else min((next_due - now) / 1000, RECHECK_SECONDS)

    def _start_lane(self, claim: Claim) -> None:
        lane, pool = f"{claim.id}#{claim.token}", claim.pool

        def ended(task: asyncio.Task[None]) -> None:
            del self._held[lane], self.tasks[lane]
            self._busy[pool] -= 1
            if pool == "turns" and not self._busy["turns"]:
                self._courtesy.end()
            if pool in self._full:
                self._woken.set()
            if not task.cancelled() and (error := task.exception()):
                log.error("job runner failed", job=lane, exc_info=error)

        self._held[lane] = claim
        self._busy[pool] += 1
        self.tasks[lane] = self.loop.create_task(self.run_job(lane, claim.now))
        self.tasks[lane].add_done_callback(ended)

    async def _run_lane(self, ctx: dict[Any, Any], *_: Any, **__: Any) -> None:
        lane = ctx["job_id"]
        claim: Claim | None = self._held[lane]
        while claim is not None:
            self._held[lane] = claim
            if claim.pool == "turns":
                self._courtesy.begin()
            else:
                await self._courtesy.give_way()
            claim.may_follow = self.allow_pick_jobs and claim.pool == "tasks"
            if not self.allow_pick_jobs:
                claim.interrupt("shutdown")
            try:
                await self._handle(claim)
            except Interrupted:
                log.info("job was taken over", job=claim.id)
            claim = claim.successor

    async def _handle(self, claim: Claim) -> None:
        try:
            await self._handlers[claim.function](claim)
        except Interrupted as interruption:
            if interruption.reason == "fenced":
                raise
            await claim.requeue()
        except Exception:
            log.exception("job failed", job=claim.id)
            if not claim.released:
                await claim.requeue(delay=30 if claim.set_aside else 0.5, crashed=True)

    async def _drain(self, seconds: float) -> None:
        for claim in self._held.values():
            claim.may_follow = False
        log.info("worker draining", jobs=len(self._held))
        if self.tasks:
            await asyncio.wait(self.tasks.values(), timeout=seconds)
        for claim in self._held.values():
            claim.interrupt("shutdown")
        if self.tasks:
            await asyncio.wait(self.tasks.values(), timeout=2)
        for task in [*self.job_tasks.values()]:
            task.cancel()

    def _wake(self, pool: str) -> None:
        if pool == "turns":  # or its claim would wait behind every task that is about to start
            self._courtesy.begin()
        if pool and self._busy[pool] >= self._capacity[pool]:
            self._full.add(pool)  # the next lane to end looks
        else:
            self._woken.set()

    def _cancel(self, owner: str) -> None:
        for claim in self._held.values():
            if claim.owner == owner:
                claim.interrupt("cancelled")

    def _note_roster(self, workers: list[str]) -> None:
        if frozenset(workers) != self.roster:
            self.roster = frozenset(workers)
            self.roster_changed.set()

    async def finish_job(self, *_: Any, **__: Any) -> None:
        """arq would delete the job here, whatever became of it."""

    finish_failed_job = finish_job
