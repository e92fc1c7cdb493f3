"""Calls a JSON service as one connection.

A failure that has changed nothing is a `NotSentError`, so the reads that precede a write may be tried again with it.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import httpx2

from intents.errors import NotSentError, OutcomeUnknownError, PermanentError
from intents.wording import one_line
from runtime.connections.connection import Connection
from runtime.connections.pacing import Rate, pace
from runtime.connections.refusals import words_in
from runtime.connections.tokens import bearer
from runtime.connections.wire import exchange
from runtime.fetching.answers import Fetched, Shape
from runtime.guards.secrecy import without


class RefusedError(PermanentError):
    def __init__(self, answer: Fetched) -> None:
        self.status, self.reason = answer.status, reason_in(answer)
        super().__init__(f"{answer.source} refused it ({self.status}): {self.reason}.")


class Media(NamedTuple):
    """A body that is not JSON."""

    media_type: str
    data: bytes


@dataclass(frozen=True)
class Api:
    connection: Connection[Any]
    url: str
    """From the settings. Paths are added to it as they are, so quote whatever a user gave."""
    rate: Rate

    async def call(
        self,
        method: str,
        path: str,
        shape: type[Shape],
        *,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        writes: bool = False,
    ) -> Shape:
        url, token = f"{self.url.rstrip('/')}/{path}", await bearer(self.connection)
        if isinstance(body, Media):
            headers = {"Content-Type": body.media_type}
            request = httpx2.Request(method, url, params=query, headers=headers, content=body.data)
        else:
            request = httpx2.Request(method, url, params=query, json=body)
        answer = await self._send(request, token, writes)
        if answer.status == 401 and self.connection.service.renew:
            answer = await self._send(request, await bearer(self.connection, refused=token), writes)
        if answer.status == 401:
            raise await self.connection.expire(reason_in(answer))
        try:
            return checked(answer, writes).parsed(shape)
        except PermanentError as error:
            if writes and 200 <= answer.status < 300:
                raise OutcomeUnknownError(str(error)) from None
            raise

    async def _send(self, request: httpx2.Request, token: str, writes: bool) -> Fetched:
        connection, title = self.connection, self.connection.service.title
        await pace(connection.services.store, connection.record.id, self.rate, title)
        request.headers["Authorization"] = f"Bearer {token}"
        answer = await exchange(title, request, writes=writes)
        return replace(answer, body=without([token, *connection.secrets], answer.text).encode(), charset=None)


def checked(answer: Fetched, writes: bool = False) -> Fetched:
    if answer.status in (408, 429) or answer.status >= 500:
        failure = OutcomeUnknownError if writes and answer.status >= 500 else NotSentError
        raise failure(f"{answer.source} answered {answer.status}: {reason_in(answer)}.", answer.retry_after)
    if answer.status >= 300:
        raise RefusedError(answer)
    return answer


def reason_in(answer: Fetched) -> str:
    """The service's own words, or else its status's."""
    said: Any = None
    with suppress(ValueError, RecursionError):
        said = json.loads(answer.text)
    return one_line(words_in(said) or httpx2.codes.get_reason_phrase(answer.status), 400).rstrip(".")
