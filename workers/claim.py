"""A job that this worker holds, and the only way to commit on its behalf."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic_core import from_json

from intents.errors import TransientError
from workers.changes import Change, ConflictError, refusal
from workers.journal import Journal
from workers.scripts import LEASE_MS, RECORD, RECORD_TASK
from workers.store import Store, StoreFullError, pairs

Reason = Literal["cancelled", "timeout", "shutdown", "fenced"]

T = TypeVar("T")

CRASHES_ALLOWED = 3


class Interrupted(BaseException):
    """The job must stop. Not an Exception, so that a role's or performer's own handlers let it through."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


class Lease(NamedTuple):
    job: str
    token: str

    async def is_over(self, store: Store) -> bool:
        """Whether its holder can never commit again."""
        body = await store.read("GET", f"arq:job:{self.job}")
        return body is None or from_json(body).get("token") != self.token


class Claim:
    def __init__(self, store: Store, now: int, described: list[Any], asked_at: float) -> None:
        self.body: str = described[0]
        job = from_json(self.body)
        self.store = store
        self.now = now
        self.id: str = job["id"]
        self.function: str = job["f"]
        self.ids: list[str] = job["a"]
        self.owner: str | None = job.get("owner")
        self.in_line: bool = "line" in job
        self.failures: int = job["failures"]
        self.crashes: int = job["orphans"]
        self.pool: str = "suspects" if self.crashes == CRASHES_ALLOWED - 1 else job["pool"]
        self.token: str = job["token"]
        self.journal = Journal(self.id, self.owner, pairs(described[2]) if described[2] else {})
        self.cargo: list[Any] = described[3]
        self.held_at = asked_at
        """A moment, by the monotonic clock, from which the lease is known to run."""
        self.released = False
        self.conflicted = False
        """A commit of this job has met a conflict, so what it had read is stale."""
        self.may_follow = False
        self.successor: Claim | None = None
        self._reason: Reason | None = "cancelled" if described[1] else None
        self._exposed: asyncio.Task[Any] | None = None

    @property
    def lease(self) -> Lease:
        return Lease(self.id, self.token)

    @property
    def set_aside(self) -> bool:
        """It has brought down its worker too often: report it, and do not run it."""
        return self.crashes >= CRASHES_ALLOWED

    def interrupt(self, reason: Reason) -> None:
        self._reason = self._reason or reason
        if self._exposed is not None:
            self._exposed.cancel()
            self._exposed = None

    async def interruptibly(self, work: Callable[[], Awaitable[T]], timeout: float) -> T:
        """Only this is interrupted, so a job's last commit is never cut off."""
        if time.monotonic() - self.held_at > LEASE_MS / 1000:  # frozen or cut off: it may be another's by now
            await self.commit([], cancellable=True)
        if self._reason is not None:
            raise Interrupted(self._reason)
        task = self._exposed = asyncio.current_task()
        assert task is not None
        timer = task.get_loop().call_later(timeout, self.interrupt, "timeout")
        try:
            return await work()
        except asyncio.CancelledError:
            if self._exposed is None and self._reason is not None:
                raise Interrupted(self._reason) from None
            if task.cancelling():
                raise
            raise TransientError("Something that it was waiting for was cancelled.") from None
        finally:
            timer.cancel()
            if self._exposed is None:
                task.uncancel()
            self._exposed = None

    async def commit(self, changes: Sequence[Change], *, cancellable: bool) -> None:
        """Commit, and keep the job. If `cancellable`, a cancelled turn or run refuses the changes."""
        await self._send(changes, {"cancellable": cancellable})

    async def finish(self, changes: Sequence[Change], *, cancellable: bool = False) -> None:
        request = {"finish": True, "cancellable": cancellable, "follow": self.may_follow}
        asked_at = time.monotonic()
        answer = await self._send(changes, request)
        self.released = True
        if answer[1]:
            self.successor = Claim(self.store, answer[2], answer[1], asked_at)

    async def finish_with(self, decide: Callable[[], Awaitable[Sequence[Change]]]) -> None:
        """Finish with the changes that `decide` gives. After a conflict it is asked again."""
        while not self.released:
            with suppress(ConflictError):
                await self.finish(await decide())

    async def requeue(
        self, changes: Sequence[Change] = (), *, delay: float = 0, failed: bool = False, crashed: bool = False
    ) -> None:
        how = {"delay": int(delay * 1000), "failures": int(failed), "orphans": int(crashed)}
        await self._send(changes, {"requeue": how})
        self.released = True

    async def _send(self, changes: Sequence[Change], request: dict[str, Any]) -> list[Any]:
        request |= {"job": self.id, "token": self.token, "changes": changes}
        while True:
            try:
                answer: list[Any] = await self.store.run(RECORD_TASK if self.pool == "tasks" else RECORD, request)
            except StoreFullError:
                await asyncio.sleep(0.5)  # the work is done, so it waits for room rather than being lost
                continue
            if answer[0] == "done":
                return answer
            raise Interrupted(answer[0]) if answer[0] in ("fenced", "cancelled") else refusal(answer, changes)
