import asyncio
import os
from typing import Literal, Self

from pydantic import BaseModel

from intents.wording import count
from runtime import setting_faults
from runtime.channels import undelivered
from runtime.channels.lease import Health, health_of
from runtime.channels.turn_keys import TURNS_QUEUE
from runtime.connections.records import expiry_warnings
from runtime.findings import Finding, fault, note, ok
from runtime.guards.breakers import Breakers
from runtime.guards.rules import unknown_people, unloaded_names
from runtime.home import Home
from runtime.library.loader import Loader
from runtime.services import Services
from runtime.settings import Settings
from workers.changes import ANY_WORKER
from workers.connection import without_password
from workers.format import UNKNOWN_SYNC, server_warnings
from workers.graph.layout import DEFAULT_QUEUE, home_queue
from workers.roster import Backlog, backlog, live_workers
from workers.store import Store

_BREAKER_FIX = "`intentd logs` shows why. Once that is mended, the next call that works closes it."


class WorkerStatus(BaseModel):
    id: str
    host: str
    pid: int
    queues: list[str]


class Stored(BaseModel):
    """What Redis tells, whether or not a daemon is running."""

    reachable: bool = False
    channels: dict[str, Health] = {}
    workers: list[WorkerStatus] = []
    backlog: list[Backlog] = []
    active_runs: int = 0
    breakers: list[str] = []
    """Those that are open."""
    findings: list[Finding] = []


class Status(Stored):
    pid: int
    home: str
    redis: str
    models: list[str]
    roles: list[str]
    mcp: dict[str, str] = {}
    """How each MCP server is doing, as the daemon's own process sees it."""
    warnings: list[str] = []
    """The texts of the notes and faults among the findings."""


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
    home, settings, loader = services.home, services.settings, services.loader
    library = await loader.current()
    findings = [note("settings", each) for each in setting_faults.stray_variables(Settings)]
    findings += library_findings(home, settings, loader)
    stored = await read_stored(home, settings, services.store, by_daemon=True)
    findings += stored.findings
    return Status(
        **dict(stored) | {"findings": findings},
        pid=os.getpid(),
        home=str(home.path),
        redis=redis_name(settings),
        models=[provider.name for provider in services.models.providers],
        roles=[role.name for role in library.roles.values() if role.reach != "internal"],
        mcp={server.name: server.state for server in loader.servers},
        warnings=[each.text for each in findings if each.level != "ok"],
    )


def redis_name(settings: Settings) -> str:
    return without_password(settings.redis_url.get_secret_value()) if settings.redis_url else "embedded"


def channel_fix(name: str) -> str:
    return f"Check the network, or give new credentials with `intentd channels add {name}`."


def library_findings(home: Home, settings: Settings, loader: Loader) -> list[Finding]:
    roles = [role for role in loader.library.roles.values() if role.reach != "internal"]
    found = [
        fault("roles", each, "Correct the file, or remove it." if each.startswith(str(home.path)) else "")
        for each in loader.faults
    ] or [ok("roles", f"{count(len(roles), 'role')} loaded, skills included.")]
    for server in loader.servers:
        source = setting_faults.source(home, Settings, ("mcp", server.name))
        if server.trouble:
            found.append(fault("mcp", server.trouble, f"Check [mcp.{server.name}] in {source}."))
        elif server.state == "starting":
            found.append(
                note("mcp", f"The MCP server '{server.name}' has not answered yet. If that lasts, check {source}.")
            )
        else:
            found.append(ok("mcp", f"{server.name} is {server.state}."))
    return found + [fault("settings", each) for each in unloaded_names(settings, loader.library.catalogue)]


async def read_stored(home: Home, settings: Settings, store: Store, by_daemon: bool) -> Stored:
    stored = Stored()
    try:
        async with asyncio.timeout(3 if by_daemon else 8):  # the doctor is also busy with its imports
            workers = await live_workers(store)
            stored.backlog = await backlog(store, workers)
            stored.active_runs = await store.read("ZCARD", "intentd:runs:active")
            stored.channels = {name: await health_of(store, name) for name in settings.channels if by_daemon}
            stored.breakers = await Breakers(store, settings.breaker).open_ones()
            stored.findings = await _record_findings(settings, store)
    except TimeoutError:
        where = setting_faults.named(home, Settings, "redis_url")
        fix = f"Start it, or correct {where}." if settings.redis_url else f"See {home.state('redis.log')}."
        stored.findings = [fault("redis", f"Redis cannot be reached: {store.outage or 'it does not answer'}", fix)]
        return stored
    stored.reachable = True
    stored.workers = [WorkerStatus.model_validate(worker, from_attributes=True) for worker in workers]
    stored.findings += [
        fault("breaker", f"The breaker of {name} is open, as it kept failing.", _BREAKER_FIX)
        for name in stored.breakers
    ]
    stored.findings += [_channel_finding(name, health) for name, health in stored.channels.items()]
    stored.findings += _worker_findings(stored, by_daemon)
    return stored


async def _record_findings(settings: Settings, store: Store) -> list[Finding]:
    found = [(note if each == UNKNOWN_SYNC else fault)("redis", each) for each in await server_warnings(store)]
    found = found or [ok("redis", f"The server ({redis_name(settings)}) answers, and syncs every write to disk.")]
    found += [note("settings", each) for each in await unknown_people(settings.rules, store)]
    if lost := await store.read("LLEN", undelivered.KEY):
        text = f"{count(lost, 'message')} could not be delivered."
        found.append(fault("channel", text, "See `intentd channels undelivered`."))
    return found + [fault("connection", each) for each in await expiry_warnings(store)]


def _channel_finding(name: str, health: Health) -> Finding:
    if health.state in ("connected", "connecting"):
        return ok("channel", f"{name} is {health.state}{health.bot and f' as {health.bot}'}.")
    fix = "If that lasts, see `intentd logs`." if health.state == "not held" else channel_fix(name)
    return fault("channel", f"The channel {name} is {health.state}. {health.error}", fix)


def _worker_findings(stored: Stored, by_daemon: bool) -> list[Finding]:
    if stored.workers:
        found = [ok("workers", f"{count(len(stored.workers), 'worker')} running.")]
    elif by_daemon:
        found = [fault("workers", "No worker is running.", "Start one with `intentd worker`.")]
    else:
        waiting = count(sum(each.jobs for each in stored.backlog), "job")
        return [note("workers", f"None is running, with {waiting} waiting. The daemon starts one.")]
    return found + [fault("queue", each.complaint, _queue_fix(each)) for each in stored.backlog if not each.served]


def _queue_fix(waiting: Backlog) -> str:
    if waiting.queue.startswith(home_queue("")):
        return "Run `intentd worker` in the home that holds the files."
    queue = "" if waiting.queue in (ANY_WORKER, DEFAULT_QUEUE, TURNS_QUEUE) else f" --queue {waiting.queue}"
    return f"Run `intentd worker{queue}`{' where that is installed' if waiting.needs else ''}."
