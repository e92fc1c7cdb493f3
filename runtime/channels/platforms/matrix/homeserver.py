"""Requests to the homeserver, and what its refusals mean.

nio builds and carries the requests, but the answers are read as JSON. Its own reading logs the text of any event that
it finds odd, keeps every room in memory, and takes a download of any size.
"""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from aiohttp import ClientConnectorError, ClientResponse, ClientResponseError
from nio.api import Api
from nio.client.async_client import AsyncClient, AsyncClientConfig

from intents.errors import NotSentError, PermanentError, TransientError
from runtime.channels.uploads import within_limit
from runtime.connections.refusals import pause_in

Json = dict[str, Any]

_MEDIA = re.compile(r"mxc://([\w\[][\w.:\[\]-]*)/([\w-]+)", re.ASCII)


class TokenError(NotSentError):
    """Not permanent, so that what waits to be sent still goes out once the token is replaced."""


class RefusedError(PermanentError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Homeserver:
    """Takes requests as nio's `Api` builds them. Give that an empty token: the real one only travels in a header."""

    def __init__(self, url: str, token: str) -> None:
        self._client = AsyncClient(url, config=AsyncClientConfig(request_timeout=300))
        self._token = token

    async def close(self) -> None:
        await self._client.close()

    async def call(
        self, method: str, path: str, body: str | bytes | None = None, media_type: str = "application/json"
    ) -> Json:
        async with self._answer(method, path, body, media_type) as response:
            if (found := await _json(response)) is None:
                raise TransientError(f"{self._client.homeserver} does not answer as a Matrix homeserver does.")
            return found

    async def find(self, method: str, path: str) -> Json:
        """Empty if there is no such thing, or the bot may not see it."""
        try:
            return await self.call(method, path)
        except RefusedError:
            return {}

    async def members(self, room: str) -> list[Json]:
        """nio only asks for those who have joined, but the invited will read the room too."""
        found = await self.call("GET", f"/_matrix/client/v3/rooms/{quote(room, safe='')}/members?not_membership=leave")
        return [each for each in found["chunk"] if each["content"].get("membership") in ("join", "invite")]

    async def download(self, address: str) -> bytes:
        if not (media := _MEDIA.fullmatch(address)):
            raise PermanentError("The file is not stored on Matrix. Upload it to the room.")
        async with self._answer(*Api.download(media[1], media[2], access_token="")) as response:
            return await within_limit(response.content.iter_any())

    @asynccontextmanager
    async def _answer(
        self, method: str, path: str, body: str | bytes | None = None, media_type: str = "application/json"
    ) -> AsyncIterator[ClientResponse]:
        path, _, query = path.partition("?")
        query = urlencode([pair for pair in parse_qsl(query) if pair[0] != "access_token"])
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": media_type}
        try:
            response = await self._client.send(method, f"{path}?{query}", body, headers)
        except ClientConnectorError as error:
            raise NotSentError(f"The Matrix homeserver cannot be reached: {error}") from None
        except ClientResponseError as error:  # it holds the request's headers
            raise TransientError(f"The Matrix homeserver's answer cannot be read: {type(error).__name__}") from None
        async with response:
            if response.status != 200:
                raise self._failure(response, await _json(response) or {})
            yield response

    def _failure(self, response: ClientResponse, body: Json) -> Exception:
        said = f"{response.status} {body.get('errcode', '')} {body.get('error', '')}".replace(self._token, "…")
        said = said.strip()[:300]
        if response.status == 429:
            return NotSentError("The Matrix homeserver asked for a pause.", _pause(response, body))
        if response.status == 401:
            return TokenError(f"The Matrix homeserver refused the access token ({said}). Make a new one.")
        if response.status == 413:
            return RefusedError("It is larger than the Matrix homeserver allows.", 413)
        if response.status >= 500:
            return TransientError(f"The Matrix homeserver failed: {said}")
        if "errcode" not in body:  # a proxy in front of it, which may be mended
            return NotSentError(f"{self._client.homeserver} does not answer as a Matrix homeserver does ({said}).")
        return RefusedError(f"The Matrix homeserver refused: {said}", response.status)


async def _json(response: ClientResponse) -> Json | None:
    try:
        found = await response.json(content_type=None)
    except ValueError:
        return None
    return found if isinstance(found, dict) else None


def _pause(response: ClientResponse, body: Json) -> float:
    older = body.get("retry_after_ms")
    return pause_in(response.headers) or (older / 1000 if isinstance(older, int) else 5)
