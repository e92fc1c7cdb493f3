"""Runs the checks side by side. A running daemon speaks for its roles, MCP servers, channels, workers and Redis."""

import asyncio
import os
from collections.abc import Awaitable
from pathlib import Path

import httpx2
from redis.exceptions import ResponseError

from intents.errors import IntentError, explain
from intents.wording import duration
from runtime import setting_faults
from runtime.channels.registry import Configured, in_settings
from runtime.channels.users import OWNER
from runtime.doctor import machine, trials
from runtime.embedded import EmbeddedServer
from runtime.findings import Finding, fault, note, ok
from runtime.home import Home, SetupError
from runtime.library.loader import Loader
from runtime.mcp.server import running, until_listed
from runtime.models.fallback import Models
from runtime.procedures.records import Procedures
from runtime.services import Services
from runtime.settings import Settings, settings_from
from runtime.startup import loaded, store_for
from runtime.status import Status, library_findings, read_stored, redis_name
from workers.format import check_server

_ORDER = "home settings daemon port redis model channel connection roles mcp workers queue breaker browser".split()
_SECONDS = trials.SECONDS + 5
_DAEMON_SECONDS = 6
_RESTART = "run `intentd down` and start it again"


async def examine(home: Home) -> list[Finding]:
    found = machine.home_folder(home)
    found += [note("settings", each) for each in setting_faults.stray_variables(Settings)]
    daemon, status = await _ask_daemon(home)
    found += [daemon, *(status.findings if status else ())]
    try:
        settings = settings_from(home)
    except SetupError as error:
        found += [fault("settings", line) for line in str(error).splitlines()]
        found.append(note("settings", "The remaining checks need the settings. Correct them, and run this again."))
    else:
        found += await _with_settings(home, settings, status)
    return sorted(dict.fromkeys(found), key=lambda each: _ORDER.index(each.check))


async def _ask_daemon(home: Home) -> tuple[Finding, Status | None]:
    if not (_has_state(home) and home.daemon_is_running()):
        return note("daemon", "It is not running. `intentd chat` or `intentd up` starts it."), None
    if (address := home.address()) is None:
        return note("daemon", "It is starting. If that lasts, see `intentd logs`."), None
    try:
        async with httpx2.AsyncClient(trust_env=False, timeout=_DAEMON_SECONDS) as http:
            answer = await http.get(f"{address.url}/api/status", headers={"Authorization": f"Bearer {address.token}"})
        status = Status.model_validate_json(answer.raise_for_status().content)
    except (httpx2.HTTPError, ValueError):
        fix = f"See `intentd logs`. Then `kill -9 {address.pid}`, which loses nothing, and start it again."
        return fault("daemon", f"It is running, but does not answer at {address.url}.", fix), None
    return ok("daemon", f"It is running, pid {status.pid}, at {address.url}."), status


async def _with_settings(home: Home, settings: Settings, status: Status | None) -> list[Finding]:
    # Libraries are imported here, one after another: some hide a module from the others while they load.
    channels, found = _channels(home, settings)
    models = Models.configured(settings)
    if not any(each.check == "settings" for each in found):
        found.append(
            ok("settings", f"{home.settings} is valid." if home.settings.exists() else "There is no file yet.")
        )
    checks = [("model", trials.models(models, settings)), ("redis", _stored(home, settings, status))]
    checks += [("channel", trials.channel(each)) for each in channels if not (status and each.name in status.channels)]
    if status:
        found += _differences(home, settings, models, status)
    else:
        checks.append(("roles", _library(home, settings)))
    if not (_has_state(home) and home.daemon_is_running()):
        found.append(machine.port(home, settings))
    for each in await asyncio.gather(*(_bounded(name, check) for name, check in checks)):
        found += each
    if not any(each.check == "browser" for each in found):
        found.append(machine.browser(settings, is_used=False))
    return found


async def _bounded(name: str, check: Awaitable[list[Finding]]) -> list[Finding]:
    try:
        return await asyncio.wait_for(check, _SECONDS)
    except TimeoutError:
        fix = "Look for a role file that waits while it is imported." if name == "roles" else "Check the network."
        return [fault(name, f"The check did not end in {duration(_SECONDS)}.", fix)]
    except Exception as error:
        return [fault(name, f"The check failed: {explain(error)}", "Check its settings.")]


def _channels(home: Home, settings: Settings) -> tuple[list[Configured], list[Finding]]:
    if not settings.channels:
        return [], [ok("channel", "None is set up. `intentd init` adds one.")]
    channels, faults = [], []
    for name in settings.channels:
        try:
            channels.append(in_settings(home, settings, name))
        except SetupError as error:
            faults.append(fault("settings", str(error)))
    return channels, faults


def _differences(home: Home, settings: Settings, models: Models, status: Status) -> list[Finding]:
    if home.settings.exists() and home.settings.stat().st_mtime > home.state("daemon.json").stat().st_mtime:
        return [note("daemon", f"{home.settings} has changed since it started. To use the changes, {_RESTART}.")]
    pairs = {
        "redis_url": (redis_name(settings), status.redis),
        "models": ([each.name for each in models.providers], status.models),
        "channels": (set(settings.channels), set(status.channels) if status.reachable else set(settings.channels)),
    }
    if differing := ", ".join(name for name, (here, there) in pairs.items() if here != there):
        return [note("daemon", f"Its variables differ from this shell's ({differing}). To use these, {_RESTART}.")]
    return []


async def _library(home: Home, settings: Settings) -> list[Finding]:
    loader, servers = await loaded(home, settings, trial=True, strict=False)
    async with running(servers):
        await until_listed(servers)
        await loader.refresh()
        found = library_findings(home, settings, loader)
    if any(each.startswith(str(home.roles)) and ".py" in each for each in loader.faults):
        found.append(note("roles", "The daemon does not start while a role file is broken."))
    return found


async def _stored(home: Home, settings: Settings, status: Status | None) -> list[Finding]:
    if status and not (status.reachable and status.redis == redis_name(settings)):
        return [note("connection", "They go unchecked, as the daemon's Redis is out of reach from here.")]
    # An EmbeddedServer makes its folder, so it is asked only if that is there.
    if not (settings.redis_url or (_has_state(home) and EmbeddedServer(home).is_running())):
        return [machine.stopped_redis(settings)]
    try:
        async with store_for(home, settings).running() as store:
            stored = status or await read_stored(home, settings, store, by_daemon=False)
            if not stored.reachable:
                return stored.findings
            await check_server(store, mark=False)
            services = Services(home, "", settings, store, Loader(Path(os.devnull)), Models())
            _, procedures = await Procedures(store, OWNER).latest(0, 1)
            return [*stored.findings, *await trials.connections(services), machine.browser(settings, procedures > 0)]
    except (SetupError, IntentError) as error:
        return [fault("redis", str(error))]
    except ResponseError as error:
        where = setting_faults.named(home, Settings, "redis_url")
        return [fault("redis", f"Redis refuses a command: {error}", f"Check the user and database of {where}.")]


def _has_state(home: Home) -> bool:
    return os.access(state := home.path / "state", os.X_OK) and state.is_dir()
