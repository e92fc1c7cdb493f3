"""A conversation in which an agent is built, and the intent types that carry it on."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from intents.agents.building_sketches import Changes, Design, Summary
from intents.agents.definition import Definition, Visibility
from intents.agents.differences import changed_parts, parts_of
from intents.agents.fields import Camel
from intents.base import Intent, Value

Stage = Literal["clarifying", "confirming", "planning", "editing", "saved"]

_OWN_CONVERSATION = "builder:"


def conversation_for(user: str, session: str) -> str:
    """One that is about nothing else."""
    return f"{_OWN_CONVERSATION}{user}:{session}"


def session_of(user: str, conversation: str) -> str | None:
    start = conversation_for(user, "")
    return conversation.removeprefix(start) if conversation.startswith(start) else None


class Said(Camel):
    sender: Literal["user", "agent"]
    text: str
    at: datetime


class Building(Camel):
    session_id: str
    stage: Stage = "clarifying"
    messages: tuple[Said, ...] = ()
    turns: tuple[str, ...] = ()
    """Those that the messages belong to."""
    summary: Summary = Summary()
    asked: Said | None = None
    """The latest questions, or the summary as it was shown."""
    rounds: int = 0
    """Of questions, since the summary was last shown."""
    draft: Definition | None = None
    revision: int = 0
    """Rises with each change to the draft."""
    by_hand: dict[str, datetime] = Field(default_factory=dict)
    """When each part of the draft was last changed other than by a message."""
    agent_id: str | None = None
    basis: str = ""
    """A digest of that agent as it was when the draft last followed it."""
    outside: bool = False

    def with_draft(self, draft: Definition) -> "Building":
        if self.draft is not None and self.draft.model_dump() == draft.model_dump():
            return self
        return self.model_copy(update={"draft": draft, "revision": self.revision + 1, "stage": "editing"})

    def edited_by_hand(self, draft: Definition, now: datetime) -> "Building":
        times, parts = self.by_hand | dict.fromkeys(changed_parts(self.draft, draft), now), parts_of(draft)
        return self.with_draft(draft).model_copy(update={"by_hand": {p: at for p, at in times.items() if p in parts}})

    def overwritten_by(self, draft: Definition, since: datetime) -> list[str]:
        """The parts that were changed by hand after a message was sent, and that its draft would change again."""
        return [part for part in changed_parts(self.draft, draft) if self.by_hand.get(part, since) > since]


class ReadBuilding(Intent):
    """Give the user's building conversation that is going on here, or else an empty one."""

    type: Literal["builder.read"] = "builder.read"
    which: Literal["here", "latest", "new"] = "here"


class ReadParts(Intent):
    """Give the agents and workflows that could be steps for a job, and what a draft's steps take and give."""

    type: Literal["builder.parts"] = "builder.parts"
    text: str
    session: str


class Parts(Value):
    agents: list[dict[str, Any]]
    workflows: list[str]
    draft: dict[str, Any] | None


class ConfirmSummary(Intent):
    """Go on from the summary to planning."""

    type: Literal["builder.confirm"] = "builder.confirm"
    session: str


class OpenAgent(Intent):
    """Take up the latest building conversation about one of the user's agents, or start one."""

    type: Literal["builder.open"] = "builder.open"
    heard: str
    name: str


class Answering(Intent):
    session: str
    heard: str


class Converse(Answering):
    """Reply in a building conversation, and leave its draft as it is."""

    type: Literal["builder.reply"] = "builder.reply"
    text: str
    stage: Literal["clarifying", "confirming"] | None = None
    summary: Summary = Summary()
    """Counts only with a stage."""
    leaves: bool = False


class Redraft(Answering):
    """Make or change the draft, check it, and show it."""

    type: Literal["builder.draft"] = "builder.draft"
    work: Design | Changes = Changes()
    visibility: Visibility | None = None
    by: str = ""
    """The role whose model wrote it. Such work is not taken if it brings faults."""
    is_second_try: bool = False


class SaveDraft(Answering):
    """Save the draft as an agent."""

    type: Literal["builder.save"] = "builder.save"
    publish: bool = False
    replace: bool = False
    """Even if the agent has been changed elsewhere."""
    visibility: Visibility | None = None


class RevertDraft(Answering):
    """Drop the draft's unsaved changes, so that it is the agent as that is now."""

    type: Literal["builder.revert"] = "builder.revert"
