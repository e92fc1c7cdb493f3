"""A turn's journal keeps the history that the turn was shown, which in a shared conversation has others' words."""

from contextlib import suppress
from typing import Any

from pydantic_core import from_json, to_json

from runtime.backup.kinds import Person
from runtime.backup.server import Server
from runtime.channels.turn_keys import turn_job, turn_key
from workers.changes import ConflictError, expect_field, set_fields, submit
from workers.journal import journal_key

_STEP, _HISTORY = "start", "history"
_JOURNALS = journal_key(turn_job(""))


def without_history(steps: dict[str, Any]) -> dict[str, Any]:
    steps.get(_STEP, {}).pop(_HISTORY, None)
    return steps


async def strike_out(server: Server, person: Person) -> None:
    """From the journals of the conversations that they shared. What has no speaker, such as a summary, goes too."""
    shared = person.visited - person.conversation
    async for keys in server.keys([_JOURNALS] if shared else []):
        origins = await server.each([("HGET", turn_key(key.removeprefix(_JOURNALS)), "origin") for key in keys])
        for key, origin in zip(keys, origins, strict=True):
            if origin and from_json(origin)["conversation"] in shared:
                await _strike_from(server, key, {"", *person.user})


async def _strike_from(server: Server, key: str, speakers: set[str]) -> None:
    stored = await server.call("HGET", key, _STEP)
    start = from_json(stored or "{}")
    left = [each for each in start.get(_HISTORY, []) if from_json(each).get("user", "") not in speakers]
    if left != start.get(_HISTORY, []):
        rewriting = set_fields(key, {_STEP: to_json(start | {_HISTORY: left}).decode()})
        with suppress(ConflictError):  # it has expired
            await submit(server.store, [expect_field(key, _STEP, stored), rewriting], frees_space=True)
