"""The edits that a canvas makes to the draft of a conversation with the builder."""

import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import AfterValidator, Field

from intents import limits
from intents.agents.building import Building, Said
from intents.agents.definition import Definition
from runtime.processor.reply import Part, render
from runtime.saved import buildings, records
from runtime.saved.buildings import Buildings
from runtime.services import Services
from runtime.web.builder_sessions import AsUser, Session, new_session, read_as, shown, start
from runtime.web.common import Label, promptly
from runtime.web.description import takes
from workers.changes import Change, ConflictError, submit

Changing = Callable[[Building, int], Awaitable[tuple[Building, list[Change]]]]


def _within_limit(draft: Definition) -> Definition:
    if len(draft.model_dump_json()) > limits.AGENT_BYTES:
        raise ValueError(f"an agent may be at most {limits.AGENT_BYTES // 1024} kB")
    return draft


class _WithDraft(AsUser):
    draft: Annotated[Definition, AfterValidator(_within_limit)]


class NewDraft(_WithDraft):
    id: Label | None = None


class ChangedDraft(_WithDraft):
    revision: int


class Saving(AsUser):
    publish: bool = False
    revision: int
    replace: bool = Field(default=False, description="Even if the agent has been changed elsewhere")


def add_routes(router: APIRouter, services: Services) -> None:
    @router.post("/api/agents/chat/draft", response_model=Session, openapi_extra=takes(NewDraft))
    async def start_from_draft(request: Request, user: Label | None = None) -> Response:
        """Start a conversation from a draft that was made by hand. A repeated `id` is the same conversation."""
        body, author = await read_as(services, NewDraft, request, user)
        building = Building(session_id=new_session(author, "draft", body.id)).with_draft(body.draft)
        async with promptly():
            await start(services, author, building)
            return await shown(services, author, building.session_id)

    @router.put(
        "/api/agents/chat/{session}/draft",
        response_model=Session,
        openapi_extra=takes(ChangedDraft),
    )
    async def replace_draft(request: Request, session: str, user: Label | None = None) -> Response:
        """Replace the draft, which may still have faults in its wiring."""
        body, author = await read_as(services, ChangedDraft, request, user)

        async def replacing(building: Building, now_ms: int) -> tuple[Building, list[Change]]:
            return building.edited_by_hand(body.draft, records.instant(now_ms)), []

        return await _change(services, author, session, body.revision, replacing)

    @router.post("/api/agents/chat/{session}/save", response_model=Session, openapi_extra=takes(Saving))
    async def save_draft(request: Request, session: str, user: Label | None = None) -> Response:
        """Save the draft as an agent, or as the next version of the one that it is about."""
        body, author = await read_as(services, Saving, request, user)

        async def saving(building: Building, now_ms: int) -> tuple[Building, list[Change]]:
            own = Buildings(services, author)
            saved, receipt, changes = await own.saving(
                building, secrets.token_hex(16), now_ms, publish=body.publish, replace=body.replace
            )
            said = Said(sender="agent", text=render([Part("receipt", receipt)]), at=records.instant(now_ms))
            return buildings.with_messages(saved, said), changes

        return await _change(services, author, session, body.revision, saving)


async def _change(services: Services, user: str, session: str, revision: int, changing: Changing) -> Response:
    own = Buildings(services, user)
    async with promptly():
        while True:
            (version, building), now = await own.found(session), await services.store.now()
            if building.revision != revision:
                raise HTTPException(409, f"The draft has changed meanwhile, and is at revision {building.revision}.")
            changed, changes = await changing(building, now)
            with suppress(ConflictError):
                await submit(services.store, [*changes, *await own.keeping(changed, version, now)])
                return await shown(services, user, session)
