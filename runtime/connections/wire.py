"""One HTTP exchange with a service whose address is in the settings, and whether it may have arrived."""

import asyncio
from contextlib import aclosing

import httpx2

from intents.errors import NotSentError, OutcomeUnknownError
from runtime.fetching.answers import Fetched, receive
from runtime.fetching.client import MOST_SECONDS, attempt, tls

_CONNECT_SECONDS = 10
_SLOWEST_UPLOAD = 200_000
"""In bytes a second."""


async def exchange(title: str, request: httpx2.Request, *, writes: bool = False) -> Fetched:
    """Any status is returned, and no redirect is followed. Messages never quote the address or a header."""
    request.headers.update({"User-Agent": "intentd", "Accept": "application/json", "Accept-Encoding": "gzip"})
    request.extensions["timeout"] = {"connect": _CONNECT_SECONDS}
    seconds = MOST_SECONDS + len(request.content) // _SLOWEST_UPLOAD
    async with (
        attempt(title, seconds, OutcomeUnknownError if writes else NotSentError),
        httpx2.AsyncHTTPTransport(verify=await asyncio.to_thread(tls)) as transport,
        aclosing(await transport.handle_async_request(request)) as response,
    ):
        return await receive(response, request.url, title, None)
