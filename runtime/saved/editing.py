"""Saving, publishing and deleting."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from intents import limits
from intents.agents.compiling import compile_agent
from intents.agents.definition import AgentStep, Definition, SavedAgent, Step, Used
from intents.agents.wiring import CALLER, Wiring, wire
from intents.errors import InvalidWorkflowError, PermanentError
from intents.validation import workflow_faults
from intents.wording import one_line
from runtime.channels import users
from runtime.ids import short_id
from runtime.library.names import ANSWER_COMMAND, role_name
from runtime.saved import calling, records, shelves
from runtime.saved.records import HEAD, Head, Stored
from runtime.services import Services
from workers.changes import Change, ConflictError, expect_field, expect_version, set_fields, submit
from workers.records import Versioned
from workers.store import Store


class NotYoursError(PermanentError):
    pass


class Saving(NamedTuple):
    agent: SavedAgent
    changes: list[Change]


class Examined(NamedTuple):
    wiring: Wiring
    used: Used


async def examined(
    services: Services, definition: Definition, author: str, itself: str = "", alongside: Sequence[SavedAgent] = ()
) -> Examined:
    """How its fields pass, and every fault that would keep it from being saved."""
    catalogue = services.loader.library.catalogue
    try:
        used = await records.used_by(services.store, definition, author, itself, alongside)
    except InvalidWorkflowError as cycle:
        return Examined(wire(definition, {}).model_copy(update={"faults": cycle.faults}), {})

    def check() -> Wiring:
        wiring = wire(definition, used, catalogue)
        if len(definition.model_dump_json()) > limits.AGENT_BYTES:
            return wiring.model_copy(update={"faults": (f"An agent may be at most {limits.AGENT_BYTES // 1024} kB.",)})
        if wiring.faults:
            return wiring
        nothing = dict.fromkeys(each.field_name for each in definition.input_schema)
        try:
            faults = workflow_faults(compile_agent(definition, used, nothing, dict.fromkeys(CALLER, "")), catalogue)
        except InvalidWorkflowError as error:
            faults = list(error.faults)
        return wiring.model_copy(update={"faults": tuple(faults)})

    return Examined(await asyncio.to_thread(check), used)


async def saving(
    services: Services,
    agent: str,
    definition: Definition,
    user: str,
    now_ms: int,
    *,
    is_new: bool,
    publish: bool,
    alongside: Sequence[SavedAgent] = (),
) -> Saving:
    """The changes, for a turn to commit. A published version is never written again: a change starts the next.

    `alongside` are the new agents whose changes go into the same commit.
    """
    store = services.store
    before = None if is_new else await own_head(store, agent, user)
    room = limits.AGENTS_PER_USER - len(alongside)
    if is_new and await store.read("ZCARD", shelves.order_key(user, "createdAt")) >= room:
        raise PermanentError(f"You may have at most {limits.AGENTS_PER_USER:,} agents. Delete one first.")
    wiring, used = await examined(services, definition, user, agent, alongside)
    if faults := [*wiring.faults, *(_unpublished(definition, used) if publish else ())]:
        raise InvalidWorkflowError(faults, "agent")
    definition = definition.with_steps([_pinned(step, used) for step in definition.steps])

    head = before.value if before else Head(author=user, created=now_ms)
    if head.published == head.latest:
        live = await records.found(store, agent, user)
        if live.definition.model_dump() == definition.model_dump():
            return Saving(live, [])
        head = head.model_copy(update={"latest": head.latest + 1})
    if publish or head.published is None:  # it is found by the words of what would run
        head = head.model_copy(update={"terms": shelves.terms_of(definition)})
    changes: list[Change] = []
    if publish:
        name = head.command or await _free_command(services, definition.name, alongside, changes)
        is_public = definition.visibility == "public"
        head = head.model_copy(update={"published": head.latest, "public": is_public, "command": name})
    stored = Stored(definition=definition, at=now_ms)
    changes.append(set_fields(records.agent_key(agent), {records.version_field(head.latest): stored.model_dump_json()}))
    calls, last_used = await _rewriting(store, agent, before, head, changes)
    names = await users.names_of(store, [user])
    saved = records.described(agent, head, head.latest, stored, names[user], calls, last_used)
    return Saving(saved, [*changes, *(calling.listing(saved) if publish else ())])


async def save(
    services: Services, definition: Definition | None, user: str, agent: str | None = None, *, publish: bool = False
) -> SavedAgent:
    """Commit at once, outside any turn. With no agent it is a new one, and with no definition its latest is meant."""
    store, name = services.store, agent or new_id(secrets.token_hex(16))
    while True:
        with suppress(ConflictError):
            head = await own_head(store, agent, user) if agent else None
            wanted = definition or (await records.found(store, name, user)).definition
            saved = await saving(services, name, wanted, user, await store.now(), is_new=not agent, publish=publish)
            unchanged = [expect_version(records.agent_key(name), HEAD, head.version)] if head else []
            await submit(store, [*unchanged, *saved.changes])
            return saved.agent


async def delete(store: Store, agent: str, user: str) -> None:
    while True:
        with suppress(ConflictError):
            before = await own_head(store, agent, user)
            changes = calling.unlisting(agent, before.value.command)
            await _rewriting(store, agent, before, before.value.model_copy(update={"deleted": True}), changes)
            return await submit(store, changes, frees_space=True)


def new_id(seed: str) -> str:
    return short_id(seed, length=12)


async def own_head(store: Store, agent: str, user: str) -> Versioned[Head]:
    head = await records.head_of(store, agent)
    if head is None or head.value.deleted or not (head.value.author == user or head.value.public):
        raise records.NoSuchAgentError(agent)
    if head.value.author != user:
        raise NotYoursError("Only its author can change an agent. Export it and import it to have a copy of your own.")
    return head


async def _rewriting(
    store: Store, agent: str, before: Versioned[Head] | None, head: Head, changes: list[Change]
) -> tuple[int, str | None]:
    key = records.agent_key(agent)
    calls, last_used = await store.read("HMGET", key, records.CALLS, records.LAST_USED)
    if head.public and not (before and before.value.public):  # the new shelf takes its count from here
        changes.append(expect_field(key, records.CALLS, calls))
    changes += records.heads(agent).put(HEAD, head, before.version if before else 0)
    changes += shelves.reshelving(agent, before and before.value, head, int(calls or 0), int(last_used or 0))
    return int(calls or 0), last_used


def _unpublished(definition: Definition, used: Used) -> list[str]:
    return [
        f"Step {step.order} uses a draft of '{one_line(agent.name)}'. Publish that first."
        for step in records.agent_steps(definition)
        if (agent := used.get((step.agent_id, step.agent_version))) and agent.status != "published"
    ]


def _pinned(step: Step, used: Used) -> Step:
    if isinstance(step, AgentStep) and (agent := used[step.agent_id, step.agent_version]).status == "published":
        return step.model_copy(update={"agent_version": agent.version})
    return step


async def _free_command(services: Services, name: str, alongside: Sequence[SavedAgent], changes: list[Change]) -> str:
    stem = role_name(name)[:40].strip("-_") or "agent"
    taken = {ANSWER_COMMAND, *services.loader.library.roles, *(each.command for each in alongside)}
    for number in count(1):
        candidate = stem if number == 1 else f"{stem}-{number}"
        if candidate not in taken and not await services.store.read("HEXISTS", calling.COMMANDS, candidate):
            break
    changes.append(expect_field(calling.COMMANDS, candidate, None))
    return candidate
