"""For each user, the questions that they can answer, from all conversations."""

import asyncio
from contextlib import suppress

from runtime.processor.questions import Question, questions_in
from workers.changes import Change, ConflictError, command, expect_version, submit
from workers.store import Store

_CHECKED_AT_ONCE = 100


def listing(question: Question) -> list[Change]:
    return [command("ZADD", key, question.asked, _entry(question)) for key in _keys(question)]


def unlisting(question: Question) -> list[Change]:
    return [command("ZREM", key, _entry(question)) for key in _keys(question)]


async def page(store: Store, user: str, offset: int, limit: int, newest_first: bool) -> tuple[list[Question], int]:
    """With how many there are. A cancelled run takes its questions with it, and leaves their entries to this."""
    key, order = _key(user), ("REV",) if newest_first else ()
    while True:
        entries = await store.read("ZRANGE", key, offset, offset + max(limit, _CHECKED_AT_ONCE) - 1, *order)
        places = [(questions_in(conversation), name) for name, _, conversation in (e.partition(" ") for e in entries)]
        found = await asyncio.gather(*(records.get(store, name) for records, name in places))
        if all(found):
            return [each.value for each in found[:limit] if each], await store.read("ZCARD", key)
        removals: list[Change] = []
        for entry, (records, name), record in zip(entries, places, found, strict=True):
            if record is None:
                removals += [expect_version(records.key, name, 0), command("ZREM", key, entry)]
        with suppress(ConflictError):  # a retry has asked it again
            await submit(store, removals, frees_space=True)


def _keys(question: Question) -> list[str]:
    return [_key(user) for user in question.approvers or (question.user,)]


def _key(user: str) -> str:
    return f"intentd:unanswered:{user}"


def _entry(question: Question) -> str:
    return f"{question.id} {question.conversation}"
