import asyncio
import os
from typing import Literal, Self

from pydantic import BaseModel

from intents.wording import count
from runtime.channels import undelivered
from runtime.channels.lease import Health, health_of
from runtime.connections.records import expiry_warnings
from runtime.guards.rules import unknown_people, unloaded_names
from runtime.services import Services
from workers.connection import without_password
from workers.format import server_warnings
from workers.roster import Backlog, backlog, live_workers


class WorkerStatus(BaseModel):
    id: str
    host: str
    pid: int
    queues: list[str]


class Status(BaseModel):
    pid: int
    home: str
    redis: str
    reachable: bool = False
    models: list[str]
    roles: list[str]
    mcp: dict[str, str] = {}
    """How each MCP server is doing, as the daemon's own process sees it."""
    channels: dict[str, Health] = {}
    workers: list[WorkerStatus] = []
    backlog: list[Backlog] = []
    active_runs: int = 0
    breakers: list[str] = []
    """Those that are open."""
    warnings: list[str] = []


class MemberStatus(BaseModel):
    """Nothing here names a path, a host, a process or another user."""

    reachable: bool
    roles: list[str]
    workers_running: int
    channels: dict[str, dict[Literal["state"], str]]

    @classmethod
    def of(cls, status: Status) -> Self:
        return cls(
            reachable=status.reachable,
            roles=status.roles,
            workers_running=len(status.workers),
            channels={name: {"state": health.state} for name, health in status.channels.items()},
        )


async def read_status(services: Services) -> Status:
    store, library = services.store, await services.loader.current()
    servers = services.loader.servers
    status = Status(
        pid=os.getpid(),
        home=str(services.home.path),
        redis=without_password(store.url) if services.settings.redis_url else "embedded",
        models=[provider.name for provider in services.models.providers],
        roles=[role.name for role in library.roles.values() if role.reach != "internal"],
        mcp={server.name: server.state for server in servers},
        warnings=[*services.loader.faults, *(server.trouble for server in servers if server.trouble)],
    )
    status.warnings += unloaded_names(services.settings, library.catalogue)
    try:
        async with asyncio.timeout(3):
            workers = await live_workers(store)
            status.backlog = await backlog(store, workers)
            status.active_runs = await store.read("ZCARD", "intentd:runs:active")
            status.warnings += await server_warnings(store) + await unknown_people(services.settings.rules, store)
            status.channels = {name: await health_of(store, name) for name in services.settings.channels}
            if lost := await store.read("LLEN", undelivered.KEY):
                status.warnings.append(
                    f"{count(lost, 'message')} could not be delivered. See `intentd channels undelivered`."
                )
            status.warnings += await expiry_warnings(store)
            status.breakers = await services.breakers.open_ones()
    except TimeoutError:
        status.warnings.append(f"Redis cannot be reached: {store.outage or 'it does not answer'}")
        return status
    status.reachable = True
    status.workers = [WorkerStatus.model_validate(worker, from_attributes=True) for worker in workers]
    status.warnings += [f"The breaker of {name} is open, as it kept failing." for name in status.breakers]
    status.warnings += [
        f"The channel {name} is {health.state}. {health.error}".strip()
        for name, health in status.channels.items()
        if health.state not in ("connected", "connecting")
    ]
    if not workers:
        status.warnings.append("No worker is running. Start one with `intentd worker`.")
    status.warnings += [each.complaint for each in status.backlog if not each.served]
    return status
