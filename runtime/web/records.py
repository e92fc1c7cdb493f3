"""What has been spent, and what has been done."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from runtime.channels import users
from runtime.guards import audit, spending
from runtime.guards.secrecy import masked
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import promptly


class Audit(BaseModel):
    entries: list[audit.Entry]


def add_routes(router: APIRouter, services: Services) -> None:
    store = services.store

    @router.get("/api/usage")
    async def show_usage(request: Request, days: Annotated[int, Query(ge=1, le=400)] = 30) -> spending.Spending:
        """Model calls, tokens and money, by user, role and model. A member gets their own."""
        caller = caller_of(request)
        async with promptly():
            return await spending.report(services, await store.now(), days, caller.user, sees_all=caller.is_owner)

    @router.get("/api/audit")
    async def search_audit(
        request: Request,
        q: str = "",
        user: str = "",
        intent: str = "",
        role: str = "",
        run: str = "",
        outcome: audit.Outcome | None = None,
        hours: Annotated[float | None, Query(gt=0, le=1e6)] = None,
        limit: Annotated[int, Query(ge=1, le=10_000)] = 50,
    ) -> Audit:
        """The latest entries that hold every word of `q` and fit the other parameters, oldest first."""
        caller = caller_of(request)
        whose = caller.speaking_as(users.named(user) if user else None) if user or not caller.is_owner else ""
        fields = {"user": whose, "what": intent, "role": role, "run": run, "outcome": outcome}
        async with promptly():
            since = max(await store.now() - int(hours * 3_600_000), 0) if hours else 0
            found = await audit.search(store, q, {name: each for name, each in fields.items() if each}, since, limit)
            names = await users.names_of(store, list({user for each in found for user in (each.user, each.by)}))
        shown = {user: masked(name) for user, name in names.items()}
        return Audit(
            entries=[each.model_copy(update={"name": shown[each.user], "by_name": shown[each.by]}) for each in found]
        )
