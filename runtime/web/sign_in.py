"""Signing in and out."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import AfterValidator, BaseModel, Field

from intents import limits
from intents.agents.fields import Camel
from intents.base import Value
from intents.errors import PermanentError
from runtime import passes
from runtime.channels import users
from runtime.services import Services
from runtime.web.callers import FOR_MEMBERS, caller_of
from runtime.web.common import Label, parse_body, promptly, read_body
from runtime.web.description import takes
from runtime.web.sessions import Sessions
from workers.changes import submit


def _own_page(path: str) -> str:
    if not path.startswith("/") or path.startswith("//") or "\\" in path:
        raise ValueError("it must be a path of the console, such as /agents/new")
    return path


class NewLink(Value):
    user: Label | None = Field(default=None, description="A name of the API's, an internal id, or CHANNEL:ID")
    next: Annotated[Label, AfterValidator(_own_page)] | None = Field(default=None, description="The page to open")


class Link(BaseModel):
    url: str
    minutes: int = passes.LINK_MINUTES


class NewSession(Value):
    token: str = Field(description="What follows the # of a link")


class SignedIn(Camel):
    user: str
    name: str
    is_owner: bool
    conversation: str
    timezone: str


def add_routes(router: APIRouter, services: Services, sessions: Sessions) -> None:
    store = services.store

    async def shown(user: str) -> SignedIn:
        return SignedIn(
            user=user,
            name=(await users.names_of(store, [user]))[user],
            is_owner=user == users.OWNER,
            conversation=users.own_conversation(user),
            timezone=await users.zone_of(store, user) or services.settings.timezone,
        )

    @router.post("/api/sign-in-links", openapi_extra=takes(NewLink))
    async def make_link(request: Request) -> Link:
        """A link that signs one browser in, as the owner or as `user`. It takes the token; a cookie will not do."""
        if (caller := caller_of(request)).session:
            raise HTTPException(403, "Only the API token can make links. Use `intentd console`.")
        new = parse_body(NewLink, await read_body(request, limits.MESSAGE_BYTES) or b"{}")
        account = new.user if new.user and ":" in new.user and not new.user.startswith("api:") else ""
        async with promptly():
            name = new.user and new.user.removeprefix("api:")
            user = await sessions.user_of(account) if account else await caller.admitted_as(store, name)
            if user is None:
                raise PermanentError(f"{account} is not a chat account that has been let in. See `intentd users`.")
            url, changes = await passes.new_link(store, sessions.address, user, account=account, page=new.next)
            await submit(store, changes, frees_space=True)
        return Link(url=url)

    @router.post("/api/session", openapi_extra=takes(NewSession) | {"security": []})
    async def sign_in(request: Request, response: Response) -> SignedIn:
        """Exchange a link's token for a cookie."""
        new = parse_body(NewSession, await read_body(request, limits.MESSAGE_BYTES))
        async with promptly():
            if (caller := await sessions.begin(new.token.strip())) is None:
                raise HTTPException(
                    401,
                    f"This link is used up, or has expired: one works once, for {passes.LINK_MINUTES} minutes. "
                    "Get a new one with `intentd console`, or with `/console` in a direct chat.",
                )
            if earlier := await sessions.caller(request.cookies.get(sessions.cookie["key"], "")):
                await sessions.end(earlier)
            response.set_cookie(
                **sessions.cookie, value=caller.session, max_age=-(-services.settings.session_ms // 1000)
            )
            return await shown(caller.user)

    @router.get("/api/session", tags=FOR_MEMBERS)
    async def show_session(request: Request) -> SignedIn:
        """Who is signed in."""
        async with promptly():
            return await shown(caller_of(request).user)

    @router.delete("/api/session", status_code=204, tags=FOR_MEMBERS)
    async def sign_out(request: Request, response: Response) -> None:
        """Sign this browser out."""
        async with promptly():
            await sessions.end(caller_of(request))
        response.delete_cookie(**sessions.cookie)

    @router.delete("/api/sessions", status_code=204, tags=FOR_MEMBERS)
    async def sign_out_everywhere(request: Request, user: Label | None = None) -> None:
        """End all of a user's sessions, and withdraw their links. The owner may name anyone."""
        async with promptly():
            named = user and (await sessions.user_of(user) or users.named(user))
            await submit(store, [passes.ending_all(caller_of(request).speaking_as(named))], frees_space=True)
