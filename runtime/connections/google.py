"""Accounts with Google, through a desktop OAuth client of the user's own."""

import secrets
from base64 import urlsafe_b64encode
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from hashlib import sha256
from urllib.parse import urlencode

import httpx2
from pydantic import BaseModel, Field, SecretStr

from intents.base import Value
from intents.errors import PermanentError
from intents.wording import one_line
from runtime.connections.api import checked, reason_in
from runtime.connections.connection import Connection
from runtime.connections.redirects import awaiting_redirect
from runtime.connections.service import RevokedError, Service, Token
from runtime.connections.wire import exchange
from runtime.settings import Settings

_INSTRUCTIONS = """
Google needs an OAuth client of your own. One client serves both Gmail and Sheets.
1. At https://console.cloud.google.com, create a project and enable the {title} API.
2. Under Google Auth Platform, fill in the consent screen. Choose the audience Internal if it is offered.
   Otherwise publish the app: while it is in Testing, Google ends the connection after 7 days.
3. Under Clients, create one of the type Desktop app, and copy its id and secret.
"""
_REVOKED = (b"invalid_grant", b"invalid_client", b"deleted_client", b"disabled_client", b"unauthorized_client")


class GoogleAccount(Value):
    client_id: str = Field(min_length=1, description="Client ID")
    client_secret: SecretStr = Field(min_length=1, description="Client secret")
    refresh_token: SecretStr | None = None
    """From signing in, which is skipped if it is given."""


class _Grant(BaseModel):
    access_token: str
    expires_in: float
    refresh_token: str = ""
    scope: str = ""


def google_service(
    name: str,
    title: str,
    scopes: Sequence[str],
    check: Callable[[Connection[GoogleAccount]], Awaitable[str]],
    connector: str = "",
) -> Service[GoogleAccount]:
    return Service(
        name=name,
        title=title,
        instructions=_INSTRUCTIONS.format(title=title),
        account=GoogleAccount,
        check=check,
        connector=connector,
        members_may_add=True,
        sign_in=partial(_sign_in, scopes),
        renew=_renew,
    )


async def _sign_in(scopes: Sequence[str], account: GoogleAccount, settings: Settings) -> dict[str, str]:
    if account.refresh_token:
        return {}
    verifier = secrets.token_urlsafe(64)
    async with awaiting_redirect() as redirect:
        query = {
            "client_id": account.client_id,
            "redirect_uri": redirect.uri,
            "response_type": "code",
            "scope": " ".join(scopes),
            "state": redirect.state,
            "code_challenge": urlsafe_b64encode(sha256(verifier.encode()).digest()).decode().rstrip("="),
            "code_challenge_method": "S256",
            "access_type": "offline",
            "prompt": "consent",  # or a second sign-in would bring no refresh token
        }
        answer = await redirect.from_visiting(f"{settings.google_auth_url}?{urlencode(query)}")
    if "code" not in answer:
        raise PermanentError(f"Google did not grant access ({one_line(answer['error'])}).")
    form = {"code": answer["code"], "code_verifier": verifier, "redirect_uri": redirect.uri}
    try:
        grant = await _granted(account, settings, grant_type="authorization_code", **form)
    except RevokedError as error:
        raise PermanentError(f"Google refused the sign-in: {error}.") from None
    if missing := [each for each in scopes if each not in grant.scope.split()]:
        raise PermanentError(f"Google did not grant {', '.join(missing)}. Connect again, and tick every box.")
    return {"refresh_token": grant.refresh_token}


async def _renew(account: GoogleAccount, settings: Settings) -> Token:
    if not account.refresh_token:
        raise PermanentError("There is no refresh token. `intentd connect` gets one by signing in.")
    refresh_token = account.refresh_token.get_secret_value()
    grant = await _granted(account, settings, grant_type="refresh_token", refresh_token=refresh_token)
    return Token(grant.access_token, grant.expires_in)


async def _granted(account: GoogleAccount, settings: Settings, **form: str) -> _Grant:
    form |= {"client_id": account.client_id, "client_secret": account.client_secret.get_secret_value()}
    answer = await exchange("Google", httpx2.Request("POST", settings.google_token_url, data=form))
    if answer.status in (400, 401) and any(code in answer.body for code in _REVOKED):
        raise RevokedError(reason_in(answer))
    return checked(answer).parsed(_Grant)
