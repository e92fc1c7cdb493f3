"""Every kind of key that intentd writes, and whose it is. Export, erasure and backup all go by this one list.

A pattern is a regular expression for what follows `intentd:`. A key is a person's, whole, if one of its placeholders
names something of theirs: `{run}` one of their runs, `{conversation}` one that they have to themselves, and so on.
Of any other key, the items are theirs that `items` picks. A kind with neither is nobody's.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic_core import from_json

from runtime.channels import users

_PLACEHOLDERS = {
    "user": rf"{users.OWNER}|u-[a-z0-9]{{16}}",
    "conversation": ".+",
    **dict.fromkeys(("turn", "summary", "run", "request", "agent", "question", "file", "connection"), "[^:]+"),
}
_OF_JOBS = "has_keys|live|(used|taken):.*"
_OF_A_RUN = f"{_OF_JOBS}|listed|index|(wires|layout|size|left|started|joined):.*"
_ANSWER = re.compile(r"`/answer (\w+) no`\.$")


@dataclass
class Person:
    """The ids of what is theirs, by placeholder. They have several user ids once accounts have been linked."""

    user: set[str]
    conversation: set[str] = field(default_factory=set)
    turn: set[str] = field(default_factory=set)
    summary: set[str] = field(default_factory=set)
    """The turns, whoever's, after which something of theirs was summarised."""
    run: set[str] = field(default_factory=set)
    request: set[str] = field(default_factory=set)
    agent: set[str] = field(default_factory=set)
    question: set[str] = field(default_factory=set)
    file: set[str] = field(default_factory=set)
    connection: set[str] = field(default_factory=set)
    visited: set[str] = field(default_factory=set)
    """Every conversation that they have had a part in."""


class Seen(NamedTuple):
    """An item of a key, and the conversation that the key is about."""

    name: str
    value: Any
    conversation: str


Picks = Callable[[Person, Seen], bool]


@dataclass(frozen=True)
class Kind:
    pattern: str
    exported: str = ""
    """The part of an export that it goes in. Indexes, caches and secrets go in none."""
    items: Picks | None = None
    echoes: Picks | None = None
    """Items that are not the person's, but repeat their words. They are erased, and not exported."""
    lasting: bool = True
    """Whether a backup holds it."""
    bookkeeping: str = ""
    """A pattern of the fields that an export leaves out."""


class Found(NamedTuple):
    kind: Kind
    ids: dict[str, str]

    def is_of(self, person: Person) -> bool:
        return any(value in getattr(person, name) for name, value in self.ids.items())


def record(text: str) -> Any:
    """What follows a record's version."""
    return from_json(text.partition(" ")[2])


def _named(ids: str, read: Callable[[Seen], str] = lambda item: item.name) -> Picks:
    return lambda person, item: read(item) in getattr(person, ids)


def _value(item: Seen) -> str:
    return str(item.value)


def _has_no_speaker(person: Person, item: Seen) -> bool:
    return item.conversation in person.visited and not from_json(item.name).get("user")


def _is_summary(person: Person, item: Seen) -> bool:
    return item.conversation in person.visited and item.name == "exchange"


def _asks_approval(person: Person, item: Seen) -> bool:
    return (found := _ANSWER.search(from_json(item.name)["text"])) is not None and found[1] in person.question


_NOBODYS = (
    Kind("format"),
    Kind("lists:room:.+"),  # an item does not say who added it
    Kind("channel:[^:]+:(positions|passed-over)"),
    Kind("channel:[^:]+", lasting=False),
    Kind("workers", lasting=False),
    Kind("worker:[^:]+(:serves)?", lasting=False),
    Kind("answers:.+", lasting=False),
    Kind("addresses", lasting=False),
    Kind("metrics", lasting=False),
    Kind("connections:lock:.+", lasting=False),
)
_JOBS = (  # these hold ids, which go when a person's jobs are removed; so do the keys under `arq:`
    Kind("due"),
    Kind("leases"),
    Kind("chat:(line|summaries):.+"),
)
_ACCESS = (
    Kind("passes:(signin|session):{user}", lasting=False),
    Kind("link:.+", items=_named("user"), lasting=False),
    Kind("latest-link:{user}", lasting=False),
    Kind("connections:token:{connection}", lasting=False),
    Kind("connections:pace:{connection}:.*", lasting=False),
    Kind("connections", "connections", _named("user", lambda item: record(item.value)["user"])),
    Kind("pairings", items=_named("user", lambda item: users.named(item.name))),
    Kind("breakers", items=_named("user", lambda item: item.name.rpartition(" for ")[2])),
)
_BELONGINGS = (
    Kind("memories:{user}", "memories"),
    Kind("memories:{user}:(all|instructions|word:.+)"),
    Kind("lists:{user}", "lists"),
    Kind("schedules:{user}", "schedules"),
    Kind("schedules:room:.+", "schedules", _named("user", lambda item: record(item.value)["origin"]["user"])),
    Kind("workflows:{user}", "workflows"),
    Kind("last-workflow:{user}:.+", "workflows"),
    Kind("plan:{user}:.+", "plans"),
    Kind("plan-answers:{user}", "plans"),
    Kind("sample:{user}:.+"),
    Kind("destinations:(yes|no):{user}"),
    Kind("procedures:{user}"),
    Kind("procedures:{user}:[^:]+(:recorded)?", "procedures", bookkeeping="listed"),
    Kind("procedure-runs:{user}"),
    Kind("elements:{user}", "elements"),
    Kind("elements:{user}:order"),
    Kind("building:{user}", "builder"),
    Kind("building:{user}:(listed|about:.*)"),
    Kind("chat:building:.+", items=_named("user")),
    Kind("agents:{user}:(uses|createdAt|lastUsedAt|word:.+)"),
    Kind("agents:public:(uses|createdAt|lastUsedAt|word:.+)", items=_named("agent")),
    Kind("agents:commands", items=_named("agent", _value)),
    Kind("agents:cards", items=_named("agent")),
    Kind("agent:{agent}:runs(:{user})?", items=_named("run")),
    Kind("agent:{agent}", "agents"),
)
_WORK = (
    Kind("unanswered:{user}", items=_named("question", lambda item: item.name.partition(" ")[0])),
    Kind("question:{question}"),
    Kind("questions:.+", "questions", _named("user", lambda item: record(item.value)["user"])),
    Kind("reservations", items=_named("user", lambda item: from_json(item.value)["user"])),
    Kind("recordings:.+", items=_named("turn", lambda item: item.name.removeprefix("turn:"))),
    Kind("journal:turn:{turn}", "journals"),  # overheard.py deals with the history in it
    Kind("journal:summary:{summary}"),
    Kind("journal:task:{run}:.+", "journals"),
    Kind("journal:{request}", "journals"),
    Kind("request:{request}:blobs", "blobs"),
    Kind("request:{request}(:keys)?"),
    Kind("turn:{turn}:blobs", "blobs"),
    Kind("turn:{turn}:keys"),
    Kind("turn:{turn}", "turns", bookkeeping=_OF_JOBS),
    Kind("runs:(active|ended)(:{user})?", items=_named("run")),
    Kind("chat:runs:.+", items=_named("run")),
    Kind("run:{run}:blobs", "blobs"),
    Kind("run:{run}:keys"),
    Kind("run:{run}:(receipts|results)", "runs"),
    Kind("run:{run}", "runs", bookkeeping=_OF_A_RUN),
)
_TALK = (
    Kind("file:{file}", "files"),
    Kind("file-in:{file}"),
    Kind("undelivered", "conversations", _named("user", lambda item: from_json(item.name)["user"]), _asks_approval),
    Kind("outbox:[^:]+", items=_named("conversation")),
    Kind("channel:[^:]+:(places|stuck)", items=_named("conversation")),
    Kind("chat:info:{conversation}"),
    Kind(
        "chat:context:{conversation}",
        items=_named("user", lambda item: from_json(item.name).get("user", "")),
        echoes=_has_no_speaker,
    ),
    Kind("chat:summary:{conversation}", "conversations", echoes=_is_summary, bookkeeping="epoch"),
    Kind(
        "chat:log:{conversation}",
        "conversations",
        _named("user", lambda item: item.value["user"]),
        echoes=_named("question", lambda item: item.value.get("question", "")),
    ),
    Kind("chat:sent:{conversation}"),
    Kind("chat:members:{conversation}", items=_named("user")),
    Kind("conversations:{user}"),
)
_RECORDS = (
    Kind("usage:[^:]+", "usage", _named("user", lambda item: record(item.name)[0])),
    Kind("spent:[^:]+", items=_named("user", lambda item: item.name.rpartition(":")[2])),
    Kind("audit", "audit", _named("user", lambda item: from_json(item.value["e"])["user"])),
    Kind("zones:asked", items=_named("user")),
    Kind("zones", "profile", _named("user")),
    Kind("homes", "profile", _named("user")),
    Kind("users", "profile", _named("user")),
    Kind("accounts", "profile", _named("user", _value)),
)
KINDS = (*_NOBODYS, *_JOBS, *_ACCESS, *_BELONGINGS, *_WORK, *_TALK, *_RECORDS)
"""In the order of erasure. What tells whose a key is comes after that key, so an erasure can be taken up again."""


def _by_first_word() -> dict[str, list[tuple[re.Pattern[str], Kind]]]:
    groups = {name: f"(?P<{name}>{pattern})" for name, pattern in _PLACEHOLDERS.items()}
    found = defaultdict(list)
    for kind in KINDS:
        found[kind.pattern.partition(":")[0]].append((re.compile(kind.pattern.format_map(groups), re.DOTALL), kind))
    return found


_PATTERNS = _by_first_word()


def kind_of(key: str) -> Found | None:
    name = key.removeprefix("intentd:")
    for pattern, kind in _PATTERNS.get(name.partition(":")[0], ()):
        if match := pattern.fullmatch(name):
            return Found(kind, {name: value for name, value in match.groupdict().items() if value})
    return None


def is_lasting(key: str) -> bool:
    return (found := kind_of(key)) is None or found.kind.lasting
