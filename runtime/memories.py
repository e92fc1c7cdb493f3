"""One user's memories: a record each, and an index of their words, so a search reads only what matches."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from math import log

from intents.memory import Memory
from intents.terms import terms
from workers.changes import Change, command
from workers.records import Collection, Versioned
from workers.store import Store, pairs

_QUERY_CHARACTERS = 2000
_QUERY_TERMS = 40
_MATCHES_PER_TERM = 200
_INSTRUCTIONS = 20


class MemoryBank:
    def __init__(self, store: Store, user: str) -> None:
        self._store = store
        self._records = Collection(f"memories:{user}", Memory)
        self._all = f"{self._records.key}:all"
        self._instructions = f"{self._records.key}:instructions"

    async def get(self, memory: str) -> Versioned[Memory] | None:
        return await self._records.get(self._store, memory)

    async def everything(self) -> list[Versioned[Memory]]:
        return list((await self._records.all(self._store)).values())

    async def size(self) -> int:
        return int(await self._store.read("HLEN", self._records.key) or 0)

    async def latest(self, limit: int, offset: int = 0) -> list[Memory]:
        return await self._load(await self._store.read("ZRANGE", self._all, offset, offset + limit - 1, "REV"))

    async def instructions(self) -> list[Memory]:
        return await self._load(await self._store.read("ZRANGE", self._instructions, -_INSTRUCTIONS, -1))

    async def search(self, query: str, limit: int) -> list[Memory]:
        """A rare word counts for more than a common one. Of two that fit alike, the newer goes first."""
        if (size := await self.size()) == 0:
            return []
        if named := await self.get(query[:100].strip().lower()):
            return [named.value]
        keys = [self._word(term) for term in terms(query[:_QUERY_CHARACTERS])[:_QUERY_TERMS]]
        lists = [self._store.read("ZRANGE", key, 0, _MATCHES_PER_TERM - 1, "REV", "WITHSCORES") for key in keys]
        scores: defaultdict[str, float] = defaultdict(float)
        times: dict[str, str] = {}
        for holders in map(pairs, await asyncio.gather(*lists)):
            times |= holders
            for memory in holders:
                scores[memory] += log(1 + size / len(holders))
        ranked = sorted(scores, key=lambda memory: (round(scores[memory], 6), float(times[memory])), reverse=True)
        return await self._load(ranked[:limit])

    def keeping(self, memory: Memory, old: Versioned[Memory] | None) -> list[Change]:
        """`old` is what is stored under the same id."""
        at = round(memory.at.timestamp() * 1000)
        return [
            *(self._unindexing(old.value) if old else ()),
            *self._records.put(memory.id, memory, old.version if old else 0),
            *(command("ZADD", key, at, memory.id) for key in self._indexes(memory)),
        ]

    def dropping(self, found: Versioned[Memory]) -> list[Change]:
        return [*self._records.drop(found.value.id, found.version), *self._unindexing(found.value)]

    def _unindexing(self, memory: Memory) -> list[Change]:
        return [command("ZREM", key, memory.id) for key in self._indexes(memory)]

    def _indexes(self, memory: Memory) -> list[str]:
        return [self._all, *map(self._word, terms(memory.text)), *([self._instructions] if memory.instruction else ())]

    def _word(self, term: str) -> str:
        return f"{self._records.key}:word:{term}"

    async def _load(self, ids: Iterable[str]) -> list[Memory]:
        return [found.value for found in await asyncio.gather(*map(self.get, ids)) if found]
