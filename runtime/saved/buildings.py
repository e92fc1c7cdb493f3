"""Building conversations: one record each, kept by user, and indexed by time and by agent."""

import asyncio
from datetime import datetime
from typing import Any

from intents import limits
from intents.agents.building import Building, Said, Stage, conversation_for
from intents.agents.definition import SavedAgent
from intents.agents.fields import Camel
from intents.errors import PermanentError
from roles.agents.showing import as_receipt
from roles.builtin.builder import builder
from runtime.channels import conversations
from runtime.ids import short_id
from runtime.saved import editing, records
from runtime.services import Services
from workers.changes import Change, command, expect_version, set_fields
from workers.records import Collection, Versioned

COMMAND = f"/{builder.name} "
"""What each message starts with in a conversation that is about nothing else."""
_LATEST_LOGGED = 20


class NoSuchBuildingError(PermanentError):
    def __init__(self) -> None:
        super().__init__("You have no such conversation with the builder. It may have been deleted.")


class ChangedElsewhereError(PermanentError):
    def __init__(self) -> None:
        super().__init__("The agent was changed elsewhere after this draft was begun, and saving would replace that.")


class Listed(Camel):
    session_id: str
    stage: Stage
    name: str
    agent_id: str | None
    updated_at: datetime


def about(session: str, agent: SavedAgent) -> Building:
    return Building(session_id=session, stage="saved", draft=agent.definition, revision=1, agent_id=agent.agent_id)


def with_messages(building: Building, *said: Said, turn: str | None = None) -> Building:
    messages = tuple(sorted((*building.messages, *said), key=lambda each: each.at))
    turns = (*building.turns, *filter(None, [turn]))
    kept = -limits.BUILDER_MESSAGES
    return building.model_copy(update={"messages": messages[kept:], "turns": turns[kept:]})


class Buildings:
    """One user's."""

    def __init__(self, services: Services, user: str) -> None:
        self._services, self._store, self._user = services, services.store, user
        self._records = Collection(f"building:{user}", Building)
        self._listed = f"{self._records.key}:listed"

    async def get(self, session: str | None) -> Versioned[Building] | None:
        """With no changes of its own, its draft is the agent as that is now."""
        if session is None or (found := await self._records.get(self._store, session)) is None:
            return None
        if (building := found.value).agent_id is None:
            return found
        if (agent := await records.visible(self._store, building.agent_id, self._user)) is None:
            building = building.model_copy(update={"agent_id": None, "stage": "editing"})
        elif building.stage == "saved":
            followed: dict[str, Any] = {"draft": agent.definition, "basis": _digest(agent)}
            if building.with_draft(agent.definition) is not building:
                # This is not stored, so the count of the agent's writes tells one such change from the next.
                head = await editing.own_head(self._store, agent.agent_id, self._user)
                followed["revision"] = building.revision + head.version
            building = building.model_copy(update=followed)
        return Versioned(found.version, building)

    async def caught_up(self, building: Building, *, with_waiting: bool = False) -> Building:
        """With the turns that failed, which only its own conversation's log holds, and perhaps those that wait."""
        conversation = conversation_for(self._user, building.session_id)
        logged = await self._services.conversations.messages(conversation, last=_LATEST_LOGGED)
        turns = {each.turn for each in logged if each.user == self._user and (with_waiting or each.sender == "agent")}
        for each in logged:
            if each.turn in turns - {*building.turns} and (text := each.text.removeprefix(COMMAND)):
                said = Said(sender=each.sender, text=text, at=each.at)
                building = with_messages(building, said, turn=each.turn if each.sender == "agent" else None)
        return building

    async def found(self, session: str) -> Versioned[Building]:
        if (found := await self.get(session)) is None:
            raise NoSuchBuildingError
        return found

    async def page(self, agent: str | None, offset: int, limit: int) -> tuple[list[Listed], int]:
        key = self._order(agent)
        ids, total = await asyncio.gather(
            self._store.read("ZRANGE", key, offset, offset + limit - 1, "REV"), self._store.read("ZCARD", key)
        )
        texts = await self._store.read("HMGET", self._listed, *ids) if ids else []
        return [Listed.model_validate_json(text) for text in texts if text], total

    async def latest(self, agent: str | None = None) -> Versioned[Building] | None:
        listed, _ = await self.page(agent, 0, 1)
        return await self.get(listed[0].session_id) if listed else None

    async def going_on_in(self, conversation: str) -> Versioned[Building] | None:
        return await self.get(await self._store.read("HGET", _here(conversation), self._user))

    def holding_in(self, conversation: str, session: str) -> list[Change]:
        key = _here(conversation)
        return [set_fields(key, {self._user: session}), command("PEXPIRE", key, self._services.settings.history_ms)]

    async def keeping(self, building: Building, version: int, now_ms: int) -> list[Change]:
        session, name = building.session_id, building.draft.name if building.draft else building.summary.name
        listed = Listed(
            session_id=session,
            stage=building.stage,
            name=name or "New agent",
            agent_id=building.agent_id,
            updated_at=records.instant(now_ms),
        )
        oldest = [] if version else (await self.page(None, limits.BUILDER_CONVERSATIONS - 1, 10))[0]
        unlisted = await asyncio.gather(self._unlisting(session), *(self.dropping(each.session_id) for each in oldest))
        return [
            *(change for changes in unlisted for change in changes),
            *self._records.put(session, building, version),
            command("HSET", self._listed, session, listed.model_dump_json()),
            *(command("ZADD", self._order(agent), now_ms, session) for agent in {None, building.agent_id}),
        ]

    async def dropping(self, session: str) -> list[Change]:
        return [
            *await self._unlisting(session),
            *(command("HDEL", key, session) for key in (self._records.key, self._listed)),
            command("DEL", conversations.key("log", conversation_for(self._user, session))),
        ]

    async def saving(
        self, building: Building, seed: str, now_ms: int, *, publish: bool, replace: bool
    ) -> tuple[Building, str, list[Change]]:
        """The conversation afterwards, the receipt, and the changes that save the agent. All commit together."""
        if building.draft is None:
            raise PermanentError("There is no draft to save yet.")
        name, is_new = building.agent_id or editing.new_id(seed), building.agent_id is None
        checks = [] if is_new or replace else await self._expecting_unchanged(name, building.basis)
        agent, changes = await editing.saving(
            self._services, name, building.draft, self._user, now_ms, is_new=is_new, publish=publish
        )
        saved = building.with_draft(agent.definition).model_copy(update={"stage": "saved", "agent_id": name})
        return saved, as_receipt(agent), [*checks, *changes]

    async def own_agent(self, agent: str) -> SavedAgent:
        await editing.own_head(self._store, agent, self._user)
        return await records.found(self._store, agent, self._user)

    async def _expecting_unchanged(self, agent: str, basis: str) -> list[Change]:
        head = await editing.own_head(self._store, agent, self._user)
        if _digest(await records.found(self._store, agent, self._user)) != basis:
            raise ChangedElsewhereError
        return [expect_version(records.agent_key(agent), records.HEAD, head.version)]

    async def _unlisting(self, session: str) -> list[Change]:
        if (text := await self._store.read("HGET", self._listed, session)) is None:
            return []
        agents = {None, Listed.model_validate_json(text).agent_id}
        return [command("ZREM", self._order(agent), session) for agent in agents]

    def _order(self, agent: str | None) -> str:
        return f"{self._records.key}:about:{agent or ''}"


def _digest(agent: SavedAgent) -> str:
    return short_id(agent.definition.model_dump_json(), length=20)


def _here(conversation: str) -> str:
    return f"intentd:chat:building:{conversation}"
