"""Conversations with the builder, and the edits that a canvas makes to their drafts."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import AfterValidator, Field

from intents import limits
from intents.agents.building import Building, Said, Stage, conversation_for
from intents.agents.definition import AgentId, Definition
from intents.agents.fields import Camel
from roles.builtin.builder import builder
from runtime.channels import conversations, inbox
from runtime.ids import short_id
from runtime.processor.reply import Part, render
from runtime.saved import buildings, records
from runtime.saved.buildings import Buildings, Listed
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import Label, Limit, Offset, Refusal, answer, parse_body, promptly, read_body, takes
from workers.changes import Change, ConflictError, submit
from workers.signals import Signals

_COMMAND = f"/{builder.name} "
_LATEST_LOGGED = 20
_REFUSED: dict[int | str, dict[str, Any]] = {409: {"model": Refusal}, 422: {"model": Refusal}}


def _within_limit(draft: Definition) -> Definition:
    if len(draft.model_dump_json()) > limits.AGENT_BYTES:
        raise ValueError(f"an agent may be at most {limits.AGENT_BYTES // 1024} kB")
    return draft


class _Body(Camel):
    user: Label | None = None


class BuilderMessage(_Body):
    message: str = Field(default="", max_length=limits.BUILDER_CHARACTERS)
    session_id: Label | None = None
    agent_id: AgentId | None = Field(default=None, description="With no session: the agent to start from")
    id: Label | None = None


class NewDraft(_Body):
    draft: Annotated[Definition, AfterValidator(_within_limit)]


class ChangedDraft(NewDraft):
    revision: int


class Saving(_Body):
    publish: bool = False
    revision: int


class _State(Camel):
    session_id: str
    stage: Stage
    draft: Definition | None
    revision: int
    agent_id: str | None


class BuilderReply(_State):
    message: str


class Session(_State):
    messages: list[Said]
    busy: bool


class Sessions(Camel):
    sessions: list[Listed]
    total: int


B = TypeVar("B", bound=_Body)
Changing = Callable[[Building, int], Awaitable[tuple[Building, list[Change]]]]


def add_routes(router: APIRouter, services: Services, signals: Signals) -> None:
    store = services.store

    async def read(model: type[B], request: Request, user: str | None) -> tuple[B, str]:
        body = parse_body(model, await read_body(request, 4 * limits.AGENT_BYTES))
        await services.loader.current()
        async with promptly():
            return body, await caller_of(request).admitted_as(store, body.user or user)

    @router.post("/api/agents/chat", response_model=BuilderReply, openapi_extra=takes(BuilderMessage))
    async def talk_to_builder(request: Request, user: Label | None = None) -> Response:
        """Send the builder a message and get its reply. A repeated `id` is the same turn."""
        body, author = await read(BuilderMessage, request, user)
        own = Buildings(services, author)
        session = body.session_id or _new_session(author, body.id)
        if body.session_id or not body.agent_id:  # an agent may be opened without a word
            inbox.check_message(body.message)
        async with promptly():
            if body.session_id:
                await own.found(session)
            elif body.agent_id:
                await _start(services, author, buildings.about(session, await own.own_agent(body.agent_id)))
            else:
                await _start(services, author, Building(session_id=session))
            origin = await inbox.accept(
                services,
                _COMMAND + body.message,
                channel="api",
                sender=author,
                conversation=conversation_for(author, session),
                message_id=body.id,
                signing=caller_of(request).signing,
            )
        turn = origin.request_id
        answered = await signals.until(f"turn:{turn}", lambda: inbox.answer_to(store, turn))
        async with promptly():
            return answer(BuilderReply(**_state((await own.found(session)).value), message=answered.reply))

    @router.get("/api/agents/chat", response_model=Sessions)
    async def list_sessions(
        request: Request,
        agentId: AgentId | None = None,
        offset: Offset = 0,
        limit: Limit = 20,
        user: Label | None = None,
    ) -> Response:
        """The user's conversations with the builder, or those about one agent, latest first."""
        async with promptly():
            listed, total = await Buildings(services, caller_of(request).speaking_as(user)).page(agentId, offset, limit)
        return answer(Sessions(sessions=listed, total=total))

    @router.post("/api/agents/chat/draft", response_model=Session, openapi_extra=takes(NewDraft))
    async def start_from_draft(request: Request, user: Label | None = None) -> Response:
        """Start a conversation from a draft that was made by hand."""
        body, author = await read(NewDraft, request, user)
        building = Building(session_id=_new_session(author, None)).with_draft(body.draft)
        async with promptly():
            await _start(services, author, building)
            return await _shown(services, author, building.session_id)

    @router.get("/api/agents/chat/{session}", response_model=Session)
    async def show_session(request: Request, session: str, user: Label | None = None) -> Response:
        """`busy` says that a message is still being answered."""
        async with promptly():
            return await _shown(services, caller_of(request).speaking_as(user), session)

    @router.put(
        "/api/agents/chat/{session}/draft",
        response_model=Session,
        responses=_REFUSED,
        openapi_extra=takes(ChangedDraft),
    )
    async def replace_draft(request: Request, session: str, user: Label | None = None) -> Response:
        """Replace the draft, which may still have faults in its wiring."""
        body, author = await read(ChangedDraft, request, user)

        async def replacing(building: Building, now_ms: int) -> tuple[Building, list[Change]]:
            return building.with_draft(body.draft), []

        return await _change(services, author, session, body.revision, replacing)

    @router.post(
        "/api/agents/chat/{session}/save", response_model=Session, responses=_REFUSED, openapi_extra=takes(Saving)
    )
    async def save_draft(request: Request, session: str, user: Label | None = None) -> Response:
        """Save the draft as an agent, or as the next version of the one that it is about."""
        body, author = await read(Saving, request, user)

        async def saving(building: Building, now_ms: int) -> tuple[Building, list[Change]]:
            own = Buildings(services, author)
            saved, receipt, changes = await own.saving(building, secrets.token_hex(16), now_ms, body.publish)
            said = Said(sender="agent", text=render([Part("receipt", receipt)]), at=records.instant(now_ms))
            return buildings.with_messages(saved, said), changes

        return await _change(services, author, session, body.revision, saving)

    @router.delete("/api/agents/chat/{session}", status_code=204)
    async def delete_session(request: Request, session: str, user: Label | None = None) -> None:
        """An agent that was saved from it stays."""
        own = Buildings(services, caller_of(request).speaking_as(user))
        async with promptly():
            await own.found(session)
            await submit(store, await own.dropping(session), frees_space=True)


def _new_session(user: str, message: str | None) -> str:
    return short_id(user, message or secrets.token_hex(16), length=16)


async def _start(services: Services, user: str, building: Building) -> None:
    with suppress(ConflictError):  # its first message was sent again
        await submit(services.store, await Buildings(services, user).keeping(building, 0, await services.store.now()))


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
                return await _shown(services, user, session)


async def _shown(services: Services, user: str, session: str) -> Response:
    """A message that is still waiting, or whose turn failed, is only in the log."""
    conversation = conversation_for(user, session)
    waiting, logged = await asyncio.gather(
        services.store.read("LLEN", conversations.key("line", conversation)),
        services.conversations.messages(conversation, last=_LATEST_LOGGED),
    )
    _, building = await Buildings(services, user).found(session)  # read last, so it holds whatever is no longer waiting
    others = [
        Said(sender=each.sender, text=text, at=each.at)
        for each in logged
        if each.user == user and each.turn not in building.turns and (text := each.text.removeprefix(_COMMAND))
    ]
    messages = sorted([*building.messages, *others], key=lambda said: said.at)
    return answer(Session(**_state(building), messages=messages, busy=bool(waiting)))


def _state(building: Building) -> dict[str, Any]:
    return {name: getattr(building, name) for name in _State.model_fields}
