from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from intents.base import Intent, Value
from intents.catalogue import Catalogue
from intents.chat import Attachment
from intents.events import Event

Read = Callable[[Intent], Awaitable[Any]]
"""Performs a `read` intent. Gives its output as the performer's output model, or else as plain data."""


class Action(Value):
    """Something that was done in an earlier turn."""

    type: str
    output: Any = None


class Exchange(Value):
    """One step of a conversation. A timer or a run's result has a reply and no request."""

    request: str = ""
    reply: str
    actions: tuple[Action, ...] = ()
    user: str = ""
    outside: bool = False
    personal: bool = False
    """Whether it drew on its user's memories."""


class Answer(Value):
    question: str
    text: str

    @property
    def yes(self) -> bool:
        return self.text == "yes"


@dataclass(frozen=True, kw_only=True)
class Context:
    """All that a role knows of the world. Every field has a default, so a test names only what it needs."""

    text: str = ""
    """What the role is asked: the message, or the task's description."""
    request: str = ""
    """The person's original words, which for a task are those that started the run."""
    now: datetime = datetime(2000, 1, 1, tzinfo=UTC)
    """When the request came in or its last question was answered, in the user's zone."""
    user: str = "owner"
    conversation: str = "default"
    private: bool = True
    addressed: bool = False
    """Whether this role was picked by name, by a /command or by a task."""
    in_task: bool = False
    history: tuple[Exchange, ...] = ()
    inputs: Mapping[str, Any] = field(default_factory=dict)
    """For a task: the outputs of its predecessors, by task id."""
    attachments: tuple[Attachment, ...] = ()
    answers: tuple[Answer, ...] = ()
    """The questions that this role has asked about this request, oldest first."""
    catalogue: Catalogue = field(default_factory=Catalogue)
    seed: str = ""
    """What `id_for` derives its ids from."""

    @property
    def event(self) -> Event | None:
        """What the role is running on, if it is not a message."""
        found = self.inputs.get("event")
        return Event(**found) if isinstance(found, dict) and found.keys() == {"name", "data"} else None

    @property
    def own_exchanges(self) -> list[Exchange]:
        """Those of the history that this user began."""
        return [each for each in self.history if each.request and each.user == self.user]

    def id_for(self, label: str) -> str:
        """An id of this request's own, the same each time the role runs on it."""
        return sha256(f"{self.seed}\n{label}".encode()).hexdigest()[:16]
