"""What has been spent, day by day."""

import asyncio
from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from runtime.guards import usage
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import promptly


class Day(BaseModel):
    day: date
    calls: int
    tokens: int
    dollars: float


class Days(BaseModel):
    days: list[Day]


def add_routes(router: APIRouter, services: Services) -> None:
    async def spent_on(day: date, user: str | None) -> Day:
        rows = await usage.rows(services.store, day, 1, user)
        return Day(
            day=day,
            calls=sum(row.calls for row in rows),
            tokens=sum(row.input + row.output for row in rows),
            dollars=sum(row.dollars for row in rows),
        )

    @router.get("/api/usage/days")
    async def show_days(request: Request, days: Annotated[int, Query(ge=1, le=400)] = 30) -> Days:
        """Oldest first, in the installation's time zone. A member gets their own."""
        caller = caller_of(request)
        user = None if caller.is_owner else caller.user
        async with promptly():
            today = usage.day_of(services.settings, await services.store.now())
            found = await asyncio.gather(*(spent_on(today - timedelta(back), user) for back in reversed(range(days))))
        return Days(days=found)
