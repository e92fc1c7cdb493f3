"""The state of one turn or task while it runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Protocol, Self

from intents.base import Intent
from intents.budget import Budget
from intents.origin import Origin
from intents.performer import Call, Outcome
from intents.recurrence import zone_of
from roles.context import Action
from runtime.channels.conversations import Choosable
from runtime.channels.turn_keys import turn_key
from runtime.guards.audit import Outcome as AuditOutcome
from runtime.guards.audit import recording
from runtime.guards.breakers import NO_BREAKERS, Breakers
from runtime.library.contents import Library
from runtime.processor.reply import Part
from workers.blobs import Blobs
from workers.changes import Change
from workers.claim import Claim, Lease
from workers.graph.layout import Header
from workers.graph.node import Node
from workers.journal import Journal

if TYPE_CHECKING:
    from runtime.services import Services

IN_DOUBT = "A write was under way, and may or may not have happened."
_SAID = "said"


class Commit(Protocol):
    async def __call__(self, changes: Sequence[Change], *, cancellable: bool) -> None: ...


@dataclass(slots=True, kw_only=True)
class Work:
    """A step's result reaches the journal in one of two ways.

    A *note* records what has happened, such as a read or a model's reply, and goes with the next commit.
    A *staged* step has changes that make it true. They commit together, with the reply as a rule.
    """

    services: "Services"
    library: Library
    origin: Origin
    now_ms: int
    journal: Journal
    blobs: Blobs
    commit: Commit | None
    """None in a dry run, which changes nothing."""
    payer: "Work | None" = None
    """For a dry run whose model calls count: the work that they are charged to."""
    lease: Lease | None = None
    task: tuple[str, str] | None = None
    """The run and the node, if this is a task."""
    node: Node | None = None
    stale: bool = False
    """After a conflict, reads are made again."""
    outside: bool = False
    personal: bool = False
    off_record: bool = False
    parts: dict[str, Part] = field(default_factory=dict)
    intents: list[Intent] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    performed: int = 0
    model_calls: int = 0
    write_in_doubt: bool = False
    write_failed: bool = False
    unsound: list[str] = field(default_factory=list)
    """Steps that a later attempt must not recall, should this one fail."""
    asked: Choosable | None = None
    """The question that its reply puts, for a channel to offer as buttons."""
    acting: list[tuple[str, Budget | None]] = field(default_factory=list)
    """The roles that are running, outermost first."""
    own_words: list[str] = field(default_factory=list)
    """What the user has written, beside the request."""
    trusted: set[str] = field(default_factory=set)
    """Destinations that are known not to come from outside, or whose source was approved."""
    found_links: set[str] = field(default_factory=set)
    _staged_audits: list[tuple[str, str, dict[str, str]]] = field(default_factory=list)
    _notes: dict[str, Any] = field(default_factory=dict)
    _staged: dict[str, Any] = field(default_factory=dict)
    _changes: list[Change] = field(default_factory=list)
    _certain: list[Change] = field(default_factory=list)

    @classmethod
    def of_claim(
        cls, services: "Services", claim: Claim, origin: Origin, now_ms: int, node: Node | None = None
    ) -> Self:
        """That of a task or, without a node, of the origin's turn."""
        return cls(
            services=services,
            library=services.loader.library,
            origin=origin,
            now_ms=now_ms,
            journal=claim.journal,
            blobs=node.blobs if node else Blobs(services.store, turn_key(origin.request_id)),
            commit=claim.commit,
            lease=claim.lease,
            task=(node.run, node.id) if node else None,
            node=node,
            stale=claim.conflicted,
            outside=node is not None and (node.outside or node.header.outside),
        )

    @property
    def now(self) -> datetime:
        return datetime.fromtimestamp(self.now_ms / 1000, zone_of(self.origin.zone))

    @property
    def run(self) -> Header | None:
        return self.node.header if self.node else None

    @property
    def chain(self) -> tuple[str, ...]:
        return (*self.origin.roles, *(name for name, _ in self.acting)) if self.acting else self.origin.roles

    @property
    def breakers(self) -> Breakers:
        return NO_BREAKERS if self.commit is None else self.services.breakers

    def onward(self) -> Origin:
        """The origin of work that this work starts."""
        return self.origin.model_copy(update={"roles": self.chain})

    async def clock(self) -> int:
        """The present moment, which `now` is not."""
        return self.now_ms if self.commit is None else await self.services.store.now()

    @property
    def has_effects(self) -> bool:
        return bool(self._changes)

    @property
    def has_acted(self) -> bool:
        return bool(self.actions or self._changes) or any(part.kind == "receipt" for part in self.parts.values())

    def recall(self, step: str) -> Any:
        return self._notes.get(step) or self.journal.recall(step)

    def note(self, step: str, entry: Any) -> None:
        self._notes[step] = entry

    def stage(self, step: str, entry: Any, changes: Sequence[Change]) -> None:
        self._staged[step] = entry
        self._changes += changes

    def also(self, changes: Sequence[Change]) -> None:
        """Changes that go with the next commit, even if the work fails."""
        self._certain += changes

    def audit(self, what: str, outcome: AuditOutcome | None, detail: str = "", error: str = "", **fields: str) -> None:
        """A staged step has no outcome yet: it is done if it is committed, and dropped if not."""
        if chain := self.chain:
            fields["role"] = chain[-1]
        if self.task:
            fields["run"], fields["task"] = self.task
        if outcome is None:
            self._staged_audits.append((what, detail, fields))
        else:
            self._certain.append(recording(self.services.settings, self.origin, what, outcome, detail, error, **fields))

    def _auditing_staged(self, outcome: AuditOutcome) -> list[Change]:
        settings = self.services.settings
        return [
            recording(settings, self.origin, what, outcome, detail, **more)
            for what, detail, more in self._staged_audits
        ]

    def erase(self, step: str) -> None:
        self._notes.pop(step, None)
        self._certain += self.journal.erasing([step])

    def say(self, step: str, part: Part) -> None:
        self.parts[step] = part

    def unsaid(self) -> list[Part]:
        """What there is to say, less what was said when this work last stopped for a question."""
        said = set(self.journal.recall(_SAID) or ())
        return [part for step, part in self.parts.items() if step not in said]

    def mark_said(self) -> None:
        self.stage(_SAID, list({*self.parts, *(self.journal.recall(_SAID) or ())}), ())

    def committed_receipts(self) -> list[Part]:
        """What has happened even if this work now fails."""
        said = set(self.journal.recall(_SAID) or ())
        entries = (self.recall(step) for step in dict.fromkeys([*self.journal, *self._notes]) if step not in said)
        return [Part("receipt", each["receipt"]) for each in entries if isinstance(each, dict) and each.get("receipt")]

    async def save(self, *, staged: bool = False, cancellable: bool = False) -> None:
        """Commit the notes, and the staged steps too if asked."""
        entries, certain, self._notes, self._certain = self._notes, self._certain, {}, []
        changes: list[Change] = []
        if staged:
            entries, changes, self._staged, self._changes = entries | self._staged, self._changes, {}, []
            certain, self._staged_audits = [*certain, *self._auditing_staged("done")], []
        if self.commit is not None:
            writes = [*certain, *self.blobs.saving(), *self.journal.writing(entries), *changes]
            await self.commit(writes, cancellable=cancellable or bool(changes))
        self.journal.wrote(entries)

    async def commit_now(self, changes: Sequence[Change], entries: dict[str, Any]) -> None:
        """Commit these and nothing else, so that nothing else is lost if a check refuses them."""
        if self.commit is not None:
            await self.commit([*changes, *self.journal.writing(entries)], cancellable=True)
        self.journal.wrote(entries)

    def ending(self) -> list[Change]:
        """All that is left to commit, for the job's last commit."""
        # A task that never needed its journal to resume has no use for one now.
        entries = self._notes | self._staged if self.journal or self.roles or _SAID in self._staged else {}
        return [
            *self._certain,
            *self.blobs.saving(),
            *self.journal.writing(entries),
            *self._changes,
            *self._auditing_staged("done"),
        ]

    def failing(self) -> list[Change]:
        """What to commit with a failure: the record of what happened, and nothing that was only staged."""
        for step in self.unsound if self.task else ():  # a failed turn is never tried again, only replayed
            self.erase(step)
        return [
            *self._certain,
            *self.journal.writing({} if self.blobs.discard() else self._notes),
            *self._auditing_staged("dropped"),
        ]


@dataclass(frozen=True, slots=True)
class Step(Call):
    """What a built-in performer is given."""

    work: Work
    name: str


@dataclass(frozen=True, slots=True)
class Staged(Outcome):
    """The outcome of a performer whose effect is a change to intentd's own store."""

    changes: Sequence[Change] = ()
    text: str = ""
    """Said to the user as plain text, as it confirms nothing."""
    outside: bool = False
    """Whether it holds stored text that once came from outside."""
    personal: bool = False
    """Whether it holds the user's memories."""
    off_record: bool = False
    """Models are never to be shown this turn."""
