"""Finds what is one person's, by reading through the whole store."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from pydantic_core import from_json

from intents.wording import one_line, suggest
from runtime.backup.kinds import KINDS, Found, Kind, Person, Picks, Seen, kind_of, record
from runtime.backup.server import Server
from runtime.backup.values import Item, Part, items_of, parts_of
from runtime.channels import access, conversations, users
from runtime.connections.records import RECORDS
from runtime.guards import audit
from runtime.home import SetupError
from runtime.processor.questions import questions_in
from runtime.saved.records import HEAD
from workers.journal import journal_key

_OWNERS: dict[str, tuple[str, Callable[[str], str]]] = {
    "turn": ("user", str),
    "run": ("user", str),
    "agent": (HEAD, lambda head: record(head)["author"]),
}
"""For what is kept as one hash: the field that says whose it is."""


class Holding(NamedTuple):
    """A key that has something of a person's."""

    key: str
    kind: Kind
    items: list[Part] | None
    """None if all of it is theirs."""


async def ids_of(server: Server, name: str) -> tuple[str, set[str]]:
    """The user that a name means, and all their ids: what an account had before it was linked keeps its old one."""
    accounts = await server.store.hash(access.ACCOUNTS)
    user = accounts.get(name) or users.named(name)
    former = {users.named(account) for account, of in accounts.items() if of == user}
    return user, {user} | (former - set(accounts.values()))


async def nothing_found(server: Server, name: str) -> SetupError:
    known = await users.names_of(server.store, await server.call("HKEYS", "intentd:users"))
    hint = suggest(name, known.values()) or " Give a name as the API has it, CHANNEL:ID, or an internal id."
    return SetupError(f"Nothing is stored for '{one_line(name)}'.{hint}")


async def person_with(server: Server, ids: set[str]) -> Person:
    person, present = Person(ids), defaultdict[str, set[str]](set)
    async for keys in server.keys(["intentd:"]):
        await _note_owned(server, keys, person)
        for key in keys:
            await _note_talk(server, key, person, present)
    person.summary |= person.turn
    person.visited = {conversation for conversation, who in present.items() if who & ids}
    person.conversation = {conversation for conversation in person.visited if present[conversation] <= ids}
    person.connection = {each.id for _, each in (await RECORDS.all(server.store)).values() if each.user in ids}
    async for _, fields in items_of(server, audit.KEY):  # it outlasts settled questions, and names requests' work
        if (entry := from_json(fields["e"]))["user"] in ids:
            person.request.add(entry["turn"])
            if entry["what"] in ("approval", "question") and entry["outcome"] == "asked":
                person.question.add(entry["detail"].partition(" ")[0])
    return person


async def _note_owned(server: Server, keys: list[str], person: Person) -> None:
    for what, (field, owner_in) in _OWNERS.items():
        roots = [key for key in keys if key.rpartition(":")[0] == f"intentd:{what}"]
        for key, stored in zip(roots, await server.each([("HGET", key, field) for key in roots]), strict=True):
            if stored and owner_in(stored) in person.user:
                getattr(person, what).add(key.rpartition(":")[2])


async def _note_talk(server: Server, key: str, person: Person, present: dict[str, set[str]]) -> None:
    if key.startswith(members := conversations.key("members", "")):
        present[key.removeprefix(members)].update(await server.call("SMEMBERS", key))
    elif key.startswith(log := conversations.key("log", "")):
        async for _, message in items_of(server, key):
            present[key.removeprefix(log)].add(message["user"])
            if message["user"] in person.user and "file" in message:
                person.file.add(message["file"])
    elif key.startswith(summary := journal_key("summary:")):
        if any(user in past for past in await server.call("HVALS", key) for user in person.user):
            person.summary.add(key.removeprefix(summary))
    elif key.startswith(questions_in("").key):
        async for question, stored in items_of(server, key):
            if record(stored)["user"] in person.user:
                person.question.add(question)


async def holdings(server: Server, person: Person, *, with_echoes: bool) -> list[Holding]:
    """In the order of their kinds."""
    found: dict[str, Holding] = {}
    async for keys in server.keys(["intentd:"]):
        for key in keys:
            if (match := kind_of(key)) is None:
                continue
            pickers = [each for each in (match.kind.items, match.kind.echoes if with_echoes else None) if each]
            if match.is_of(person):
                found[key] = Holding(key, match.kind, None)
            elif pickers and (parts := [part async for part in _picked(server, key, match, person, pickers)]):
                found[key] = Holding(key, match.kind, parts)
    order = {kind.pattern: place for place, kind in enumerate(KINDS)}
    return sorted(found.values(), key=lambda each: (order[each.kind.pattern], each.key))


async def _picked(server: Server, key: str, match: Found, person: Person, pickers: list[Picks]) -> AsyncIterator[Part]:
    def is_picked(item: Item) -> bool:
        return any(picks(person, Seen(*item, match.ids.get("conversation", ""))) for picks in pickers)

    async for part in parts_of(server, [key]):
        if part.type != "stream-end" and (items := list(filter(is_picked, part.items))):
            yield part._replace(items=items)
