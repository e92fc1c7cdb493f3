"""A command's own way to the store, with or without a daemon."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from redis import exceptions

from intents.errors import IntentError
from runtime.embedded import EmbeddedServer
from runtime.home import Home, SetupError
from runtime.settings import Settings
from runtime.startup import embedded_server, store_for
from workers.connection import without_password
from workers.format import FORMAT_KEY, UNFINISHED, check_server
from workers.store import Store

Command = Sequence[str | int]

PREFIXES = ("intentd:", "arq:")
JOB = "arq:job:"
_QUEUE = re.compile(r"arq:queue:(turns|tasks|suspects)\|[^|]*\|")
_PATIENCE_SECONDS = 60


class Server:
    """Unlike a Store, it carries any bytes, and gives up when the connection is lost."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._connection = store.endpoint.connection()
        self._connection.encoder.encoding_errors = "surrogateescape"

    async def call(self, *command: str | int) -> Any:
        return (await self.each([command]))[0]

    async def each(self, commands: Sequence[Command]) -> list[Any]:
        if commands:
            await self._connection.send_packed_command(self._connection.pack_commands(commands), check_health=False)
        return [await self.reply() for _ in commands]

    async def reply(self) -> Any:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            return await self._connection.read_response()

    async def aclose(self) -> None:
        await self._connection.disconnect(nowait=True)

    async def keys(self, prefixes: Sequence[str] = PREFIXES) -> AsyncIterator[list[str]]:
        """intentd's own, in pages. A key may come twice."""
        for prefix in prefixes:
            cursor = None
            while cursor != "0":
                cursor, keys = await self.call("SCAN", cursor or 0, "MATCH", f"{prefix}*", "COUNT", 500)
                if own := await self.own(keys):
                    yield own

    async def own(self, keys: Sequence[str]) -> list[str]:
        """Another program may use arq on the same server. Only intentd's jobs count their orphanings."""
        jobs = [key for key in keys if key.startswith(JOB)]
        bodies = await self.call("MGET", *jobs) if jobs else []
        own_jobs = [key for key, body in zip(jobs, bodies, strict=True) if body and '"orphans":' in body]
        return [key for key in keys if key.startswith("intentd:") or _QUEUE.match(key)] + own_jobs


@asynccontextmanager
async def opened(home: Home, settings: Settings, *, to_restore: bool = False) -> AsyncIterator[Server]:
    """An embedded server that had to be started is stopped again."""
    if not (to_restore or settings.redis_url or (home.path / "data").is_dir()):
        raise SetupError(f"Nothing is stored for {home.path}. Check INTENTD_HOME.")
    server, embedded = Server(store_for(home, settings)), embedded_server(home, settings)
    place = f"Redis at {without_password(server.store.url)}" if embedded is None else "The embedded server"
    async with AsyncExitStack() as stack:
        if embedded is not None and not embedded.is_running():
            await asyncio.to_thread(embedded.ensure)
            stack.callback(_stop_unless_needed, home, embedded)
        stack.push_async_callback(server.aclose)
        await stack.enter_async_context(server.store.running())
        try:
            await _check(server, place, to_restore)
            yield server
        except (exceptions.RedisError, TimeoutError) as error:
            raise SetupError(f"{place} failed: {str(error) or 'it does not answer'}") from None
        except IntentError as error:
            raise SetupError(str(error)) from None


async def _check(server: Server, place: str, to_restore: bool) -> None:
    while True:
        try:
            stored = await server.call("GET", FORMAT_KEY)
            break
        except exceptions.BusyLoadingError:
            await asyncio.sleep(0.1)
    if stored is None and not to_restore:
        raise SetupError(f"{place} holds nothing of intentd's.")
    if not (to_restore and stored == UNFINISHED):
        await check_server(server.store)


def _stop_unless_needed(home: Home, embedded: EmbeddedServer) -> None:
    if not home.daemon_is_running():
        embedded.stop()
