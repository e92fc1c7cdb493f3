"""One connection to a server, from its start to its loss."""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TextIO

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.client.subscriptions import ListenNotSupportedError
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from intents import limits
from intents.errors import NotSentError, TransientError
from runtime.connections.refusals import pause_in
from runtime.mcp import leash
from runtime.settings import McpServer
from workers.supervision import in_background

MOST_TOOLS = 1000

_WORDS_KEPT = 8192
_NEVER_CONNECTED = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
_answers: ContextVar[list[httpx2.Response]] = ContextVar("answers")
"""Those to the call in hand. The library keeps their status to itself, but sends in its caller's context."""


class Connection:
    def __init__(self, settings: McpServer, folder: Path, doubt: Callable[[], None]) -> None:
        """`doubt` is called when the tools may have changed, or the server may have gone."""
        self._settings = settings
        self._folder = folder
        self._doubt = doubt
        self._client: Client
        self.ended = False
        self.last_words = ""
        """The end of the server's standard error, or its last HTTP refusal."""

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        transport = self._over_http() if self._settings.url else self._over_pipes()
        client = Client(transport, message_handler=self._notice, cache=None, validate_tool_results=False)
        try:
            async with client as self._client, in_background(self._listen()):
                try:
                    yield
                finally:
                    self.ended = True
        finally:
            self.ended = True

    async def tools(self) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        cursor = None
        if self._client.server_capabilities.tools is None:
            return found
        for _ in range(MOST_TOOLS):
            page = await self._client.list_tools(cursor=cursor)
            found += (tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in page.tools)
            if len(found) > MOST_TOOLS:
                break
            if not (cursor := page.next_cursor):
                return found
        raise TransientError(f"its list of tools goes on past {MOST_TOOLS:,}, the limit")

    async def call(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Raises NotSentError if the server surely has not acted, and ConnectionError if nobody can tell."""
        if self.ended:
            raise NotSentError("the connection has closed")
        answers: list[httpx2.Response] = []
        listening = _answers.set(answers)
        try:
            result = await self._client.call_tool(tool, arguments)
        except SessionNotFoundError:
            raise NotSentError("it has forgotten the session") from None
        except ConnectionClosedError as error:
            # A failure to connect again in the middle of an answer has the same cause, but another message.
            if isinstance(error.__cause__, _NEVER_CONNECTED) and error.message.startswith("HTTP request failed"):
                raise NotSentError("it cannot be reached") from None
            raise ConnectionError(error.message) from None
        except MCPError as error:
            return _refused(error.message, answers[-1] if answers else None)
        finally:
            _answers.reset(listening)
        return result.model_dump(mode="json", by_alias=True, exclude_none=True)

    async def _notice(self, message: object) -> None:
        if getattr(message, "method", None) == "notifications/tools/list_changed":
            self._doubt()

    async def _listen(self) -> None:
        """Servers of the 2026 protocol tell of changes only when asked to."""
        tools = self._client.server_capabilities.tools
        while tools and tools.list_changed and not self.ended:
            try:
                async with self._client.listen(tools_list_changed=True) as changes:
                    async for _ in changes:
                        self._doubt()
            except ListenNotSupportedError:
                return
            except Exception as error:  # the check that follows tells whether the server has gone
                if type(error) is MCPError:  # it refuses to be listened to
                    return
            self._doubt()
            await asyncio.sleep(2)

    @asynccontextmanager
    async def _over_http(self) -> AsyncIterator[Any]:
        async def note_refusal(response: httpx2.Response) -> None:
            if response.request.method == "POST":
                self.last_words = _status(response) if response.is_error else ""
                _answers.get([]).append(response)

        http = await asyncio.to_thread(  # it loads the certificates
            httpx2.AsyncClient,
            headers={name: value.get_secret_value() for name, value in self._settings.headers.items()},
            timeout=httpx2.Timeout(None, connect=10),
            event_hooks={"response": [note_refusal]},
        )
        transport = streamable_http_client(
            self._settings.url or "",
            http_client=http,
            max_sse_event_size=2 * limits.OUTPUT_BYTES,
            keep_open_on_network_error=True,
        )
        async with http, transport as streams:
            yield streams

    @asynccontextmanager
    async def _over_pipes(self) -> AsyncIterator[Any]:
        settings = self._settings
        command = [os.path.expanduser(word) for word in (settings.command or "", *settings.args)]  # noqa: ASYNC240, PTH111
        # The library adds only HOME, LOGNAME, PATH, SHELL, TERM and USER of this process's environment.
        env = {name: value.get_secret_value() for name, value in settings.env.items()}
        parameters = StdioServerParameters(
            command=sys.executable,
            args=["-I", "-S", leash.__file__],
            env=env | {leash.ORDER: json.dumps([os.getpid(), *command])},
            cwd=self._folder,
        )
        forward, forwarded = anyio.create_memory_object_stream[Any](0)

        async def watch(incoming: Any) -> None:
            """The client does not say when its server has gone."""
            with forward, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                async for message in incoming:
                    await forward.send(message)
                self.ended = True
            self._doubt()

        async with AsyncExitStack() as stack:
            errors = stack.enter_context(self._standard_error())
            incoming, outgoing = await stack.enter_async_context(stdio_client(parameters, errors))
            async with forwarded, in_background(watch(incoming)):
                yield forwarded, outgoing

    @contextmanager
    def _standard_error(self) -> Iterator[TextIO]:
        loop, (reading, writing) = asyncio.get_running_loop(), os.pipe()
        os.set_blocking(reading, False)

        def take() -> None:
            with suppress(BlockingIOError):
                self.last_words = (self.last_words + os.read(reading, 65536).decode(errors="replace"))[-_WORDS_KEPT:]

        loop.add_reader(reading, take)
        with os.fdopen(writing, "w") as file:
            try:
                yield file
            finally:
                take()
                loop.remove_reader(reading)
                os.close(reading)


def _status(answer: httpx2.Response) -> str:
    return f"HTTP {answer.status_code} {answer.reason_phrase}"


def _refused(words: str, answer: httpx2.Response | None) -> dict[str, Any]:
    """The failed result, unless the status says that the fault may pass, or that the tool may have run."""
    if answer is not None and answer.is_error:
        if answer.status_code in (408, 429):
            raise NotSentError(f"it answered {_status(answer)}", pause_in(answer.headers) or 1)
        words = f"{_status(answer)}: {words}"
        if answer.is_server_error:
            raise ConnectionError(words)
    return {"isError": True, "content": [{"text": words}]}
