import re
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel

from runtime.channels import chat_files, undelivered
from runtime.services import Services
from runtime.web.callers import FOR_MEMBERS, caller_of
from runtime.web.common import promptly
from runtime.web.description import gives

_ACTIVE = re.compile(r"html|[/+]xml|script|css|wasm|^multipart/|^message/")
"""Media types that a browser could show as a page, or that a page could load as code."""


class SetAside(BaseModel):
    messages: list[undelivered.Undelivered]


def add_routes(router: APIRouter, services: Services) -> None:
    @router.get("/api/undelivered")
    async def list_undelivered() -> SetAside:
        """The messages that a chat platform would not take, oldest first."""
        async with promptly():
            return SetAside(messages=await undelivered.listed(services.store))

    @router.post("/api/undelivered/{action}")
    async def take_undelivered(action: Literal["retry", "clear"]) -> SetAside:
        """Send them all again, or drop them."""
        async with promptly():
            return SetAside(messages=await undelivered.take(services.store, services.conversations, action == "retry"))

    @router.get("/api/files/{file}", response_class=Response, responses=gives("*/*"), tags=FOR_MEMBERS)
    async def download_file(request: Request, file: str) -> Response:
        """The file that a message stands for."""
        async with promptly():
            is_theirs = await caller_of(request).may_read(
                services.store, await chat_files.conversation_of(services.store, file)
            )
            if not is_theirs or (found := await chat_files.load(services.store, file)) is None:
                raise HTTPException(404, "There is no such file. It may have expired.")
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(found.name)}"}
        media_type = "application/octet-stream" if _ACTIVE.search(found.media_type) else found.media_type
        return Response(found.data, media_type=media_type, headers=headers)
