"""Decides who a request is from, and turns it away before anything of it is read."""

import time
from hmac import compare_digest

from fastapi import FastAPI, HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import Message, Receive, Scope, Send

from runtime.channels.users import OWNER
from runtime.web import browsers
from runtime.web.callers import Caller, is_closed_to_members
from runtime.web.common import promptly
from runtime.web.sessions import Sessions

_WITH_THE_TOKEN = Caller(OWNER)
_RECHECK_SECONDS = 2


class Guard:
    def __init__(self, app: FastAPI, token: str, sessions: Sessions) -> None:
        self._app = app
        self._token = token.encode()
        self._sessions = sessions

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"]
        send = browsers.with_security_headers(send, path.startswith("/api"))
        scheme, _, given = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
        is_bearer = scheme.lower() == b"bearer"
        if is_bearer and compare_digest(given.strip(), self._token):
            scope["user"] = _WITH_THE_TOKEN
        elif path != "/health" and not path.startswith("/hooks/"):  # these are reached by any name, and tell nothing
            try:
                caller = await self._caller(HTTPConnection(scope), is_bearer)
            except HTTPException as refusal:
                return await _refusing(refusal)(scope, receive, send)
            if caller is not None:
                scope["user"], send = caller, _WhileSignedIn(self._sessions, scope, receive, send, caller.session)
        return await self._app(scope, receive, send)

    async def _caller(self, request: HTTPConnection, has_wrong_token: bool) -> Caller | None:
        """None for a request that anyone may make."""
        scope, headers, settings = request.scope, request.headers, self._sessions.settings
        is_api = scope["path"].startswith("/api")
        if is_api and has_wrong_token:
            raise _unknown()
        if not browsers.is_own_host(host := headers.get("host", ""), scope, settings):
            raise HTTPException(
                421,
                f"This daemon is not known as '{host[:100]}'. To use the console at that address, set "
                "INTENTD_PUBLIC_URL to it. A program sends the header 'Authorization: Bearer TOKEN'.",
            )
        if not is_api:
            return None
        if browsers.is_from_elsewhere(headers, settings):
            raise HTTPException(403, "That came from another site. If it is the console's, set INTENTD_PUBLIC_URL.")
        if (scope["method"], scope["path"]) == ("POST", "/api/session"):
            return None
        async with promptly():
            caller = await self._sessions.caller(request.cookies.get(self._sessions.cookie["key"], ""))
        if caller is None:
            raise _unknown()
        if scope["method"] not in ("GET", "HEAD") and not browsers.is_from_the_pages(headers):
            raise HTTPException(403, "With a cookie, a change needs the header 'X-Intentd: 1' and the page's Origin.")
        if not caller.is_owner and is_closed_to_members(self._app.router, scope):
            raise HTTPException(403, "Only the owner can do that.")
        return caller


class _WhileSignedIn:
    """Sends an answer unless its session has ended meanwhile, as may that of a stream or of a long wait."""

    def __init__(self, sessions: Sessions, scope: Scope, receive: Receive, send: Send, session: str) -> None:
        self._sessions = sessions
        self._request = scope, receive, send
        self._send = send
        self._session = session
        self._checked = time.monotonic()
        self._is_over = False

    async def __call__(self, message: Message) -> None:
        if self._is_over:  # the server tells the route that its client has gone
            return
        if time.monotonic() - self._checked > _RECHECK_SECONDS:
            self._is_over, self._checked = await self._has_ended(), time.monotonic()
        if not self._is_over:
            await self._send(message)
        elif message["type"] == "http.response.start":
            await _refusing(_unknown())(*self._request)
        else:
            await self._send({"type": "http.response.body"})

    async def _has_ended(self) -> bool:
        try:
            async with promptly():
                return await self._sessions.caller(self._session) is None
        except HTTPException:  # nothing can end it, or be read, while Redis is away
            return False


def _refusing(refusal: HTTPException) -> JSONResponse:
    return JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)


def _unknown() -> HTTPException:
    detail = (
        "Sign in with a link from `intentd console`, or from `/console` in chat. "
        "A program sends the header 'Authorization: Bearer TOKEN'; `intentd token` prints the token."
    )
    return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
