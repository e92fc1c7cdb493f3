"""Runs the jobs of a graph. What a task does, and who hears of a run's end, is the runtime's business."""

import random
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import structlog

from intents.errors import BudgetError, IntentError, PermanentError, explain, pause_before_retry
from intents.wording import duration
from workers.arq_worker import Handler
from workers.blobs import Blobs
from workers.changes import Change, ConflictError
from workers.claim import CRASHES_ALLOWED, Claim, Interrupted
from workers.graph import containers, pausing
from workers.graph.ending import Ending, conclude
from workers.graph.layout import Header, run_key
from workers.graph.node import Node, load_header, storable
from workers.supervision import log_ids

log = structlog.get_logger()

_CONFLICT_ROUNDS = 50


@dataclass(slots=True)
class Attempt:
    """One try at a task. The runtime fills it in as it goes, so it is of use after a failure too."""

    node: Node
    on_failure: list[Change] = field(default_factory=list)
    """Committed with the failure, if there is one."""
    may_repeat: bool = True
    """False once a write has failed in a way that leaves open whether it happened."""
    write_in_doubt: bool = False
    ends_the_runs_time: bool = False
    """Whether its timeout is all the time that the run has left."""


@dataclass(slots=True)
class Finished:
    output: Any
    outside: bool
    changes: Sequence[Change]
    shown: str | None = None
    has_effects: bool = False
    """Whether its changes do something that a cancellation must prevent."""


@dataclass(frozen=True, slots=True)
class Parked:
    question: tuple[str, str]
    """The key and field of the question's record, which a cancellation removes."""
    uncertain: bool
    changes: Sequence[Change]


RunTask = Callable[[Attempt, dict[str, Any]], Awaitable[Finished | Parked]]
ClearItems = Callable[[Attempt, dict[str, Any], list[Any]], Awaitable[list[Change] | Parked]]
"""Sees a fan-out's items before any starts, and gives changes to commit with them."""
Announce = Callable[[str, Header, Ending], Awaitable[Sequence[Change]]]


@dataclass(frozen=True)
class Executor:
    run_task: RunTask
    clear_items: ClearItems
    announce: Announce
    default_timeout: float

    def handlers(self) -> dict[str, Handler]:
        return {"task": self._task, "gather": self._gather, "report": self._report}

    async def _task(self, claim: Claim) -> None:
        node = await Node.load(claim, claim.cargo)
        attempt = Attempt(node)
        log_ids.set({"run": node.run, "task": node.id})
        try:
            if claim.set_aside:
                raise PermanentError(f"It was set aside after its worker died {CRASHES_ALLOWED} times running it.")
            await self._settle(attempt)
        except Interrupted as interruption:
            await self._interrupted(attempt, interruption)
        except Exception as error:
            await self._failed(attempt, error)

    async def _settle(self, attempt: Attempt) -> None:
        for _ in range(_CONFLICT_ROUNDS):
            try:
                return await self._attempt(attempt)
            except ConflictError:
                attempt.node.blobs.discard()
                attempt.node.claim.conflicted = True
        raise PermanentError("The records that it changes kept changing under it.")

    async def _work(self, attempt: Attempt) -> Finished | Parked | list[Change]:
        node, task = attempt.node, attempt.node.task
        if node.header.pausable and (parking := await pausing.parking(node)):
            return parking
        values = await node.values()
        if task.when is not None and not task.filters_items and not task.when.holds(values):
            return node.skipping()
        if task.each is not None:
            items = containers.items_of(task, values)
            cleared = await self.clear_items(attempt, values, items)
            return cleared if isinstance(cleared, Parked) else [*cleared, *containers.opening(node, items)]
        if task.workflow is not None:
            return containers.opening(node, None)
        return await self.run_task(attempt, values)

    async def _attempt(self, attempt: Attempt) -> None:
        node, claim = attempt.node, attempt.node.claim
        timeout = node.task.timeout or self.default_timeout
        if node.header.seconds is not None:
            activated = int(await claim.store.read("HGET", run_key(node.run), "activated"))
            if (left := node.header.seconds - (claim.now - activated) / 1000) <= 0:
                raise _out_of_time(node)
            timeout, attempt.ends_the_runs_time = min(timeout, left), left < timeout
        result = await claim.interruptibly(partial(self._work, attempt), timeout)
        if isinstance(result, Finished):
            ending = node.succeeding(result.output, result.outside, result.shown)
            await claim.finish([*result.changes, *ending], cancellable=result.has_effects)
            log.info("task succeeded")
        elif isinstance(result, Parked):
            mark = node.marking("uncertain" if result.uncertain else "waiting", {"question": result.question})
            await claim.finish([*result.changes, mark], cancellable=True)
            log.info("task is waiting for an answer")
        else:
            await claim.finish(result, cancellable=True)

    async def _interrupted(self, attempt: Attempt, interruption: Interrupted) -> None:
        node = attempt.node
        if interruption.reason == "fenced":
            raise interruption
        if interruption.reason == "cancelled":
            note = "It was stopped in the middle of a write, which may have happened."
            await node.claim.finish([*attempt.on_failure, *node.cancelling(note if attempt.write_in_doubt else None)])
            log.info("task cancelled")
        elif interruption.reason == "shutdown" or attempt.write_in_doubt:
            # The next claim finds the write begun and not ended, and asks the user.
            await node.claim.requeue([node.marking("queued")])
        elif attempt.ends_the_runs_time:
            await self._failed(attempt, _out_of_time(node))
        else:
            timeout = duration(node.task.timeout or self.default_timeout)
            await self._failed(attempt, IntentError(f"It took longer than {timeout}."))

    async def _failed(self, attempt: Attempt, error: Exception) -> None:
        node, message = attempt.node, explain(error)
        claim, changes = node.claim, attempt.on_failure
        # A role has already tried its model and its tools again.
        retries = node.task.retries or 0 if node.task.role else node.task.retries
        if attempt.may_repeat and (pause := pause_before_retry(error, claim.failures, retries)) is not None:
            delay = pause + min(pause, 60) * random.uniform(0, 0.25)
            mark = node.marking("queued", {"error": storable(message)})
            await claim.requeue([*changes, mark], delay=delay, failed=True)
            log.warning("task will be tried again", error=message, delay=round(delay, 2))
        else:
            ending = node.halting(message) if isinstance(error, BudgetError) else node.failing(message)
            await claim.finish([*changes, *ending])
            log.warning("task failed", error=message)

    async def _gather(self, claim: Claim) -> None:
        size, broken, cargo = claim.cargo
        node = await Node.load(claim, cargo)
        try:
            await claim.finish(await containers.gathering(node, int(size), int(broken)))
        except PermanentError as error:
            await claim.finish(node.failing(str(error)))

    async def _report(self, claim: Claim) -> None:
        run, (packed_header, broken) = claim.ids[0], claim.cargo
        log_ids.set({"run": run})
        header = await load_header(Blobs(claim.store, run_key(run)), packed_header)
        ending = Ending("failed") if claim.set_aside else await conclude(claim.store, run, header, int(broken))
        while not claim.released:
            news = () if claim.set_aside else await self.announce(run, header, ending)
            try:
                await claim.finish([*ending.changes, *news, ("end_run", run, ending.status)], cancellable=True)
                log.info("run ended", status=ending.status)
            except ConflictError:
                continue
            except Interrupted as interruption:
                if interruption.reason != "cancelled":
                    raise
                await claim.finish([])


def _out_of_time(node: Node) -> BudgetError:
    return BudgetError(f"The run's budget of {duration(node.header.seconds or 0)} is used up.")
