"""The library's HTTP client, made to ask once and never wait, with its failures as the errors that a channel raises.

Left to itself it sleeps through rate limits, even after a message has gone out, and repeats a request that failed.
Cancelled while it sleeps through a global limit, it never sends anything again.
"""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import parsedate_to_datetime

import aiohttp
import discord
from discord.http import HTTPClient, Ratelimit

from intents.errors import NotSentError, OutcomeUnknownError, PermanentError
from intents.wording import one_line
from runtime.connections.refusals import pause_in

BAD_TOKEN = "Discord refused the token. On the application's Bot page choose Reset Token, and add the channel again."
_LIMITED = "Discord's rate limit was reached."
_USUAL_WAIT = 30
_REMEDIES = {
    10003: "The channel or thread has been deleted.",
    40005: "The file is larger than that server takes.",
    50001: "Give the bot View Channel there, or add it to the private thread.",
    50007: "The person must share a server with the bot, and allow direct messages from it.",
    50013: "Give the bot Send Messages, Send Messages in Threads, Attach Files and Read Message History there.",
}


class _Allowance(Ratelimit):
    """What is left of one route's limit in one chat, as the library reads it from the headers."""

    async def acquire(self) -> None:
        self._last_request = now = self._loop.time()
        if self.remaining <= 0 and self.expires is not None and self.expires > now:
            raise NotSentError(_LIMITED, self.expires - now)

    async def __aexit__(self, *_: object) -> None:
        pass


class Rest(HTTPClient):
    def __init__(self) -> None:
        trace = aiohttp.TraceConfig()
        trace.on_request_end.append(self._check)
        super().__init__(asyncio.get_running_loop(), http_trace=trace)
        self.answered_at = discord.utils.utcnow()
        """By Discord's clock."""
        self._closed_until = 0.0

    def get_ratelimit(self, key: str) -> Ratelimit:
        if (wait := self._closed_until - time.monotonic()) > 0:
            raise NotSentError(_LIMITED, wait)
        self._try_clear_expired_ratelimits()
        return self._buckets.setdefault(key, _Allowance(None))

    async def _check(self, _session: object, _context: object, ended: aiohttp.TraceRequestEndParams) -> None:
        """Raises before the library sees an answer that it would try again after."""
        status, headers = ended.response.status, ended.response.headers
        if "Date" in headers:
            self.answered_at = parsedate_to_datetime(headers["Date"])
        if status != 429 and status < 500:
            return
        ended.response.close()
        if status != 429:
            raise OutcomeUnknownError(f"Discord failed to answer (HTTP {status}).")
        wait = pause_in(headers) or _USUAL_WAIT
        if "X-RateLimit-Global" in headers:
            self._closed_until = time.monotonic() + wait
        raise NotSentError(_LIMITED, wait)


@contextmanager
def explained() -> Iterator[None]:
    """The library's own errors are left behind, as they hold the request and its token."""
    try:
        yield
    except discord.HTTPException as error:
        if error.status == 401:  # no fault of the message, which can go out once the token has been replaced
            raise NotSentError(BAD_TOKEN, _USUAL_WAIT) from None
        words = one_line(error.text, 200) if error.code else f"HTTP {error.status}"
        raise PermanentError(
            f"Discord refused the request ({words}). {_REMEDIES.get(error.code, '')}".strip()
        ) from None
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
        raise NotSentError(f"Discord could not be reached ({type(error).__name__}).") from None
    except aiohttp.ClientError as error:
        raise OutcomeUnknownError(f"The request to Discord broke off ({type(error).__name__}).") from None
