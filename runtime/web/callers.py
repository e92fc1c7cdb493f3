"""Who is making a request, and which routes a member may call.

A route under /api is the owner's alone unless it is declared open to members, in one of two ways:

    @router.get("/api/things", tags=FOR_MEMBERS)        # one route

    with for_members(app.router):                       # all of a module's, in app.py
        things.add_routes(app.router, services)

Such a route must keep to what `caller_of(request)` may see, and answer 404 for the rest, as if it did not exist.
Work that it starts takes its `Origin` through `Caller.signing`.
tests/daemon/test_members.py calls every route as one member with the ids of another.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum

from fastapi import APIRouter, HTTPException, Request
from fastapi.routing import APIRoute
from starlette.routing import Match
from starlette.types import Scope

from intents.origin import Origin
from runtime.channels import conversations, users
from runtime.channels.places import channel_of
from runtime.web.common import promptly
from workers.changes import submit
from workers.store import Store

_TAG = "members"
FOR_MEMBERS: list[str | Enum] = [_TAG]


@dataclass(frozen=True)
class Caller:
    user: str
    session: str = ""
    """The cookie's value. The API token has none."""
    name: str = ""
    account: str = ""
    aliases: tuple[str, ...] = ()

    @property
    def is_owner(self) -> bool:
        return self.user == users.OWNER

    def may_see(self, user: str | None) -> bool:
        """Whether what belongs to that user is there for this caller."""
        return self.is_owner or user == self.user

    async def may_read(self, store: Store, conversation: str) -> bool:
        """Who is in a platform's group by now is not known here, so a member gets only their direct chats."""
        if self.is_owner or f"{conversation}-".startswith(f"{users.own_conversation(self.user)}-"):
            return True
        return await conversations.has_member(store, conversation, self.user) and (
            channel_of(conversation) is None or await conversations.is_private(store, conversation, self.user)
        )

    async def check_conversation(self, store: Store, conversation: str | None, *, to_write: bool = False) -> None:
        """A member can begin only those named after their own, so they cannot lie in wait in anyone else's."""
        if self.is_owner or conversation is None:
            return
        async with promptly():
            if (to_write and channel_of(conversation) is not None) or not await self.may_read(store, conversation):
                own = users.own_conversation(self.user)
                raise HTTPException(404, f"There is no such conversation. Use '{own}', or begin '{own}-NAME'.")

    def signing(self, origin: Origin) -> Origin:
        """So that a rule which names a chat account holds in its user's browser too."""
        if not self.session or origin.user != self.user:
            return origin
        return origin.model_copy(update={"name": self.name, "account": self.account, "aliases": self.aliases})

    def speaking_as(self, name: str | None) -> str:
        """The owner may speak as any user, and a member only as themselves."""
        user = self.user if name is None else users.user_id("api", name)
        if not self.may_see(user):
            raise HTTPException(403, "Only the owner can speak as another user.")
        return user

    async def admitted_as(self, store: Store, name: str | None) -> str:
        """As `speaking_as`, and a user whom the owner names is created on first use."""
        if (user := self.speaking_as(name)) not in (self.user, name):
            await submit(store, [users.admitting(user, "api", name)])
        return user


def caller_of(request: Request) -> Caller:
    """The guard has put it there."""
    caller: Caller = request.scope["user"]
    return caller


@contextmanager
def for_members(router: APIRouter) -> Iterator[None]:
    """Opens the routes that are added inside it."""
    before = len(router.routes)
    yield
    for route in router.routes[before:]:
        if isinstance(route, APIRoute) and _TAG not in route.tags:
            route.tags.append(_TAG)


def is_closed_to_members(router: APIRouter, scope: Scope) -> bool:
    """A request that no route takes is left to the router to refuse."""
    route = next((each for each in router.routes if each.matches(scope)[0] == Match.FULL), None)
    return route is not None and not (isinstance(route, APIRoute) and _TAG in route.tags)
