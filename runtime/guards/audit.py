"""The audit trail: one stream, written in the same commit as what it tells of."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from intents.origin import Origin
from intents.wording import clip
from runtime.guards.secrecy import masked
from runtime.settings import Settings
from workers.changes import Change
from workers.store import Store

KEY = "intentd:audit"
_DETAIL_CHARACTERS = 500
_PAGE = 1000
_masked_name = lru_cache(maxsize=1024)(masked)

Outcome = Literal[
    "done", "begun", "failed", "dropped", "denied", "asked", "approved", "declined", "expired", "answered"
]


class Entry(BaseModel):
    id: str
    at: datetime
    what: str
    """An intent's type, "model" or "question"."""
    outcome: Outcome
    decision: str = ""
    user: str
    name: str = ""
    """What the user's channel calls them."""
    by: str = ""
    """The user who answered a question."""
    by_name: str = ""
    conversation: str
    turn: str = ""
    run: str = ""
    task: str = ""
    role: str = ""
    detail: str = ""
    error: str = ""


def recording(
    settings: Settings, origin: Origin, what: str, outcome: Outcome, detail: str = "", error: str = "", **fields: str
) -> Change:
    entry = {
        "what": what,
        "outcome": outcome,
        "user": origin.user,
        "conversation": _masked_name(origin.conversation),
    } | fields
    entry["turn"] = origin.request_id
    for name, text in (("detail", detail), ("error", error)):
        if text:  # masked before it is cut, so that no half of a secret is left
            entry[name] = (
                clip(masked(text[: _DETAIL_CHARACTERS * 4]), _DETAIL_CHARACTERS).encode(errors="replace").decode()
            )
    return ("command", "XADD", KEY, "MAXLEN", "~", str(settings.audit_entries), "*", "e", to_json(entry).decode())


async def search(store: Store, words: str, fields: dict[str, str], since_ms: int, limit: int) -> list[Entry]:
    """The latest entries that hold every word and whose fields fit the given patterns, oldest first."""
    wanted, found = masked(words).casefold().split(), []
    async for position, text in _newest_first(store, since_ms):
        if all(word in text.casefold() for word in wanted):
            entry: dict[str, Any] = from_json(text)
            if all(fnmatchcase(entry.get(name, ""), value) for name, value in fields.items()):
                at = datetime.fromtimestamp(int(position.partition("-")[0]) / 1000, UTC)
                found.append(Entry(id=position, at=at, **entry))
                if len(found) == limit:
                    break
    return found[::-1]


async def _newest_first(store: Store, since_ms: int) -> AsyncIterator[tuple[str, str]]:
    end = "+"
    while page := await store.read("XREVRANGE", KEY, end, since_ms, "COUNT", _PAGE):
        for position, (_, text) in page:
            yield position, text
        end = f"({page[-1][0]}"
