"""The indexes of agents. A shelf is the public one or an author's, and has its orders and its words."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal

from intents.agents.definition import Definition, SavedAgent
from intents.terms import terms
from runtime.saved import records
from runtime.saved.records import Head
from workers.changes import Change, add, command, stamp
from workers.scripts import RANKED
from workers.store import Store

PUBLIC = "public"
Order = Literal["uses", "createdAt", "lastUsedAt"]
ORDERS: tuple[Order, ...] = ("uses", "createdAt", "lastUsedAt")

_WORDS_LOOKED_UP = 12
_HITS_PER_WORD = 20
_TIE_BREAK = 1e14  # a time in ms divided by this is under 1, so among equals the newer comes first


def order_key(shelf: str, order: Order) -> str:
    return f"intentd:agents:{shelf}:{order}"


def _word_key(shelf: str, term: str) -> str:
    return f"intentd:agents:{shelf}:word:{term}"


def terms_of(definition: Definition) -> tuple[str, ...]:
    """With their beginnings, so that a search finds a word that is half typed."""
    whole = terms(f"{definition.name} {definition.description}")
    return tuple(dict.fromkeys(term[:end] for term in whole for end in range(1, len(term) + 1)))


def reshelving(agent: str, before: Head | None, after: Head, calls: int, last_used: int) -> Iterator[Change]:
    """Commit it with a check that `calls` still holds."""
    old, new = _shelves(before), _shelves(after)
    fraction = after.created / _TIE_BREAK
    scores = {"uses": calls + fraction, "createdAt": after.created, "lastUsedAt": last_used or fraction}
    for order in ORDERS:
        yield from (command("ZREM", order_key(shelf, order), agent) for shelf in old - new)
        yield from (command("ZADD", order_key(shelf, order), repr(scores[order]), agent) for shelf in new - old)
    had, has = _word_keys(before), _word_keys(after)
    yield from (command("ZREM", key, agent) for key in had - has)
    yield from (command("ZADD", key, after.created, agent) for key in has - had)


def using(agent: str, author: str, now_ms: int) -> list[Change]:
    key = records.agent_key(agent)
    changes = [add(key, {records.CALLS: 1}), stamp(key, records.LAST_USED)]
    for shelf in (author, PUBLIC):  # XX: only where it is
        changes.append(command("ZADD", order_key(shelf, "uses"), "XX", "INCR", 1, agent))
        changes.append(command("ZADD", order_key(shelf, "lastUsedAt"), "XX", "GT", now_ms, agent))
    return changes


async def page(store: Store, shelf: str, order: Order, search: str, offset: int, limit: int) -> tuple[list[str], int]:
    """Ids, highest first, and how many there are in all. A search finds those that have every word."""
    key, words = order_key(shelf, order), [_word_key(shelf, term) for term in terms(search)[:_WORDS_LOOKED_UP]]
    if not words:
        return await asyncio.gather(
            store.read("ZRANGE", key, offset, offset + limit - 1, "REV"), store.read("ZCARD", key)
        )
    ids, total = await store.run(RANKED, {"order": key, "among": words, "offset": offset, "limit": limit})
    return ids, total


async def likeliest(store: Store, user: str, text: str, limit: int) -> list[str]:
    """Of the user's and the public ones, those that share most words with a text. A rare word counts for more."""
    wanted = [term for term in terms(text[:2000]) if len(term) > 1][:_WORDS_LOOKED_UP]
    keys = [_word_key(shelf, term) for shelf in (user, PUBLIC) for term in wanted]
    weights: Counter[str] = Counter()
    for hits in await asyncio.gather(*(store.read("ZRANGE", key, 0, _HITS_PER_WORD - 1, "REV") for key in keys)):
        weights.update(dict.fromkeys(hits, 2 * _HITS_PER_WORD - len(hits)))
    return [agent for agent, _ in weights.most_common(limit)]


async def loaded(store: Store, ids: Iterable[str], user: str, *, published: bool) -> list[SavedAgent]:
    found = await asyncio.gather(*(records.visible(store, agent, user, to_run=published) for agent in ids))
    return [each for each in found if each is not None and (each.status == "published" or not published)]


def _shelves(head: Head | None) -> set[str]:
    return set() if head is None or head.deleted else {head.author, *([PUBLIC] if head.public else [])}


def _word_keys(head: Head | None) -> set[str]:
    return {_word_key(shelf, term) for shelf in _shelves(head) for term in (head.terms if head else ())}
