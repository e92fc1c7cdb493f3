"""Removes all that is one person's, while the daemon goes on working for the others."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from importlib.resources import files
from typing import Any

from pydantic_core import from_json

from intents.origin import Origin
from runtime.backup import belongings, overheard
from runtime.backup.belongings import Holding
from runtime.backup.kinds import Person, kind_of
from runtime.backup.server import JOB, Server
from runtime.backup.values import items_of
from runtime.channels import conversations, users
from runtime.guards import audit
from runtime.guards.reservations import settle_abandoned
from runtime.home import SetupError
from runtime.saved import records as agents
from runtime.schedules.records import schedules_of
from runtime.settings import Settings
from workers.changes import ConflictError, dequeue, submit
from workers.graph import runs
from workers.graph.layout import run_key

ERASED = "erased"
"""The author of what is left of an agent that others use."""
_ROUNDS = 10
_LEAVE_LINE, _COMPACT = ((files(__package__) / f"{name}.lua").read_text("utf-8") for name in ("leave_line", "compact"))


async def erase(server: Server, settings: Settings, user: str, ids: set[str]) -> list[str]:
    """Returns the ids of the agents that stay. It goes round until it finds nothing, as more may come in meanwhile."""
    kept: list[str] = []
    for _ in range(_ROUNDS):
        person = await belongings.person_with(server, ids)
        if await _stop_work(server, person):
            continue
        await settle_abandoned(server.store)
        if not (holdings := await belongings.holdings(server, person, with_echoes=True)):
            by = Origin(user=users.OWNER, conversation=users.own_conversation(users.OWNER), request_id="")
            await submit(server.store, [audit.recording(settings, by, "user.erase", "done", user)], frees_space=True)
            return kept
        await _void_summaries(server, person, settings)
        await overheard.strike_out(server, person)  # first, as only their holdings tell where they have been
        kept += await _remove_all(server, person, holdings)
        await overheard.strike_out(server, person)  # and again, for the turns that began meanwhile
    raise SetupError("More of theirs keeps coming in. Run `intentd down`, and then this command again.")


async def _stop_work(server: Server, person: Person) -> bool:
    """Whether there was any. A worker whose job is removed can commit nothing more, and is interrupted."""
    states = await server.each([("HGET", run_key(run), "status") for run in person.run])
    going = [run for run, status in zip(person.run, states, strict=True) if status == "running"]
    for run in going:
        with suppress(ConflictError):
            await submit(server.store, runs.cancelling(run), frees_space=True)
    has_jobs = False
    async for keys in server.keys([JOB]):
        for job in map(from_json, filter(None, await server.call("MGET", *keys))):
            if await _is_theirs(server, person, job):
                has_jobs = True
                if "line" not in job or not await server.call(
                    "EVAL", _LEAVE_LINE, 2, job["line"], JOB + job["id"], job["id"]
                ):
                    await submit(server.store, [dequeue(job["id"])], frees_space=True)
    return has_jobs or bool(going)


async def _is_theirs(server: Server, person: Person, job: dict[str, Any]) -> bool:
    if "owner" in job:
        return (owner := kind_of(job["owner"])) is not None and owner.is_of(person)
    if job["f"] == "schedule":
        holder, schedule = job["a"]
        stored = await schedules_of(holder).get(server.store, schedule)
        return holder in person.user or (stored is not None and stored.value.origin.user in person.user)
    _, question, *approver = job["a"]  # the notice or the expiry of an approval
    return question in person.question or not person.user.isdisjoint(approver)


async def _void_summaries(server: Server, person: Person, settings: Settings) -> None:
    """A summary that is being written must not bring their words back."""
    for conversation in person.visited - person.conversation:
        if await server.call("EXISTS", conversations.key("summaries", conversation)):
            key = f"intentd:chat:summary:{conversation}"
            await server.each([("HINCRBY", key, "epoch", 1), ("PEXPIRE", key, settings.history_ms)])


async def _remove_all(server: Server, person: Person, holdings: list[Holding]) -> list[str]:
    needed = await _needed_by_others(server, person)
    staying = {agents.agent_key(agent): agent for agent, versions in needed.items() if versions}
    for holding in holdings:
        if agent := staying.get(holding.key):
            await _disown(server, agent, needed[agent])
        else:
            await _remove(server, holding)
    return list(staying.values())


async def _needed_by_others(server: Server, person: Person) -> dict[str, set[int]]:
    """The versions of their agents that other people's agents lead to."""
    needed, waiting = defaultdict[str, set[int]](set), list[str]()
    async for keys in server.keys([prefix := agents.agent_key("")] if person.agent else []):
        for key in keys:
            if ":" not in (agent := key.removeprefix(prefix)) and agent not in person.agent:
                stored = [text async for field, text in items_of(server, key) if field.startswith("version:")]
                waiting += [text for text in stored if any(own in text for own in person.agent)]
    while waiting:
        for step in agents.agent_steps(agents.Stored.model_validate_json(waiting.pop()).definition):
            if step.agent_id in person.agent and (head := await agents.head_of(server.store, step.agent_id)):
                version = step.agent_version or head.value.published or head.value.latest
                text = await server.call("HGET", agents.agent_key(step.agent_id), agents.version_field(version))
                if text and version not in needed[step.agent_id]:
                    needed[step.agent_id].add(version)
                    waiting.append(text)
    return needed


async def _disown(server: Server, agent: str, versions: set[int]) -> None:
    """It ends up as a deleted agent, with no author and only those versions."""
    key, head = agents.agent_key(agent), await agents.head_of(server.store, agent)
    assert head is not None
    left = head.value.model_copy(update={"author": ERASED, "deleted": True, "command": None, "terms": ()})
    unused = set(await server.call("HKEYS", key)) - {agents.HEAD, *map(agents.version_field, versions)}
    await server.each([("HDEL", key, field) for field in unused])
    await submit(server.store, agents.heads(agent).put(agents.HEAD, left, head.version), frees_space=True)


async def _remove(server: Server, holding: Holding) -> None:
    if holding.items is None:
        await server.call("UNLINK", holding.key)
        return
    for part in holding.items:
        await server.each(part.removing([name for name, _ in part.items]))
    if holding.items[0].type == "stream":
        await server.call("EVAL", _COMPACT, 2, holding.key, f"{holding.key}:compacting")


async def rewrite_data_files(server: Server) -> None:
    """Until then, the append-only file holds all that was ever written."""

    async def until_idle() -> str:
        while True:
            info: str = await server.call("INFO", "persistence")
            if "aof_rewrite_in_progress:0" in info and "aof_rewrite_scheduled:0" in info:
                return info
            await asyncio.sleep(0.05)

    await until_idle()  # one that began earlier has the old data
    await server.call("BGREWRITEAOF")
    if "aof_last_bgrewrite_status:ok" not in await until_idle():
        raise SetupError("The data is erased, but the server could not rewrite its files, which still hold it.")
