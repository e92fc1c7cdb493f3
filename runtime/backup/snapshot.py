"""A copy of the store as it was at one instant, taken while others write to it.

The server names each key that changes, and those are copied again. Once a pass ends with none named, every copy is
current. Only a store that is too busy for that has its writes paused, for the last pass.
"""

import json
import sqlite3
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import aclosing, asynccontextmanager, closing, nullcontext
from pathlib import Path

from runtime.backup import kinds
from runtime.backup.server import PREFIXES, Server
from runtime.backup.values import parts_of
from runtime.home import SetupError

_FREE_PASSES = 3
_PAUSED_PASSES = 3
_PAUSE_MS = 5000
"""The longest that the server waits, should this process die."""
_KEYS_AT_ONCE = 500


class Snapshot:
    """Kept on disk, so that the store's size does not matter."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path)
        self._database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            "CREATE TABLE parts (key TEXT, line TEXT); CREATE INDEX by_key ON parts (key);"
        )

    def close(self) -> None:
        self._database.close()

    async def copy(self, server: Server, keys: Sequence[str]) -> None:
        self._database.executemany("DELETE FROM parts WHERE key = ?", [(ascii(key),) for key in keys])
        async for part in parts_of(server, await server.own(keys)):
            self._database.execute("INSERT INTO parts VALUES (?, ?)", (ascii(part.key), json.dumps(part)))

    def size(self) -> int:
        return int(self._database.execute("SELECT count(DISTINCT key) FROM parts").fetchone()[0])

    def lines(self) -> Iterator[str]:
        return (line for (line,) in self._database.execute("SELECT line FROM parts ORDER BY key, rowid"))


class _Changes:
    def __init__(self, listener: Server) -> None:
        self._listener = listener
        self.keys: set[str] = set()

    async def watch(self, server: Server) -> None:
        client = await self._listener.call("CLIENT", "ID")
        await self._listener.call("SUBSCRIBE", "__redis__:invalidate")
        prefixes = [word for prefix in PREFIXES for word in ("PREFIX", prefix)]
        await server.call("CLIENT", "TRACKING", "ON", "REDIRECT", client, "BCAST", *prefixes)

    async def catch_up(self) -> set[str]:
        """The server answers a ping after it has named all that changed before."""
        message = await self._listener.call("PING")
        while message[0] != "pong":
            if message[2] is None:
                raise SetupError("A database of the server was flushed during the backup. Try again.")
            self.keys.update(filter(kinds.is_lasting, message[2]))
            message = await self._listener.reply()
        return self.keys


@asynccontextmanager
async def taken(server: Server, scratch: Path) -> AsyncIterator[Snapshot]:
    with closing(Snapshot(scratch)) as snapshot:
        async with aclosing(Server(server.store)) as listener:
            changes = _Changes(listener)
            await changes.watch(server)
            async for keys in server.keys():
                await snapshot.copy(server, list(filter(kinds.is_lasting, set(keys))))
                await changes.catch_up()  # the server drops a listener that falls behind
            await _settle(server, snapshot, changes)
        yield snapshot


async def _settle(server: Server, snapshot: Snapshot, changes: _Changes) -> None:
    for number in range(_FREE_PASSES + _PAUSED_PASSES):
        async with nullcontext() if number < _FREE_PASSES else _writes_paused(server):
            keys = list(await changes.catch_up())
            changes.keys.clear()
            for start in range(0, len(keys), _KEYS_AT_ONCE):
                await snapshot.copy(server, keys[start : start + _KEYS_AT_ONCE])
                await changes.catch_up()
            if not changes.keys:
                return
    raise SetupError("The store changes faster than it can be copied. Try again later, or after `intentd down`.")


@asynccontextmanager
async def _writes_paused(server: Server) -> AsyncIterator[None]:
    await server.call("CLIENT", "PAUSE", _PAUSE_MS, "WRITE")
    yield
    await server.call("CLIENT", "UNPAUSE")
