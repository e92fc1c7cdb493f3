"""The daemon: the HTTP API, the embedded server's keeper and, as a rule, a worker."""

import asyncio
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

import structlog
import uvicorn
from pydantic import SecretStr

from runtime import passes, worker
from runtime.channels.host import Host
from runtime.channels.registry import Configured, in_settings
from runtime.embedded import EmbeddedServer
from runtime.guards import secrecy
from runtime.home import Address, Home, SetupError
from runtime.listening import listen
from runtime.services import Services
from runtime.settings import Settings
from runtime.startup import embedded_server, started, stop_on_signals
from runtime.web.app import create_app
from runtime.web.sessions import Sessions
from workers.changes import submit
from workers.roster import live_workers
from workers.signals import Signals
from workers.supervision import in_background

log = structlog.get_logger()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The daemon takes the signals itself: the worker drains first, so waiting callers get their answers."""
        yield


async def main(home: Home, settings: Settings, with_worker: bool) -> None:
    stop, embedded, in_use = stop_on_signals(), embedded_server(home, settings), False
    with await asyncio.to_thread(_sole_daemon, home), listen(home, settings) as listener:
        home.publish(None)
        for folder in (home.roles, home.files, home.skills):
            folder.mkdir(exist_ok=True)
        channels = await asyncio.to_thread(lambda: [in_settings(home, settings, name) for name in settings.channels])
        found_running = embedded is not None and embedded.is_running()
        try:
            async with started(home, settings) as services:
                found_running = False
                await _serve(services, listener, embedded, channels, stop, with_worker)
                in_use = await _has_workers(services)
        finally:
            home.publish(None)
            if embedded is not None and not (in_use or found_running):
                await asyncio.to_thread(embedded.stop)
    log.info("daemon stopped")


async def _serve(
    services: Services,
    listener: socket.socket,
    embedded: EmbeddedServer | None,
    channels: list[Configured],
    stop: asyncio.Event,
    with_worker: bool,
) -> None:
    home, settings = services.home, services.settings
    token = settings.api_token.get_secret_value() if settings.api_token else home.lasting_secret("token", 24)
    secrecy.learn(SecretStr(token))
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    sessions = Sessions(services, settings.public_url or url, {each.name: each.options for each in channels})
    await submit(services.store, [passes.announcing(services.home_id, sessions.address)], frees_space=True)

    async def work_then_stop_serving() -> None:
        await (worker.work(services, stop) if with_worker else stop.wait())
        server.should_exit = True

    async with Signals(services.store, "daemons").running() as signals:
        config = uvicorn.Config(
            create_app(services, signals, token, sessions, stop),
            log_config=None,
            access_log=False,
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
            timeout_keep_alive=75,
        )
        server = _Server(config)
        keepers = [_keep_running(embedded)] if embedded else []
        hosts = [Host(services, signals, channel).run() for channel in channels]
        async with in_background(work_then_stop_serving(), *keepers, *hosts):
            if with_worker:
                await _own_worker_listed(services)
            home.publish(Address(os.getpid(), url, token))
            log.info("daemon ready", url=url, home=str(home.path))
            await server.serve([listener])


async def _own_worker_listed(services: Services) -> None:
    """Otherwise the first client would be told that no worker is running."""
    with suppress(TimeoutError):
        async with asyncio.timeout(5):
            while not any(each.pid == os.getpid() for each in await live_workers(services.store)):  # noqa: ASYNC110
                await asyncio.sleep(0.01)


async def _keep_running(embedded: EmbeddedServer) -> None:
    while True:
        await asyncio.sleep(0.25)
        if not embedded.is_running():
            log.warning("the embedded server has died; starting it again", log=str(embedded.log))
            try:
                await asyncio.to_thread(embedded.ensure)
            except (SetupError, OSError) as error:
                log.error("the embedded server did not start", error=str(error))
            await asyncio.sleep(0.5)


async def _has_workers(services: Services) -> bool:
    try:
        return bool(await asyncio.wait_for(live_workers(services.store), 1))
    except TimeoutError:
        return False


def _sole_daemon(home: Home) -> IO[str]:
    for _ in range(10):  # a client that checks on the daemon holds the lock for an instant
        if (lock := home.lock("daemon.lock")) is not None:
            return lock
        time.sleep(0.02)
    raise SetupError(f"A daemon is already running for {home.path}. Stop it with `intentd down`.")
