"""Runs one turn or task through the real agent, and keeps what a question needs to take it up again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from intents.base import Intent
from intents.origin import Origin
from roles.context import Exchange
from runtime.agent.routing import ToRole, answering_role
from runtime.agent.universal import Agent
from runtime.channels.turn_keys import turn_job, turn_key
from runtime.processor import answers, questions
from runtime.processor.reply import Part, render
from runtime.processor.work import Work
from runtime.services import Services
from runtime.testing.store import RecordStore
from workers.blobs import Blobs
from workers.journal import Journal, journal_key


@dataclass(frozen=True)
class Turn:
    """What came of one message or event."""

    role: str | None
    """The last role that ran."""
    intents: list[Intent]
    """The model's tool calls and what `post` returned, in the order in which they were taken."""
    reply: str
    """What the user is told."""
    text: str
    """The reply without its receipts."""
    question: str | None = None
    """What is now waiting for an answer."""
    roles: tuple[str, ...] = field(default=(), repr=False)
    """All that ran, in order."""


def joined(turns: Sequence[Turn]) -> Turn:
    return Turn(
        turns[-1].role if turns else None,
        [intent for turn in turns for intent in turn.intents],
        "\n\n".join(turn.reply for turn in turns if turn.reply),
        "\n\n".join(turn.text for turn in turns if turn.text),
        next((turn.question for turn in reversed(turns) if turn.question), None),
        tuple(role for turn in turns for role in turn.roles),
    )


@dataclass
class Job:
    origin: Origin
    at_ms: int
    history: tuple[Exchange, ...] = ()
    inputs: Mapping[str, Any] = field(default_factory=dict)
    in_task: bool = False
    to: ToRole | None = None
    reported: int = 0
    """How many intents earlier turns have shown. After an answer, a role runs from the top."""

    @property
    def id(self) -> str:
        return turn_job(self.origin.request_id)

    async def work(self, services: Services, store: RecordStore) -> Work:
        owner = turn_key(self.origin.request_id)
        return Work(
            services=services,
            library=services.loader.library,
            origin=self.origin,
            now_ms=self.at_ms,
            journal=Journal(self.id, owner, await store.hash(journal_key(self.id))),
            blobs=Blobs(store, owner),
            commit=store.commit,
            task=(self.origin.request_id, "role") if self.in_task else None,
        )

    async def run(self, work: Work, store: RecordStore) -> Turn:
        __tracebackhide__ = True
        assert self.to is not None
        question = None
        store.said.clear()
        try:
            await Agent(work, self.history, self.inputs).run(self.to.role, self.to.text, addressed=self.to.addressed)
        except questions.Park as park:
            question = park.question
        parts = work.unsaid()
        await store.commit(await answers.parking(work, question) if question else work.ending())
        parts = [*(Part("text", text) for text in store.said), *parts]
        intents, self.reported = work.intents[self.reported :], len(work.intents)
        return Turn(
            answering_role(work.roles),
            intents,
            render(parts),
            render(part for part in parts if part.kind == "text"),
            question.text if question else None,
            tuple(work.roles),
        )
