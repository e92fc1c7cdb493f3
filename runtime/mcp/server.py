"""Keeps one configured server connected for as long as this process runs."""

import asyncio
import importlib
import json
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import structlog

from intents.errors import NotSentError, OutcomeUnknownError
from intents.performer import Effect
from intents.wording import count, one_line
from runtime.home import Home
from runtime.mcp.tools import Json, offer_of
from runtime.settings import McpServer
from workers.supervision import in_background, wait_for_event

if TYPE_CHECKING:
    from runtime.mcp.connection import Connection

log = structlog.get_logger()

START_SECONDS = 120
"""A server may have to be downloaded first."""
WAIT_SECONDS = 10
"""How long a call, or the start of intentd, waits for a server."""
CHECK_SECONDS = 30
PAUSE_SECONDS = (0.25, 30)

_SHORTEST_SECRET = 6


class Server:
    def __init__(self, name: str, settings: McpServer, home: Home, remember: bool = True) -> None:
        """Blocks. Its tools are those that it listed last time, so they keep their types while it is down."""
        self.name = name
        self.state = "starting"
        self.trouble: str | None = None
        self.tried = asyncio.Event()
        self._settings, self._home, self._remember = settings, home, remember
        self._folder = home.path if home.path.is_dir() else Path.cwd()
        self._connection: Connection | None = None
        self._ready, self._in_doubt = asyncio.Event(), asyncio.Event()
        self._calls = 0
        address = json.dumps([name, settings.command, settings.args, settings.url])
        self._memory = f"mcp-{sha256(address.encode()).hexdigest()[:16]}.json"
        self._tools: list[Json] | None = None
        with suppress(OSError, ValueError):
            self._tools = json.loads((home.path / "state" / self._memory).read_bytes())
        self.offer = offer_of(name, settings, self._tools, self.call)

    async def call(self, tool: str, arguments: Json, effect: Effect) -> Json:
        """A call that finds the connection lost is made once more, unless it is a write that may have arrived."""
        try:
            return await self._call_once(tool, arguments)
        except (NotSentError, OutcomeUnknownError) as error:
            is_down = self.trouble and not self._ready.is_set()
            if isinstance(error, NotSentError) and (is_down or error.retry_after):
                raise
            if effect == "write" and isinstance(error, OutcomeUnknownError):
                raise
        return await self._call_once(tool, arguments)

    async def _call_once(self, tool: str, arguments: Json) -> Json:
        await wait_for_event(self._ready, WAIT_SECONDS)
        if not self._ready.is_set() or self._connection is None:
            raise NotSentError(self.trouble or f"The MCP server '{self.name}' is not ready yet. Try again shortly.")
        self._calls += 1
        try:
            result = await self._connection.call(tool, arguments)
        except NotSentError as error:
            if error.retry_after:
                raise NotSentError(f"The MCP server '{self.name}' is busy: {error}.", error.retry_after) from None
            self._check_first()
            raise NotSentError(f"Nothing was sent to the MCP server '{self.name}': {error}.") from None
        except ConnectionError as error:
            self._check_first()
            cause = one_line(self._without_secrets(str(error)), 300)
            raise OutcomeUnknownError(
                f"The MCP server '{self.name}' went away during {tool} ({cause}), which may or may not have happened."
            ) from None
        finally:
            self._calls -= 1
        for block in result.get("content", ()) if result.get("isError") else ():
            block["text"] = self._without_secrets(block.get("text", ""))
        return result

    def _check_first(self) -> None:
        """Further calls wait until the server has answered a check, or been started again."""
        self._ready.clear()
        self._in_doubt.set()

    async def keep(self) -> None:
        module = await asyncio.to_thread(importlib.import_module, "runtime.mcp.connection")
        pause, longest = PAUSE_SECONDS
        while True:
            began = time.monotonic()
            connection = module.Connection(self._settings, self._folder, self._in_doubt.set)
            try:
                await self._serve(connection)
            except Exception as error:
                if (task := asyncio.current_task()) and task.cancelling():  # closing failed, and hid the cancellation
                    raise asyncio.CancelledError from error
                self._went_down(error, connection.last_words)
            if time.monotonic() - began > longest and self._connection is connection:
                pause = PAUSE_SECONDS[0]
            await asyncio.sleep(pause)
            pause = min(pause * 2, longest)

    async def _serve(self, connection: "Connection") -> None:
        async with asyncio.timeout(START_SECONDS) as starting, connection.opened():
            try:
                self._in_doubt.clear()
                await self._take(await connection.tools())
                starting.reschedule(None)
                self._connection, self.trouble = connection, None
                log.info("mcp server ready", server=self.name, tools=len(self.offer.performers))
                while True:
                    self.state = f"running, {count(len(self.offer.performers), 'tool')}"
                    self._ready.set()
                    self.tried.set()
                    await asyncio.sleep(0.1)  # a server may announce a change each time it is asked for its list
                    await wait_for_event(self._in_doubt, CHECK_SECONDS)
                    self._in_doubt.clear()
                    await self._check(connection)
            finally:
                self._ready.clear()

    async def _check(self, connection: "Connection") -> None:
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                tools = await connection.tools()
        except TimeoutError:
            if not self._calls:  # a server may do only one thing at a time
                raise
        else:
            await self._take(tools)

    async def _take(self, tools: list[Json]) -> None:
        if tools != self._tools:
            self.offer = await asyncio.to_thread(offer_of, self.name, self._settings, tools, self.call)
            self._tools = tools
            if self._remember:
                await asyncio.to_thread(self._write_memory, tools)

    def _write_memory(self, tools: list[Json]) -> None:
        with suppress(OSError):  # it only helps the next start
            draft = self._home.state(f"{self._memory}.{os.getpid()}")
            draft.write_text(json.dumps(tools))
            draft.replace(self._home.state(self._memory))

    def _went_down(self, error: BaseException, last_words: str) -> None:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        cause = "it does not answer" if isinstance(error, TimeoutError) else str(error) or type(error).__name__
        said = " ".join(self._without_secrets(last_words).split())[-400:]
        cause = self._without_secrets(cause)[:400].rstrip(".") + (f". It last said: {said}" if said else ".")
        trouble = f"The MCP server '{self.name}' is down, and will be tried again: {cause}"
        if trouble != self.trouble:
            log.warning("mcp server down", server=self.name, cause=cause)
        self.state, self.trouble = "down", trouble
        self.tried.set()

    def _without_secrets(self, text: str) -> str:
        values = [each.get_secret_value() for each in (*self._settings.env.values(), *self._settings.headers.values())]
        for secret in (self._settings.url or "", *values, *(word for value in values for word in value.split())):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "***")
        return text


def running(servers: Sequence[Server]) -> AbstractAsyncContextManager[None]:
    return in_background(*(server.keep() for server in servers))


async def until_listed(servers: Iterable[Server]) -> None:
    """Waits a while for each to list its tools, or to fail."""
    await asyncio.gather(*(wait_for_event(server.tried, WAIT_SECONDS) for server in servers))
