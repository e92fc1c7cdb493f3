"""The roles that a user can reach, and a dry run of a message."""

import asyncio
from dataclasses import replace

from fastapi import APIRouter, Request
from pydantic import BaseModel

from intents import limits
from intents.base import Value
from intents.errors import TransientError
from intents.wording import duration
from runtime.channels.inbox import check_message
from runtime.dry_run import Trial, dry_work, try_work
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import parse_body, read_body
from runtime.web.description import takes
from runtime.web.request_work import work_for


class Described(BaseModel):
    name: str
    description: str
    examples: list[str]
    routed: bool
    """Whether plain words reach it, and not only its /command."""
    uses_model: bool
    tools: list[str]
    events: list[str]


class Roles(BaseModel):
    roles: list[Described]


class Tried(Value):
    text: str


def add_routes(router: APIRouter, services: Services) -> None:
    @router.get("/api/roles")
    async def list_roles(request: Request) -> Roles:
        """Those that no rule keeps from the caller."""
        work = await work_for(services, caller_of(request))
        library = work.library
        return Roles(
            roles=[
                Described(
                    name=name,
                    description=role.description,
                    examples=list(role.examples),
                    routed=role.reach == "routed",
                    uses_model=role.prompt is not None,
                    tools=[kind.name if (kind := library.kind(tool)) else str(tool) for tool in role.tools],
                    events=list(library.catalogue.roles[name].on),
                )
                for name, role in sorted(library.roles.items())
                if role.reach != "internal" and (role.urgent or not services.rules.bars(name, work.origin))
            ]
        )

    @router.post("/api/try", openapi_extra=takes(Tried))
    async def try_text(request: Request) -> Trial:
        """What a message of the caller's would do. Only reads are performed. Model calls count against the budgets."""
        text = parse_body(Tried, await read_body(request, 2 * limits.MESSAGE_BYTES)).text
        check_message(text)
        payer = await work_for(services, caller_of(request), text, unattended=False)
        dry = dry_work(services, text, payer.now, payer.origin.zone)
        seconds = services.settings.turn_timeout
        try:
            async with asyncio.timeout(seconds):
                return await try_work(replace(dry, origin=payer.origin, payer=payer, acting=payer.acting))
        except TimeoutError:
            raise TransientError(f"That took more than {duration(seconds)}, so I gave up.") from None
        finally:
            await payer.save()
