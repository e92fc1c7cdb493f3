"""Slack's Web API, with its failures as the errors that a channel raises."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from intents.errors import NotSentError, OutcomeUnknownError, PermanentError
from runtime.channels.slack_dialect.codes import BAD_TOKEN, PARTLY_DONE, RATE_LIMITED
from runtime.connections.refusals import pause_in

Json = dict[str, Any]

SILENT = logging.Logger("slack_sdk", logging.CRITICAL + 1)
"""The library would log the socket's address, which is a credential."""

_USUAL_WAIT = 30
_REMEDIES = {
    "missing_scope": " Give the app the scopes in its manifest, and install it again.",
    "not_in_channel": " Invite the bot to that channel.",
}


class TokenRefusedError(NotSentError):
    """No fault of the message, which can go out once the token has been replaced."""


class RefusedError(PermanentError):
    def __init__(self, code: str) -> None:
        super().__init__(f"Slack refused the request ({code}).{_REMEDIES.get(code, '')}")
        self.code = code


def web_client(token: str, url: str, session: aiohttp.ClientSession) -> AsyncWebClient:
    return AsyncWebClient(token, base_url=url, session=session, retry_handlers=[], logger=SILENT)


@contextmanager
def explained() -> Iterator[None]:
    """The library's own errors are left behind, as they hold the request and its token."""
    try:
        yield
    except SlackApiError as error:
        raise _meaning(error.response) from None
    except SlackRequestError:
        raise NotSentError("Slack did not take the file's contents.") from None
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
        raise NotSentError(f"Slack could not be reached ({type(error).__name__}).") from None
    except aiohttp.ClientError as error:
        raise OutcomeUnknownError(f"The request to Slack broke off ({type(error).__name__}).") from None


def _meaning(response: object) -> Exception:
    if not isinstance(response, AsyncSlackResponse):
        return OutcomeUnknownError("Slack's answer could not be read.")
    code = str(response.data.get("error", "")) if isinstance(response.data, dict) else ""
    if response.status_code == 429 or code in RATE_LIMITED:
        return NotSentError("Slack's rate limit was reached.", pause_in(response.headers) or _USUAL_WAIT)
    if code in BAD_TOKEN:
        return TokenRefusedError(f"Slack refused the token ({code}).")
    if not code or code in PARTLY_DONE or response.status_code >= 500:
        return OutcomeUnknownError(f"Slack failed to answer ({code or f'HTTP {response.status_code}'}).")
    return RefusedError(code)


async def listed(
    method: Callable[..., Awaitable[AsyncSlackResponse]], key: str, **arguments: Any
) -> AsyncIterator[Json]:
    """The items of every page."""
    cursor = None
    while True:
        with explained():
            page = await method(cursor=cursor, limit=500, **arguments)
        for item in page[key]:
            yield item
        if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
            return
