"""An agent is one hash: its head, each of its versions, and its use."""

import asyncio
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from intents import limits
from intents.agents.definition import AgentStep, Definition, SavedAgent, Used
from intents.base import Value
from intents.errors import InvalidWorkflowError, PermanentError
from intents.wording import clip, one_line
from runtime.channels import users
from workers.records import Collection, Versioned
from workers.store import Store

HEAD = "head"
CALLS = "calls"
LAST_USED = "last_used"


class NoSuchAgentError(PermanentError):
    def __init__(self, agent: str, version: int | None = None) -> None:
        which = f"version {version} of an agent" if version else "agent"
        super().__init__(f"There is no {which} '{clip(agent, 40)}' that you can see.")


class Head(Value):
    author: str
    created: int
    latest: int = 1
    published: int | None = None
    """Every version up to this one is published. At most one comes after it, the draft."""
    public: bool = False
    command: str | None = None
    deleted: bool = False
    """Its versions stay, for the agents that are pinned to them."""
    terms: tuple[str, ...] = ()
    """What it is indexed under."""


class Stored(Value):
    definition: Definition
    at: int


def heads(agent: str) -> Collection[Head]:
    return Collection(f"agent:{agent}", Head)


def agent_key(agent: str) -> str:
    return heads(agent).key


def version_field(version: int) -> str:
    return f"version:{version}"


def instant(ms: int | str) -> datetime:
    return datetime.fromtimestamp(int(ms) / 1000, UTC)


async def head_of(store: Store, agent: str) -> Versioned[Head] | None:
    return None if ":" in agent else await heads(agent).get(store, HEAD)


async def version_of(store: Store, agent: str, head: Head, version: int) -> SavedAgent | None:
    (text, calls, used), names = await asyncio.gather(
        store.read("HMGET", agent_key(agent), version_field(version), CALLS, LAST_USED),
        users.names_of(store, [head.author]),
    )
    if text is None:
        return None
    stored = Stored.model_validate_json(text)
    return described(agent, head, version, stored, names[head.author], int(calls or 0), used)


def described(
    agent: str, head: Head, version: int, stored: Stored, author_name: str, calls: int, used: str | None
) -> SavedAgent:
    return SavedAgent.model_construct(
        **dict(stored.definition),
        agent_id=agent,
        version=version,
        author_id=head.author,
        author_name=author_name,
        status="published" if version <= (head.published or 0) else "draft",
        published_version=head.published,
        command=head.command,
        call_count=calls,
        last_used_at=None if used is None else instant(used),
        created_at=instant(head.created),
        updated_at=instant(stored.at),
    )


async def visible(
    store: Store, agent: str, user: str, version: int | None = None, *, to_run: bool = False
) -> SavedAgent | None:
    """With no version: the latest for its author, and otherwise, or to run it, the latest that is published."""
    if (found := await head_of(store, agent)) is None or found.value.deleted:
        return None
    head = found.value
    if head.author == user:
        return await version_of(store, agent, head, version or (to_run and head.published) or head.latest)
    if not (head.public and head.published):
        return None
    chosen = await version_of(store, agent, head, version or head.published)
    if chosen is None or chosen.status != "published" or chosen.visibility != "public":
        return None
    return chosen


async def found(store: Store, agent: str, user: str, version: int | None = None, *, to_run: bool = False) -> SavedAgent:
    if (chosen := await visible(store, agent, user, version, to_run=to_run)) is None:
        raise NoSuchAgentError(agent, version)
    return chosen


async def used_by(
    store: Store, definition: Definition, author: str | None, itself: str = "", alongside: Sequence[SavedAgent] = ()
) -> Used:
    """All the agents that its steps lead to. Those that it names itself must be visible to an `author` who is given.

    `alongside` are new agents of that author's, which will be stored in the same commit.
    """
    used: Used = {}
    unstored = {each.agent_id: each for each in alongside}

    async def follow(steps: Iterable[AgentStep], path: dict[str, str]) -> None:
        for step in steps:
            if step.agent_id in path:
                names = " → ".join(map(one_line, [*path.values(), path[step.agent_id]]))
                raise InvalidWorkflowError([f"These agents would run each other for ever: {names}"], "agent")
            if (key := (step.agent_id, step.agent_version)) in used or len(used) > limits.AGENT_STEPS_IN_ALL:
                continue
            if (agent := unstored.get(step.agent_id) or await _pinned(store, step)) is not None:
                used[key] = agent
                await follow(agent_steps(agent), path | {agent.agent_id: agent.name})

    named = agent_steps(definition)
    if author is not None:
        seen = await asyncio.gather(
            *(visible(store, step.agent_id, author, step.agent_version, to_run=True) for step in named)
        )
        own = {itself, *unstored}
        hidden = [step for step, agent in zip(named, seen, strict=True) if agent is None and step.agent_id not in own]
    else:
        hidden = []
    await follow([step for step in named if step not in hidden], {itself: definition.name})
    for step in hidden:  # another step's agent may use it, which does not make it the author's to use
        used.pop((step.agent_id, step.agent_version), None)
    return used


def agent_steps(definition: Definition) -> list[AgentStep]:
    return [step for step in definition.steps if isinstance(step, AgentStep)]


async def _pinned(store: Store, step: AgentStep) -> SavedAgent | None:
    if (head := await head_of(store, step.agent_id)) is None:
        return None
    version = step.agent_version or head.value.published or head.value.latest
    return await version_of(store, step.agent_id, head.value, version)
