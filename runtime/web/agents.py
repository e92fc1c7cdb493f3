"""Saving, finding and sharing agents."""

import asyncio
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, model_validator

from intents import limits
from intents.agents.definition import AgentId, Definition, SavedAgent, Status
from intents.agents.fields import Camel
from intents.agents.wiring import Wiring, wire
from runtime.library.names import role_name
from runtime.saved import editing, files, records, shelves
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import STRICT_QUERY, Label, Limit, Offset, answer, parse_body, promptly, read_body
from runtime.web.description import takes

Version = Annotated[int | None, Query(ge=1, le=1_000_000)]

_READ_ONLY = {
    field.alias for name, field in SavedAgent.model_fields.items() if name not in (*Definition.model_fields, "status")
}


class Written(Definition):
    """What the daemon adds to an agent is passed over, so one that was read can be sent back."""

    status: Status = Field(default="draft", description='On creating it, "published" also publishes it')
    user: Label | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_what_was_added(cls, given: Any) -> Any:
        return {key: each for key, each in given.items() if key not in _READ_ONLY} if isinstance(given, dict) else given


class Page(Camel):
    agents: list[SavedAgent]
    total: int


class Versions(BaseModel):
    versions: list[SavedAgent]
    total: int


def add_routes(router: APIRouter, services: Services) -> None:
    store = services.store

    async def written(request: Request, user: str | None) -> tuple[Written, str]:
        body = parse_body(Written, await read_body(request, 4 * limits.AGENT_BYTES))
        await services.loader.current()
        async with promptly():
            return body, await caller_of(request).admitted_as(store, body.user or user)

    @router.post("/api/agents", status_code=201, response_model=SavedAgent, openapi_extra=takes(Written))
    async def create_agent(request: Request, user: Label | None = None) -> Response:
        """Save a new agent. A refusal names every fault."""
        body, author = await written(request, user)
        async with promptly():
            return answer(
                await editing.save(services, body.definition, author, publish=body.status == "published"), 201
            )

    @router.get("/api/agents", response_model=Page, dependencies=STRICT_QUERY)
    async def list_agents(
        request: Request,
        scope: Literal["mine", "marketplace"] = "mine",
        sort: shelves.Order | None = None,
        q: Annotated[str, Query(max_length=200)] = "",
        offset: Offset = 0,
        limit: Limit = 20,
        user: Label | None = None,
    ) -> Response:
        """The user's own agents, newest first, or the published public ones, most used first."""
        reader, is_public = caller_of(request).speaking_as(user), scope == "marketplace"
        order = sort or ("uses" if is_public else "createdAt")
        async with promptly():
            ids, total = await shelves.page(store, shelves.PUBLIC if is_public else reader, order, q, offset, limit)
            return answer(Page(agents=await shelves.loaded(store, ids, reader, published=is_public), total=total))

    @router.post("/api/agents/check", response_model=Wiring, openapi_extra=takes(Written))
    async def check_agent(request: Request, agent: AgentId | None = None, user: Label | None = None) -> Response:
        """Where each field comes from, and what would keep it from being saved, as a new agent or as `agent`."""
        body, author = await written(request, user)
        async with promptly():
            return answer((await editing.examined(services, body.definition, author, agent or "")).wiring)

    @router.post(
        "/api/agents/import",
        status_code=201,
        response_model=SavedAgent,
        openapi_extra=takes(files.AgentFile),
    )
    async def import_agent(request: Request, user: Label | None = None) -> Response:
        """Make a private draft from an exported file."""
        file = parse_body(files.AgentFile, await read_body(request, limits.WORKFLOW_BYTES))
        await services.loader.current()
        async with promptly():
            author = await caller_of(request).admitted_as(store, user)
        return answer(await files.imported(services, file, author), 201)

    @router.get("/api/agents/{agent}", response_model=SavedAgent)
    async def show_agent(request: Request, agent: str, version: Version = None, user: Label | None = None) -> Response:
        """Its author gets the latest version, and others the latest that is published."""
        async with promptly():
            return answer(await records.found(store, agent, caller_of(request).speaking_as(user), version))

    @router.put("/api/agents/{agent}", response_model=SavedAgent, openapi_extra=takes(Written))
    async def update_agent(request: Request, agent: str, user: Label | None = None) -> Response:
        """Replace its draft. After a published version, this starts the next one."""
        body, author = await written(request, user)
        async with promptly():
            return answer(await editing.save(services, body.definition, author, agent))

    @router.post(
        "/api/agents/{agent}/publish",
        response_model=SavedAgent,
    )
    async def publish_agent(request: Request, agent: str, user: Label | None = None) -> Response:
        """Freeze its draft, and make that the version that runs."""
        await services.loader.current()
        async with promptly():
            return answer(await editing.save(services, None, caller_of(request).speaking_as(user), agent, publish=True))

    @router.delete("/api/agents/{agent}", status_code=204)
    async def delete_agent(request: Request, agent: str, user: Label | None = None) -> None:
        """Agents that have it as a step go on working."""
        async with promptly():
            await editing.delete(store, agent, caller_of(request).speaking_as(user))

    @router.get("/api/agents/{agent}/versions", response_model=Versions)
    async def list_versions(
        request: Request, agent: str, offset: Offset = 0, limit: Limit = 20, user: Label | None = None
    ) -> Response:
        """Newest first. Those that the user may not see are left out of their page."""
        reader = caller_of(request).speaking_as(user)
        async with promptly():
            latest = (await records.found(store, agent, reader)).version
            wanted = range(latest, 0, -1)[offset : offset + limit]
            found = await asyncio.gather(*(records.visible(store, agent, reader, each) for each in wanted))
        return answer(Versions(versions=[each for each in found if each], total=latest))

    @router.get("/api/agents/{agent}/wiring", response_model=Wiring)
    async def show_wiring(request: Request, agent: str, version: Version = None, user: Label | None = None) -> Response:
        """Where each of its fields comes from when it runs, even if a step's agent is private or has been deleted."""
        async with promptly():
            found = await records.found(store, agent, caller_of(request).speaking_as(user), version)
            used = await records.used_by(store, found, None, found.agent_id)
        return answer(await asyncio.to_thread(wire, found, used))

    @router.get("/api/agents/{agent}/export", response_model=files.AgentFile)
    async def export_agent(
        request: Request, agent: str, version: Version = None, user: Label | None = None
    ) -> Response:
        """One file that holds it and the agents that it uses."""
        reader = caller_of(request).speaking_as(user)
        async with promptly():
            file = await files.exported(store, await records.found(store, agent, reader, version), reader)
        name = f'attachment; filename="{role_name(file.agent.name) or "agent"}.agent.json"'
        return Response(
            file.model_dump_json(indent=2), media_type="application/json", headers={"Content-Disposition": name}
        )
