"""What the routes share: reading a body, answering with a model, and not waiting for ever on Redis."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field, ValidationError

from intents import limits
from intents.arguments import describe_in
from intents.errors import PermanentError
from intents.wording import clip

M = TypeVar("M", bound=BaseModel)
Label = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Offset = Annotated[int, Query(ge=0, le=1_000_000_000)]
Limit = Annotated[int, Query(ge=1, le=100)]

_REDIS_SECONDS = 10


async def read_body(request: Request, limit: int) -> bytes:
    too_large = HTTPException(413, f"The request is larger than the limit of {limit // limits.MB} MB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


def parse_body(model: type[M], body: bytes) -> M:
    try:
        return model.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        raise PermanentError(" ".join(describe_in(model, each) for each in error.errors()[:20])) from None


async def _refuse_unknown_parameters(request: Request) -> None:
    known = [each.alias for each in request.scope["route"].dependant.query_params]
    if unknown := next((name for name in request.query_params if name not in known), None):
        raise PermanentError(f"The parameter '{clip(unknown, 40)}' is unknown. There are: {', '.join(known)}.")


STRICT_QUERY = [Depends(_refuse_unknown_parameters)]
"""For a list, where a filter that was passed over would give a wrong answer that looks right."""


def answer(model: BaseModel, status: int = 200) -> Response:
    return Response(model.model_dump_json(), status, media_type="application/json")


@asynccontextmanager
async def promptly() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(_REDIS_SECONDS):
            yield
    except TimeoutError:
        detail = "Redis cannot be reached, so this is not confirmed. A message can safely be sent again with its id."
        raise HTTPException(503, detail, {"Retry-After": "2"}) from None
