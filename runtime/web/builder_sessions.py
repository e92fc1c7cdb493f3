"""What the builder's routes share: reading a request, and starting and showing a conversation."""

import secrets
from contextlib import suppress
from typing import Any, TypeVar

from fastapi import Request, Response

from intents import limits
from intents.agents.building import Building, Said, Stage, conversation_for
from intents.agents.definition import Definition
from intents.agents.fields import Authored, Camel
from runtime.channels import conversations
from runtime.ids import short_id
from runtime.saved.buildings import Buildings
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import Label, answer, parse_body, promptly, read_body
from workers.changes import ConflictError, submit


class AsUser(Authored):
    user: Label | None = None


class DraftState(Camel):
    session_id: str
    stage: Stage
    draft: Definition | None
    revision: int
    agent_id: str | None


class Session(DraftState):
    messages: list[Said]
    busy: bool


B = TypeVar("B", bound=AsUser)


async def read_as(services: Services, model: type[B], request: Request, user: str | None) -> tuple[B, str]:
    """The body, and whom it speaks for."""
    body = parse_body(model, await read_body(request, 4 * limits.AGENT_BYTES))
    await services.loader.current()
    async with promptly():
        return body, await caller_of(request).admitted_as(services.store, body.user or user)


def new_session(user: str, first: str, request_id: str | None) -> str:
    """`first` is the kind of thing that starts it, so that a message and a draft may have one id."""
    return short_id(user, first, request_id or secrets.token_hex(16), length=16)


async def start(services: Services, user: str, building: Building) -> None:
    with suppress(ConflictError):  # the request was sent again
        await submit(services.store, await Buildings(services, user).keeping(building, 0, await services.store.now()))


async def shown(services: Services, user: str, session: str) -> Response:
    own = Buildings(services, user)
    # Read first, so that the record holds whatever is no longer waiting.
    waiting = await services.store.read("LLEN", conversations.key("line", conversation_for(user, session)))
    building = await own.caught_up((await own.found(session)).value, with_waiting=True)
    return answer(Session(**state_of(building), messages=building.messages, busy=bool(waiting)))


def state_of(building: Building) -> dict[str, Any]:
    return {name: getattr(building, name) for name in DraftState.model_fields}
