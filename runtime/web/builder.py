"""Conversations with the builder."""

from fastapi import APIRouter, Request, Response
from pydantic import Field

from intents import limits
from intents.agents.building import Building, conversation_for
from intents.agents.definition import AgentId
from intents.agents.fields import Camel
from runtime.channels import inbox
from runtime.saved import buildings
from runtime.saved.buildings import Buildings, Listed
from runtime.services import Services
from runtime.web.builder_sessions import AsUser, DraftState, Session, new_session, read_as, shown, start, state_of
from runtime.web.callers import caller_of
from runtime.web.common import STRICT_QUERY, Label, Limit, Offset, answer, promptly
from runtime.web.description import takes
from workers.changes import submit
from workers.signals import Signals


class BuilderMessage(AsUser):
    message: str = Field(default="", max_length=limits.BUILDER_CHARACTERS)
    session_id: Label | None = None
    agent_id: AgentId | None = Field(default=None, description="With no session: the agent to start from")
    id: Label | None = None


class BuilderReply(DraftState):
    message: str


class Sessions(Camel):
    sessions: list[Listed]
    total: int


def add_routes(router: APIRouter, services: Services, signals: Signals) -> None:
    store = services.store

    @router.post("/api/agents/chat", response_model=BuilderReply, openapi_extra=takes(BuilderMessage))
    async def talk_to_builder(request: Request, user: Label | None = None) -> Response:
        """Send the builder a message and get its reply. A repeated `id` is the same turn."""
        body, author = await read_as(services, BuilderMessage, request, user)
        own = Buildings(services, author)
        session = body.session_id or new_session(author, "message", body.id)
        if body.session_id or not body.agent_id:  # an agent may be opened without a word
            inbox.check_message(body.message)
        async with promptly():
            if body.session_id:
                await own.found(session)
            elif body.agent_id:
                await start(services, author, buildings.about(session, await own.own_agent(body.agent_id)))
            else:
                await start(services, author, Building(session_id=session))
            origin = await inbox.accept(
                services,
                buildings.COMMAND + body.message,
                channel="api",
                sender=author,
                conversation=conversation_for(author, session),
                message_id=body.id,
                signing=caller_of(request).signing,
            )
        turn = origin.request_id
        answered = await signals.until(f"turn:{turn}", lambda: inbox.answer_to(store, turn))
        async with promptly():
            return answer(BuilderReply(**state_of((await own.found(session)).value), message=answered.reply))

    @router.get("/api/agents/chat", response_model=Sessions, dependencies=STRICT_QUERY)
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

    @router.get("/api/agents/chat/{session}", response_model=Session)
    async def show_session(request: Request, session: str, user: Label | None = None) -> Response:
        """`busy` says that a message is still being answered."""
        async with promptly():
            return await shown(services, caller_of(request).speaking_as(user), session)

    @router.delete("/api/agents/chat/{session}", status_code=204)
    async def delete_session(request: Request, session: str, user: Label | None = None) -> None:
        """An agent that was saved from it stays."""
        own = Buildings(services, caller_of(request).speaking_as(user))
        async with promptly():
            await own.found(session)
            await submit(store, await own.dropping(session), frees_space=True)
