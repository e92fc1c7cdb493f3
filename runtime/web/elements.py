"""The elements that a user's browser runs have remembered."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field, StringConstraints

from intents import limits
from intents.base import Value
from runtime.browser.remembered import Hint, Hints
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import Label, Limit, Offset, parse_body, promptly, read_body
from runtime.web.description import takes
from workers.changes import submit


class Elements(BaseModel):
    elements: list[Hint]
    total: int


class Correction(Value):
    label: Annotated[str, StringConstraints(strip_whitespace=True)] = Field(
        min_length=1, max_length=400, description='The right one, such as: button "Edit" near "Ann"'
    )


def add_routes(router: APIRouter, services: Services) -> None:
    store = services.store

    async def own(request: Request, element: str, user: str | None) -> tuple[Hints, Hint]:
        hints = Hints(store, caller_of(request).speaking_as(user))
        if (hint := await hints.get(element)) is None:
            raise HTTPException(404, "No such element is remembered.")
        return hints, hint

    @router.get("/api/elements")
    async def list_elements(
        request: Request, offset: Offset = 0, limit: Limit = 20, user: Label | None = None
    ) -> Elements:
        """Latest first."""
        async with promptly():
            found, total = await Hints(store, caller_of(request).speaking_as(user)).latest(offset, limit)
        return Elements(elements=found, total=total)

    @router.put("/api/elements/{element}", openapi_extra=takes(Correction))
    async def correct_element(request: Request, element: str, user: Label | None = None) -> Hint:
        """Say which element its description means. The old picture and attributes are dropped."""
        label = parse_body(Correction, await read_body(request, limits.MESSAGE_BYTES)).label
        async with promptly():
            hints, old = await own(request, element, user)
            new = Hint(
                id=old.id, page=old.page, description=old.description, label=label, how="user", at=await store.now()
            )
            await submit(store, await hints.keeping(new))
        return new

    @router.delete("/api/elements/{element}", status_code=204)
    async def forget_element(request: Request, element: str, user: Label | None = None) -> None:
        """It will be looked for afresh."""
        async with promptly():
            hints, _ = await own(request, element, user)
            await submit(store, hints.dropping(element), frees_space=True)
