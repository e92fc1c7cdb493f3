"""A user's procedures with their recordings, and a run's results."""

from collections.abc import Mapping
from itertools import count

from intents import limits
from intents.base import Value
from intents.errors import PermanentError
from intents.procedures.definition import Procedure
from intents.procedures.results import Recorded, Result
from runtime.ids import short_id
from workers.changes import Change, command, keep_with, set_fields
from workers.graph.layout import run_key
from workers.store import Store


class Listed(Value):
    id: str
    name: str
    steps: int
    run: str
    """Its latest."""
    at: int


def id_of(name: str) -> str:
    return short_id(" ".join(name.casefold().split()), length=12)


class Procedures:
    """Each is kept as it was last run."""

    def __init__(self, store: Store, user: str) -> None:
        self._store = store
        self._order = f"intentd:procedures:{user}"

    def _key(self, procedure: str) -> str:
        return f"{self._order}:{procedure}"

    async def get(self, procedure: str) -> Procedure | None:
        text = await self._store.read("HGET", self._key(procedure), "procedure")
        return None if text is None else Procedure.model_validate_json(text)

    async def latest(self, offset: int, limit: int) -> tuple[list[Listed], int]:
        ids = await self._store.read("ZRANGE", self._order, offset, offset + limit - 1, "REV")
        found = [await self._store.read("HGET", self._key(each), "listed") for each in ids]
        return [Listed.model_validate_json(each) for each in found if each], await self._store.read(
            "ZCARD", self._order
        )

    async def keeping(self, procedure: Procedure, run: str, now_ms: int) -> list[Change]:
        name = id_of(procedure.name)
        is_new = await self._store.read("ZSCORE", self._order, name) is None
        if is_new and await self._store.read("ZCARD", self._order) >= limits.PROCEDURES_PER_USER:
            raise PermanentError(f"You may have {limits.PROCEDURES_PER_USER:,} procedures. Delete one in the console.")
        listed = Listed(id=name, name=procedure.name, steps=len(procedure.steps), run=run, at=now_ms)
        fields = {"procedure": procedure.model_dump_json(exclude_defaults=True), "listed": listed.model_dump_json()}
        return [set_fields(self._key(name), fields), command("ZADD", self._order, now_ms, name)]

    def dropping(self, procedure: str) -> list[Change]:
        key = self._key(procedure)
        return [command("DEL", key, f"{key}:recorded"), command("ZREM", self._order, procedure)]

    async def recorded(self, name: str, key: str) -> Recorded | None:
        text = await self._store.read("HGET", f"{self._key(id_of(name))}:recorded", key)
        return None if text is None else Recorded.model_validate_json(text)

    async def recording(self, name: str, recordings: Mapping[str, Recorded]) -> list[Change]:
        """In place of all that it had. Nothing for one that has been deleted."""
        if not await self._store.read("EXISTS", owner := self._key(id_of(name))):
            return []
        key = f"{owner}:recorded"
        texts = {step: each.model_dump_json(exclude_defaults=True) for step, each in recordings.items()}
        return [command("DEL", key), *(command("HSET", key, step, text) for step, text in texts.items())]


def _results_key(run: str) -> str:
    return f"{run_key(run)}:results"


def storing(run: str, task: str, attempt: int, result: Result) -> list[Change]:
    text = result.model_dump_json(exclude_defaults=True)
    return [command("HSET", _results_key(run), f"{task}:{attempt}", text), keep_with(run_key(run), _results_key(run))]


async def results_of(store: Store, run: str, task: str) -> list[Result]:
    """One for each attempt, oldest first."""
    found: list[Result] = []
    for attempt in count():
        if (text := await store.read("HGET", _results_key(run), f"{task}:{attempt}")) is None:
            break
        found.append(Result.model_validate_json(text))
    return found
