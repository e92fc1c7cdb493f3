"""A SOCKS 5 proxy through which one browser makes every connection: pages, redirects, workers and sockets alike."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from intents.addresses import numeric, permits
from intents.browser.hosts import allows, host_of
from intents.errors import PermanentError
from intents.wording import one_line
from runtime.fetching.client import resolve

_GREETING = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"
_GRANTED, _REFUSED = (b"\x05" + code + b"\x00\x01" + bytes(6) for code in (b"\x00", b"\x02"))
_CONNECT_SECONDS = 10


class Gate:
    def __init__(self, hosts: Sequence[str], private: Sequence[str]) -> None:
        """Of the `hosts`, only those in `private` may be off the public internet."""
        self.hosts = hosts
        self._private = private
        self._troubles: dict[str, str] = {}
        self._tunnels: set[asyncio.Task[None]] = set()
        self._server: asyncio.Server | None = None

    async def open(self) -> str:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    async def close(self) -> None:
        if self._server is not None:
            self._server.close()
        for tunnel in self._tunnels:
            tunnel.cancel()
        await asyncio.gather(*self._tunnels, return_exceptions=True)

    def refusal_of(self, url: str) -> str | None:
        if allows(self.hosts, url):
            return None
        host = one_line(url.partition("://")[2].partition("/")[0])
        return f"{host} is not among the hosts that this run may use ({', '.join(self.hosts)})."

    def trouble_with(self, url: str) -> str | None:
        """Why a request failed, if the gate knows."""
        return self.refusal_of(url) or self._troubles.get(host_of(url))

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._tunnels.add(tunnel := asyncio.create_task(self._serve(reader, writer)))
        tunnel.add_done_callback(self._tunnels.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far = None
        try:
            with suppress(OSError, EOFError, ValueError):
                await reader.readexactly((await reader.readexactly(2))[1])
                writer.write(_GREETING)
                if await reader.readexactly(4) == _CONNECT_BY_NAME:  # Chromium sends even an address as a name
                    name = (await reader.readexactly((await reader.readexactly(1))[0])).decode()
                    far = await self._connect(name.strip("[]"), int.from_bytes(await reader.readexactly(2)))
                writer.write(_GRANTED if far else _REFUSED)
                if far is not None:
                    await asyncio.gather(_pour(reader, far[1]), _pour(far[0], writer))
        finally:
            writer.close()
            if far is not None:
                far[1].close()

    async def _connect(self, name: str, port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter] | None:
        host = host_of(f"[{name}]:{port}" if ":" in name else f"{name}:{port}")
        if not allows(self.hosts, host):
            return None
        trouble = f"{host} is not on the public internet. The owner can list it in fetch_allow."
        try:
            for address in [spelled] if (spelled := numeric(name)) else await resolve(name):
                if permits(name, port, address, self._private):
                    trouble = f"{host} does not answer."
                    with suppress(OSError):
                        async with asyncio.timeout(_CONNECT_SECONDS):
                            far = await asyncio.open_connection(str(address), port)
                        self._troubles.pop(host, None)
                        return far
        except OSError:
            trouble = f"There is no host called {name}."
        except PermanentError as error:
            trouble = str(error)
        self._troubles[host] = trouble
        return None


async def _pour(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError, RuntimeError):  # uvloop raises the latter for a socket that has just been closed
        while data := await source.read(65536):
            sink.write(data)
            await sink.drain()
    sink.close()
