"""What the daemon and a worker both do before they are ready."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import structlog
from redis.exceptions import ResponseError

from intents.errors import IntentError
from runtime import setting_faults
from runtime.embedded import EmbeddedServer
from runtime.guards.rules import unloaded_names
from runtime.home import Home, SetupError
from runtime.library.loader import Loader
from runtime.mcp.server import Server, running, until_listed
from runtime.models.fallback import Models
from runtime.monitoring.watching import monitored
from runtime.services import Services
from runtime.settings import Settings
from workers.connection import without_password
from workers.format import check_server, server_warnings
from workers.store import Store

log = structlog.get_logger()

_CONNECT_SECONDS = 5


def embedded_server(home: Home, settings: Settings) -> EmbeddedServer | None:
    return None if settings.redis_url else EmbeddedServer(home, settings.redis_server)


def store_for(home: Home, settings: Settings) -> Store:
    try:
        return Store(settings.redis_url.get_secret_value() if settings.redis_url else EmbeddedServer(home).url)
    except ValueError as error:
        raise SetupError(f"{setting_faults.named(home, Settings, 'redis_url')} cannot be used: {error}") from None


def stop_on_signals() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


async def loaded(
    home: Home, settings: Settings, *, trial: bool = False, strict: bool = True
) -> tuple[Loader, list[Server]]:
    """The library, and the MCP servers that add to it once they are running."""

    def load() -> tuple[Loader, list[Server]]:
        servers = [Server(name, each, home, remember=not trial) for name, each in settings.mcp.items()]
        return Loader(home.roles, home.skills, servers, home.prompts, settings.roles, strict), servers

    return await asyncio.to_thread(load)


@asynccontextmanager
async def started(home: Home, settings: Settings) -> AsyncIterator[Services]:
    # Each running task may be a plain function in a thread, and the default is only a few per core.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(settings.task_concurrency + 32))
    loader, servers = await loaded(home, settings)
    store, embedded = store_for(home, settings), embedded_server(home, settings)
    if embedded is not None:
        await asyncio.to_thread(embedded.ensure)
    async with store.running(), running(servers), monitored(store, settings.traces_url):
        await _reach(store, embedded)
        for warning in await server_warnings(store):
            log.warning(warning)
        models = await asyncio.to_thread(Models.configured, settings)
        await until_listed(server for server in servers if not server.offer.listed)
        await loader.refresh()
        for fault in unloaded_names(settings, loader.library.catalogue):
            log.warning(fault)
        gc.freeze()  # what is loaded by now stays, and need not be walked at every collection
        try:
            yield Services(home, home.lasting_secret("id", 6), settings, store, loader, models)
        finally:
            await models.close()


async def _reach(store: Store, embedded: EmbeddedServer | None) -> None:
    while True:
        try:
            return await asyncio.wait_for(check_server(store), _CONNECT_SECONDS)
        except (IntentError, ResponseError) as error:
            raise SetupError(str(error)) from None
        except TimeoutError:
            if "loading" in (store.outage or "").lower() or (embedded is not None and embedded.is_running()):
                continue
            hint = f"See {embedded.log}." if embedded else "Check the setting 'redis_url' (INTENTD_REDIS_URL)."
            cause = store.outage or "it does not answer"
            raise SetupError(f"Redis at {without_password(store.url)} cannot be reached: {cause}\n{hint}") from None
