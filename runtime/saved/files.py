"""An agent as a file, with the agents that it uses."""

import secrets
from contextlib import suppress
from typing import Any, Literal

from pydantic import Field, model_validator

from intents import limits
from intents.agents.definition import AgentId, AgentStep, Definition, SavedAgent, Version
from intents.agents.fields import Camel
from intents.errors import InvalidWorkflowError, PermanentError
from intents.wording import one_line
from runtime.saved import editing, records
from runtime.services import Services
from workers.changes import Change, ConflictError, submit
from workers.store import Store


class Bundled(Camel):
    agent_id: AgentId
    version: Version | None
    agent: Definition


class AgentFile(Camel):
    format: Literal["intentd-agent/1"] = "intentd-agent/1"
    agent: Definition
    uses: tuple[Bundled, ...] = Field(default=(), max_length=limits.AGENT_STEPS_IN_ALL)
    """Each comes after those that it uses itself."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_agent(cls, given: Any) -> Any:
        return {"agent": given} if isinstance(given, dict) and not given.keys() & {"format", "agent"} else given


async def exported(store: Store, agent: SavedAgent, user: str) -> AgentFile:
    used, bundled = await records.used_by(store, agent, None, agent.agent_id), dict[object, Bundled]()

    async def add_those_of(definition: Definition) -> None:
        for step in records.agent_steps(definition):
            if (key := (step.agent_id, step.agent_version)) not in bundled:
                each = used[key]
                if not each.is_open_to(user):
                    raise PermanentError(f"It uses '{one_line(each.name)}', which is another user's and private.")
                await add_those_of(each)
                bundled[key] = Bundled(agent_id=step.agent_id, version=step.agent_version, agent=each.definition)

    await add_those_of(agent)
    return AgentFile(agent=agent.definition, uses=tuple(bundled.values()))


async def imported(services: Services, file: AgentFile, user: str) -> SavedAgent:
    """It becomes a private draft. Each agent that it uses and the user cannot see here becomes a private copy."""
    while True:
        with suppress(ConflictError):
            agent, changes = await _importing(services, file, user)
            await submit(services.store, changes)
            return agent


async def _importing(services: Services, file: AgentFile, user: str) -> editing.Saving:
    store, copies = services.store, dict[tuple[str, int | None], SavedAgent]()
    now, made, changes = await store.now(), list[SavedAgent](), list[Change]()

    def local(definition: Definition) -> Definition:
        steps = [
            step.model_copy(update={"agent_id": copy.agent_id, "agent_version": None})
            if isinstance(step, AgentStep) and (copy := copies.get((step.agent_id, step.agent_version)))
            else step
            for step in definition.steps
        ]
        return definition.with_steps(steps).model_copy(update={"visibility": "private"})

    async def add(definition: Definition, *, publish: bool) -> SavedAgent:
        name = editing.new_id(secrets.token_hex(16))
        at = now - len(file.uses) + len(made)  # each is listed as newer than the last
        saved = await editing.saving(
            services, name, local(definition), user, at, is_new=True, publish=publish, alongside=made
        )
        made.append(saved.agent)
        changes.extend(saved.changes)
        return saved.agent

    for each in file.uses:
        here = each.version and await records.visible(store, each.agent_id, user, each.version)
        if not (here and here.status == "published" and here.definition.model_dump() == each.agent.model_dump()):
            try:
                copies[each.agent_id, each.version] = await add(each.agent, publish=True)
            except InvalidWorkflowError as error:
                which = f"agent '{one_line(each.agent.name)}', which it uses,"
                raise InvalidWorkflowError(error.faults, which) from None
    return editing.Saving(await add(file.agent, publish=False), changes)
