import asyncio
from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field

from intents import limits
from intents.base import Value
from intents.parsing import parse_workflow
from runtime import run_control
from runtime.launching import index_of
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import Label, Offset, answer, parse_body, promptly, read_body
from runtime.web.description import takes
from workers.changes import Change, ConflictError, submit
from workers.graph import views
from workers.signals import Signals
from workers.store import Store

Wait = Annotated[float, Query(ge=0, le=86400)]

_IN_A_THREAD_FROM = 64 * 1024


class NewRun(Value):
    workflow: Any = Field(description="An object with a list of 'tasks'")
    input: dict[str, Any] | None = None
    user: Label | None = None
    conversation: Label | None = Field(default=None, description="Where to announce the result, if anywhere")
    approve: bool = Field(default=False, description="Approve its writes now, where the user may")


class Started(BaseModel):
    id: str


class Runs(BaseModel):
    runs: list[views.RunView]
    total: int


async def visible_run(request: Request, store: Store, run: str) -> views.RunView:
    view = await views.summary(store, run) if run.isalnum() else None
    if view is None or not caller_of(request).may_see(view.user):
        raise HTTPException(404, f"There is no run '{run[:100]}'. It may have expired.")
    return view


def add_routes(router: APIRouter, services: Services, signals: Signals) -> None:
    store = services.store

    async def find(request: Request, run: str) -> views.RunView:
        async with promptly():
            return await visible_run(request, store, run)

    async def show(
        request: Request, run: str, wait: float, *, tree: bool = False, just_started: bool = False
    ) -> Response:
        async def ended() -> views.RunView | None:
            view = await views.summary(store, run)
            return view if view is not None and view.status in views.ENDED else None

        view = None if just_started else await find(request, run)
        if wait and (view is None or view.status not in views.ENDED):
            try:
                async with asyncio.timeout(wait):
                    view = await signals.until(f"run:{run}", ended)
            except TimeoutError:
                view = None
        async with promptly():
            return answer(await views.with_tasks(store, view or await find(request, run), tree=tree))

    @router.post(
        "/api/runs",
        status_code=202,
        response_model=Started,
        responses={200: {"model": views.RunView}},
        openapi_extra=takes(NewRun),
    )
    async def start_run(request: Request, wait: Wait = 0) -> Response:
        """Check a workflow and start it. A refusal names every fault. With `wait`, answers as GET would."""
        body = await read_body(request, limits.WORKFLOW_BYTES)
        new = parse_body(NewRun, body)
        caller = caller_of(request)
        await caller.check_conversation(store, new.conversation, to_write=True)
        run, catalogue = run_control.new_run(), (await services.loader.current()).catalogue
        async with promptly():
            origin, now = await run_control.origin_of(services, run, caller.speaking_as(new.user), new.conversation)
        origin = caller.signing(origin)

        def prepare() -> list[Change]:
            workflow, announce = parse_workflow(new.workflow, new.input or {}, catalogue), new.conversation is not None
            return run_control.starting(services, workflow, origin, now, announce=announce, approve=new.approve)

        changes = prepare() if len(body) < _IN_A_THREAD_FROM else await asyncio.to_thread(prepare)
        async with promptly():
            await submit(store, changes)
        return await show(request, run, wait, just_started=True) if wait else answer(Started(id=run), 202)

    @router.get("/api/runs")
    async def list_runs(
        request: Request,
        status: views.Phase | None = None,
        offset: Offset = 0,
        limit: Annotated[int, Query(ge=1, le=1000)] = 20,
    ) -> Runs:
        """Unfinished runs, then ended ones, newest first, without their tasks. A member gets their own."""
        index = index_of(caller_of(request).user)
        async with promptly():
            runs, total = await views.recent(store, index, status, offset, limit, services.settings.retention_ms)
        return Runs(runs=runs, total=total)

    @router.get("/api/runs/{run}", response_model=views.RunView)
    async def show_run(request: Request, run: str, wait: Wait = 0, tree: bool = False) -> Response:
        """A run and its tasks. `wait` holds the answer for up to that many seconds, until the run ends."""
        return await show(request, run, wait, tree=tree)

    @router.post("/api/runs/{run}/cancel")
    async def cancel_run(request: Request, run: str) -> views.RunView:
        """Interrupt the running tasks, and start no more."""
        async with promptly():
            await run_control.cancel(services, await find(request, run))
        return await find(request, run)

    @router.post("/api/runs/{run}/retry")
    async def retry_run(request: Request, run: str) -> views.RunView:
        """Go on from the tasks that failed or were cancelled. What worked is not run again."""
        async with promptly():
            await run_control.retry(services, await find(request, run))
        return await find(request, run)

    @router.post("/api/runs/{run}/{action}")
    async def steer_run(request: Request, run: str, action: Literal["pause", "resume"]) -> views.RunView:
        """Pause a semi-attended run between its tasks, or let it go on."""
        async with promptly():
            while True:
                with suppress(ConflictError):
                    await submit(store, await run_control.steering(store, await find(request, run), action))
                    return await find(request, run)
