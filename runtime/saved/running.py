"""An agent's runs: the workflow to start, and what each step did."""

import asyncio
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from intents.agents.actions import CheckFields
from intents.agents.compiling import asking_task, compile_agent, held_workflows, input_node
from intents.agents.definition import Definition, SavedAgent
from intents.agents.fields import Camel, checked
from intents.agents.wiring import wire
from intents.errors import DeniedError, InvalidWorkflowError
from intents.origin import Origin
from intents.recurrence import zone_of
from intents.validation import workflow_faults
from intents.workflow import WorkflowIntent
from runtime.channels import users
from runtime.saved import records, shelves
from runtime.services import Services
from workers.changes import Change, command, set_fields
from workers.graph import details, views
from workers.graph.layout import run_key
from workers.store import Store

_ABOUT = "agent"


class Prepared(NamedTuple):
    workflow: WorkflowIntent
    outside: bool
    """Whether a part of it was written by someone other than the caller and the owner."""
    changes: list[Change]


class StepRun(Camel):
    step_id: str
    name: str
    status: views.TaskStatus
    input: dict[str, Any] | None
    output: Any
    latency_ms: int | None
    error: str | None


class AgentRun(Camel):
    id: str
    agent_id: str | None
    """None for a draft that was only tried."""
    version: int | None
    name: str
    started_by: str
    started_by_name: str
    status: views.RunStatus
    started_at: datetime
    ended_at: datetime | None
    input: Any
    output: Any
    error: str | None
    steps: list[StepRun]


async def prepared(
    services: Services, run: str, agent: Definition, given: Mapping[str, Any], origin: Origin, now_ms: int
) -> Prepared:
    """A definition that is no saved agent's must have been examined."""
    saved = agent if isinstance(agent, SavedAgent) else None
    if faults := (values := checked(agent.input_schema, given)).faults:
        raise InvalidWorkflowError(faults, "input")
    used = await records.used_by(services.store, agent, None, saved.agent_id if saved else "")
    involved = [*([saved] if saved else []), *used.values()]
    for each in involved:
        if each.command and services.rules.bars(each.command, origin):
            raise DeniedError(f"The agent /{each.command} is not allowed here, by a rule in the settings.")
    now, names = (
        datetime.fromtimestamp(now_ms // 1000, zone_of(origin.zone)),
        await users.names_of(services.store, [origin.user]),
    )
    caller = {
        "currentUserId": origin.user,
        "currentUserName": origin.name or names[origin.user],
        "now": now.isoformat(),
        "today": now.date().isoformat(),
        "timezone": origin.zone,
    }

    def build() -> WorkflowIntent:
        # A draft that it uses may have changed, and a connector may be gone.
        if not (faults := [fault for each in (agent, *used.values()) for fault in wire(each, used).faults]):
            workflow = compile_agent(agent, used, values.values, caller)
            if not (faults := workflow_faults(workflow, services.loader.library.catalogue)):
                return workflow
        raise InvalidWorkflowError(faults, "agent")

    workflow = await asyncio.to_thread(build)
    about: dict[str, Any] = {"steps": {step.step_id: input_node(step) for step in agent.steps}}
    about["closed"] = [path for each, path in held_workflows(agent, used) if not each.is_open_to(origin.user)]
    changes = []
    if saved:
        about |= {"agentId": saved.agent_id, "version": saved.version}
        changes += shelves.using(saved.agent_id, saved.author_id, now_ms)
        for key in (_runs_key(saved.agent_id, None), _runs_key(saved.agent_id, origin.user)):
            changes.append(command("ZADD", key, now_ms, run))
            changes.append(command("ZREMRANGEBYSCORE", key, 0, now_ms - 2 * services.settings.retention_ms))
    changes.append(set_fields(run_key(run), {_ABOUT: to_json(about).decode()}))
    return Prepared(workflow, any(each.author_id not in (origin.user, users.OWNER) for each in involved), changes)


async def is_an_agents(store: Store, run: str) -> bool:
    return bool(await store.read("HEXISTS", run_key(run), _ABOUT))


async def closed_parts(store: Store, run: str) -> tuple[str, ...]:
    """How the paths start of the tasks that would give another user's private agent away to the run's user."""
    about = await store.read("HGET", run_key(run), _ABOUT)
    return tuple(from_json(about)["closed"]) if about else ()


async def runs_of(store: Store, agent: str, user: str | None, offset: int, limit: int) -> tuple[list[AgentRun], int]:
    """Newest first, and how many there are. With no user, everyone's."""
    return await views.indexed(store, _runs_key(agent, user), offset, limit, lambda run: shown(store, run))


async def shown(store: Store, run: str) -> AgentRun | None:
    view, about = await asyncio.gather(views.summary(store, run), store.read("HGET", run_key(run), _ABOUT))
    if view is None or about is None:
        return None
    about, view = from_json(about), await views.with_tasks(store, view)
    if not view.tasks:
        return None
    steps = await asyncio.gather(*(_step(store, view, step, node) for step, node in about["steps"].items()))
    failures = (f"{task.name}: {task.error}" for task in view.tasks.values() if task.status == "failed")
    return AgentRun(
        id=run,
        agent_id=about.get("agentId"),
        version=about.get("version"),
        name=view.name,
        started_by=view.user,
        started_by_name=(await users.names_of(store, [view.user]))[view.user],
        status=view.status,
        started_at=records.instant(view.began),
        ended_at=records.instant(view.ended) if view.ended else None,
        input=await details.input_of(store, run),
        output=view.output,
        error=view.error or next(failures, None),
        steps=steps,
    )


async def _step(store: Store, view: views.RunView, step: str, node: str) -> StepRun:
    task, asking = view.tasks[step], view.tasks.get(asking_task(step))
    given = None
    if task.began is not None and (arguments := await details.arguments_of(store, view.id, node)) is not None:
        check = CheckFields.model_construct(**arguments)
        found = checked(check.specs, check.values)
        given = found.values | {name: check.values[name] for name in found.wrong}
    state = asking if asking and asking.status in ("waiting", "failed") else task
    return StepRun(
        step_id=step,
        name=task.name,
        status=state.status,
        input=given,
        output=task.output,
        latency_ms=task.ended - task.began if task.ended and task.began else None,
        error=state.error,
    )


def _runs_key(agent: str, user: str | None) -> str:
    return f"{records.agent_key(agent)}:runs" + (f":{user}" if user else "")
