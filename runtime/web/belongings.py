"""A user's schedules and memories. A change to them is the same intent as in chat, under the same rules."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from intents import limits
from intents.base import Intent, Value
from intents.errors import DeniedError
from intents.memory import Forget, Memory, Remember
from intents.schedules import CancelSchedule, ChangeSchedule, Scheduled
from runtime.channels import users
from runtime.channels.places import channel_of
from runtime.memories import MemoryBank
from runtime.processor.processor import as_run, perform
from runtime.processor.questions import Park
from runtime.processor.reply import render
from runtime.processor.work import Work
from runtime.schedules.records import Stored, repetition, schedules_of
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import Limit, Offset, parse_body, promptly, read_body
from runtime.web.description import takes
from runtime.web.request_work import work_for
from workers.changes import ConflictError

_MATCHES = 100


class Listed(Scheduled):
    repeats: str | None
    channel: str | None
    run: str | None
    """The last that it started."""
    failures: int


class SchedulePage(BaseModel):
    schedules: list[Listed]
    total: int


class MemoryPage(BaseModel):
    memories: list[Memory]
    total: int


class Wanted(Value):
    intent: Annotated[Remember | Forget | CancelSchedule | ChangeSchedule, Field(discriminator="type")]


class Done(BaseModel):
    reply: str
    held: bool
    """Whether a rule wants approval first. The change is then a run that waits for it."""


def add_routes(router: APIRouter, services: Services) -> None:
    store = services.store

    @router.get("/api/schedules")
    async def list_schedules(request: Request, offset: Offset = 0, limit: Limit = 20) -> SchedulePage:
        """The caller's, soonest first, and then those that are paused."""
        user = caller_of(request).user
        async with promptly():
            found = [each.value for each in (await schedules_of(user).all(store)).values()]
            zone = await users.zone_of(store, user) or services.settings.timezone
        found.sort(key=lambda each: (each.schedule.paused, each.due_ms, each.schedule.id))
        return SchedulePage(
            schedules=[_listed(each, zone) for each in found[offset : offset + limit]], total=len(found)
        )

    @router.get("/api/memories")
    async def list_memories(
        request: Request, q: Annotated[str, Query(max_length=2000)] = "", offset: Offset = 0, limit: Limit = 20
    ) -> MemoryPage:
        """The caller's, newest first, or the 100 that fit `q` best."""
        bank = MemoryBank(store, caller_of(request).user)
        async with promptly():
            if not q.strip():
                return MemoryPage(memories=await bank.latest(limit, offset), total=await bank.size())
            found = await bank.search(q, _MATCHES)
        return MemoryPage(memories=found[offset : offset + limit], total=len(found))

    @router.post("/api/intents", openapi_extra=takes(Wanted))
    async def perform_intent(request: Request) -> Done:
        """Remember or forget something, or cancel or change a schedule."""
        intent = parse_body(Wanted, await read_body(request, limits.MESSAGE_BYTES)).intent
        async with promptly():
            while True:
                with suppress(ConflictError):
                    return await _performed(await work_for(services, caller_of(request), unattended=False), intent)


async def _performed(work: Work, intent: Intent) -> Done:
    """It acts as the role that would do this in chat, so that a rule for that role holds here too."""
    role, held = await _role_for(work, intent), False
    if work.services.settings.for_role(role).disabled or work.services.rules.bars(role, work.origin):
        raise DeniedError(f"The role '{role}' is switched off, or not allowed for this user.")
    work.acting.append((role, None))
    try:
        await perform(work, intent, "change", "post")
    except Park:  # a request cannot wait for an answer, and a run can
        held, work.parts = True, {}
        await perform(work, as_run(intent), "run", "post")
    except DeniedError:
        await work.save()
        raise
    await work.save(staged=True)
    return Done(reply=render(work.unsaid()), held=held)


async def _role_for(work: Work, intent: Intent) -> str:
    if not isinstance(intent, CancelSchedule | ChangeSchedule):
        return "memory"
    first = intent.ids[0] if isinstance(intent, CancelSchedule) else intent.id
    found = await schedules_of(work.origin.user).get(work.services.store, first)
    return "timer" if found and found.value.schedule.kind == "timer" else "reminder"


def _listed(stored: Stored, zone: str) -> Listed:
    return Listed(
        **dict(stored.schedule),
        repeats=repetition(stored, zone) or None,
        channel=channel_of(stored.origin.conversation),
        run=stored.run,
        failures=stored.failures,
    )
