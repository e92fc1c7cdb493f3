"""The service key, and calls made with it."""

from contextlib import suppress
from functools import partial
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field, SecretStr

from intents.errors import PermanentError
from runtime.connections.api import Api, RefusedError
from runtime.connections.connection import Connection
from runtime.connections.pacing import Rate
from runtime.connections.patience import patiently
from runtime.connections.service import Service, TokenAccount
from runtime.fetching.answers import Shape

Kind = Literal["contacts", "deals"]
VERSION = "2026-09"

_SEARCHES = Rate(5, 1, "search")
_OTHERS = Rate(100, 10)


class HubSpotAccount(TokenAccount):
    token: SecretStr = Field(description="Service key (pat-...)")


class MissingScopeError(PermanentError):
    pass


class Crm:
    def __init__(self, connection: Connection[HubSpotAccount]) -> None:
        self._api = partial(Api, connection, connection.settings.hubspot_url)

    async def get(self, scope: str, path: str, shape: type[Shape], **query: Any) -> Shape:
        return await self._call(scope, _OTHERS, "GET", path, shape, query=query)

    async def search(self, kind: Kind, body: dict[str, Any], shape: type[Shape]) -> Shape:
        return await self._call(kind, _SEARCHES, "POST", f"objects/{VERSION}/{kind}/search", shape, body=body)

    async def _call(self, scope: str, rate: Rate, method: str, path: str, shape: type[Shape], **parts: Any) -> Shape:
        try:
            return await patiently(lambda: self._api(rate).call(method, f"crm/{path}", shape, **parts))
        except RefusedError as error:
            if error.status == 403:
                raise MissingScopeError(f"{error} Give the service key the scope crm.objects.{scope}.read.") from None
            raise


class _Count(BaseModel):
    total: int


async def _check(connection: Connection[HubSpotAccount]) -> str:
    readable = []
    for kind in get_args(Kind):
        with suppress(MissingScopeError):
            await Crm(connection).search(kind, {"limit": 1}, _Count)
            readable.append(kind)
    if not readable:
        raise PermanentError("Give the service key the scope crm.objects.contacts.read or crm.objects.deals.read.")
    return " and ".join(readable)


HUBSPOT = Service(
    name="hubspot",
    title="HubSpot",
    instructions="""\
In HubSpot, open Settings, Integrations, Service Keys, and create a key with these scopes:
crm.objects.contacts.read, crm.objects.deals.read and crm.objects.owners.read.""",
    account=HubSpotAccount,
    check=_check,
    members_may_add=True,
)
