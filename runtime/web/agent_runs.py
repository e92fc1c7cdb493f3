"""Running an agent, and looking at its runs."""

import asyncio
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from intents import limits
from intents.agents.definition import Definition, SavedAgent, Version
from intents.base import Value
from intents.errors import InvalidWorkflowError
from runtime import run_control
from runtime.saved import editing, records, running
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import STRICT_QUERY, Label, Limit, Offset, answer, parse_body, promptly, read_body
from runtime.web.description import takes
from runtime.web.runs import Started, Wait, visible_run
from workers.changes import submit
from workers.graph import views
from workers.signals import Signals


class _Start(Value):
    input: dict[str, Any] = Field(default_factory=dict)
    user: Label | None = None
    approve: bool = Field(default=False, description="Approve its writes now, where the user may")


class Use(_Start):
    version: Version | None = Field(default=None, description="By default the latest published, or else the draft")


class Trial(_Start):
    agent: Definition


class AgentRuns(BaseModel):
    runs: list[running.AgentRun]
    total: int


def add_routes(router: APIRouter, services: Services, signals: Signals) -> None:
    store = services.store
    started: dict[str, Any] = {
        "status_code": 202,
        "response_model": Started,
        "responses": {200: {"model": running.AgentRun}},
    }

    async def start(request: Request, agent: Definition, how: _Start, user: str, wait: float) -> Response:
        run = run_control.new_run()
        async with promptly():
            origin, now = await run_control.origin_of(services, run, user, None)
            origin = caller_of(request).signing(origin)
            if isinstance(agent, SavedAgent) and agent.command:  # so that a rule for its role holds here too
                origin = origin.model_copy(update={"roles": (agent.command,)})
            workflow, outside, changes = await running.prepared(services, run, agent, how.input, origin, now)
            launch = run_control.starting(
                services, workflow, origin, now, announce=False, approve=how.approve, outside=outside
            )
            await submit(store, [*launch, *changes])
        return await show(run, wait) if wait else answer(Started(id=run), 202)

    async def show(run: str, wait: float) -> Response:
        async def ended() -> bool | None:
            view = await views.summary(store, run)
            return view is None or view.status in views.ENDED or None

        with suppress(TimeoutError):
            if wait:
                await asyncio.wait_for(signals.until(f"run:{run}", ended), wait)
        async with promptly():
            if (found := await running.shown(store, run)) is None:
                raise HTTPException(404, f"Run {run} is not an agent's, or has expired.")
        return answer(found)

    @router.post("/api/agents/try", **started, openapi_extra=takes(Trial))
    async def try_agent(request: Request, wait: Wait = 0, user: Label | None = None) -> Response:
        """Run an agent that has not been saved."""
        trial = parse_body(Trial, await read_body(request, limits.WORKFLOW_BYTES))
        await services.loader.current()
        async with promptly():
            user = await caller_of(request).admitted_as(store, trial.user or user)
            if faults := (await editing.examined(services, trial.agent, user)).wiring.faults:
                raise InvalidWorkflowError(faults, "agent")
        return await start(request, trial.agent, trial, user, wait)

    @router.post("/api/agents/{agent}/run", **started, openapi_extra=takes(Use))
    async def run_agent(request: Request, agent: str, wait: Wait = 0, user: Label | None = None) -> Response:
        """Check the input and start a run. With `wait`, answers with the run, once it has ended or the time is up."""
        use = parse_body(Use, await read_body(request, limits.WORKFLOW_BYTES) or b"{}")
        await services.loader.current()
        async with promptly():
            user = await caller_of(request).admitted_as(store, use.user or user)
            found = await records.found(store, agent, user, use.version, to_run=True)
        return await start(request, found, use, user, wait)

    @router.get("/api/agents/runs/{run}", response_model=running.AgentRun)
    async def show_agent_run(request: Request, run: str, wait: Wait = 0) -> Response:
        """An agent's run, step by step."""
        async with promptly():
            await visible_run(request, store, run)
        return await show(run, wait)

    @router.get("/api/agents/{agent}/runs", response_model=AgentRuns, dependencies=STRICT_QUERY)
    async def list_agent_runs(
        request: Request, agent: str, offset: Offset = 0, limit: Limit = 20, user: Label | None = None
    ) -> Response:
        """The user's runs of it, newest first. The owner, unless speaking as someone, gets everyone's."""
        caller = caller_of(request)
        reader = caller.speaking_as(user)
        async with promptly():
            await records.found(store, agent, reader)
            whose = None if caller.is_owner and user is None else reader
            runs, total = await running.runs_of(store, agent, whose, offset, limit)
        return answer(AgentRuns(runs=runs, total=total))
