"""What a key holds, as plain data. DUMP will not do: Redis 7 refuses the payloads of Valkey 9."""

from collections.abc import AsyncIterator, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple

from redis.exceptions import ResponseError

from runtime.backup.server import Command, Server
from workers.store import pairs

Type = Literal["string", "hash", "list", "set", "zset", "stream", "stream-end"]
Item = tuple[str, Any]
"""A field and its value, a member and its score, or an entry's id and its fields. Otherwise a text and None."""

_PAGE = 200
_SCANS = {"hash": "HSCAN", "set": "SSCAN", "zset": "ZSCAN"}


class Part(NamedTuple):
    """Some of one key's items. A stream ends with a part that holds the last id that it gave out."""

    key: str
    type: Type
    expires: int | None
    items: list[Item]

    def writing(self, delay_ms: int = 0) -> list[Command]:
        expiring = [] if self.expires is None else [("PEXPIREAT", self.key, self.expires + delay_ms)]
        return [*self._adding(), *expiring]

    def _adding(self) -> list[Command]:
        key, names = self.key, [name for name, _ in self.items]
        match self.type:
            case "string":
                return [("SET", key, names[0])]
            case "hash":
                return [("HSET", key, *chain(*self.items))]
            case "list" | "set":
                return [("RPUSH" if self.type == "list" else "SADD", key, *names)]
            case "zset":
                return [("ZADD", key, *chain(*map(reversed, self.items)))]
            case "stream":
                return [("XADD", key, entry, *chain(*fields.items())) for entry, fields in self.items]
            case "stream-end":  # only a group makes a stream that is empty
                making = [("XGROUP", "CREATE", key, "made", "$", "MKSTREAM"), ("XGROUP", "DESTROY", key, "made")]
                return [*making, ("XSETID", key, names[0])]
        raise ValueError(f"{self.type} is no type of key")

    def removing(self, names: Sequence[str]) -> list[Command]:
        if self.type == "list":
            return [("LREM", self.key, 0, name) for name in names]
        verb = {"hash": "HDEL", "set": "SREM", "zset": "ZREM", "stream": "XDEL"}.get(self.type)
        return [(verb, self.key, *names) if verb else ("DEL", self.key)]


async def parts_of(server: Server, keys: Sequence[str]) -> AsyncIterator[Part]:
    found = await server.each([(question, key) for key in keys for question in ("TYPE", "PEXPIRETIME")])
    for key, kind, expires in zip(keys, found[::2], found[1::2], strict=True):
        async for part_type, items in _pages(server, key, kind):
            if items:
                yield Part(key, part_type, expires if expires >= 0 else None, items)


async def items_of(server: Server, key: str) -> AsyncIterator[Item]:
    async for part in parts_of(server, [key]):
        for item in part.items if part.type != "stream-end" else ():
            yield item


async def _pages(server: Server, key: str, kind: Type) -> AsyncIterator[tuple[Type, list[Item]]]:
    if kind == "string" and (text := await server.call("GET", key)) is not None:
        yield kind, [(text, None)]
    elif kind in _SCANS:
        cursor, size = None, 1 if key.endswith(":blobs") else _PAGE  # one blob may be many megabytes
        while cursor != "0":
            cursor, flat = await server.call(_SCANS[kind], key, cursor or 0, "COUNT", size)
            yield kind, [(member, None) for member in flat] if kind == "set" else list(pairs(flat).items())
    elif kind == "list":
        start = 0
        while page := await server.call("LRANGE", key, start, start + _PAGE - 1):
            yield kind, [(element, None) for element in page]
            start += _PAGE
    elif kind == "stream":
        after = "-"
        while page := await server.call("XRANGE", key, after, "+", "COUNT", _PAGE):
            yield kind, [(entry, pairs(fields)) for entry, fields in page]
            after = f"({page[-1][0]}"
        try:
            yield "stream-end", [(pairs(await server.call("XINFO", "STREAM", key))["last-generated-id"], None)]
        except ResponseError as error:
            if "no such key" not in str(error):
                raise
