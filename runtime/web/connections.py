import asyncio

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel

from intents import limits
from intents.base import Value
from intents.errors import IntentError, PermanentError, explain
from runtime.channels import users
from runtime.connections import records
from runtime.connections.connection import connect
from runtime.connections.service import service_named
from runtime.guards.secrecy import without, without_secrets
from runtime.services import Services
from runtime.web.callers import Caller, caller_of
from runtime.web.common import Label, promptly, read_body
from runtime.web.description import takes

_TRY_SECONDS = 60


class NewConnection(Value):
    values: dict[str, str]
    user: Label | None = None
    shared: bool = False


class Shown(records.Summary):
    name: str
    """What its user is called."""
    known: bool
    """Whether that user has ever written."""


class Connections(BaseModel):
    connections: list[Shown]


def add_routes(router: APIRouter, services: Services) -> None:
    store = services.store

    async def shown(record: records.Record) -> Shown:
        name = (await users.names_of(store, [record.user]))[record.user]
        known = record.user == users.OWNER or bool(await users.is_known(store, record.user))
        return Shown(**record.model_dump(include=set(records.Summary.model_fields)), name=name, known=known)

    @router.get("/api/connections")
    async def list_connections(request: Request) -> Connections:
        """Every connection and its state, without its secrets. A member gets their own."""
        async with promptly():
            own = [each for each in await records.listed(store) if caller_of(request).may_see(each.user)]
            return Connections(connections=[await shown(each) for each in own])

    @router.put("/api/connections/{name}", openapi_extra=takes(NewConnection))
    async def add_connection(name: str, request: Request) -> Shown:
        """Try an account's values, and save them if they work."""
        service, new = service_named(name), _parsed(await read_body(request, limits.MESSAGE_BYTES))
        caller = caller_of(request)
        user = _holder(caller, new.user, new.shared)
        if not (caller.is_owner or service.members_may_add):
            command = records.connect_command(service.name, user)
            raise HTTPException(403, f"That names a server, so only the owner can connect it, with `{command}`.")
        try:
            async with asyncio.timeout(_TRY_SECONDS):
                return await shown(await connect(services, service, user, new.shared, new.values))
        except (IntentError, OSError, ValueError) as error:
            cause = "It did not answer in time." if isinstance(error, TimeoutError) else explain(error)
            cause = without_secrets(without([new.values.get(each, "") for each in service.secret_fields], cause))
            raise PermanentError(f"{service.title} was not connected, and nothing was saved. {cause}") from None

    @router.delete("/api/connections/{name}")
    async def remove_connection(request: Request, name: str, user: Label | None = None, shared: bool = False) -> Shown:
        """Forget a user's connection, or the shared one."""
        holder = _holder(caller_of(request), user, shared)
        async with promptly():
            if (removed := await records.remove(store, name, None if shared else holder)) is None:
                which = f"shared {name} connection" if shared else f"{name} connection of {user or holder}"
                raise HTTPException(404, f"There is no {which}. `intentd connect` lists them.")
            return await shown(removed)


def _holder(caller: Caller, name: str | None, shared: bool) -> str:
    if shared and not caller.is_owner:
        raise HTTPException(403, "Only the owner can change a shared connection.")
    return caller.speaking_as(name and users.named(name))


def _parsed(body: bytes) -> NewConnection:
    try:
        return NewConnection.model_validate_json(body)
    except ValueError:  # its own words would quote the body
        raise PermanentError('Send {"values": {"KEY": "TEXT"}}, with "user" and "shared" if needed.') from None
