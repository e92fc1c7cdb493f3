"""What lets a browser in: a link, which counts once, and the session that it is exchanged for.

A token is KIND-SECRET-USER. Only its hash is stored, among its user's others, so one deletion ends them all.
"""

import asyncio
import re
import secrets
from hashlib import sha256
from typing import Literal, NamedTuple
from urllib.parse import quote

from intents import limits
from intents.base import Value
from workers.changes import Change, command
from workers.records import Collection
from workers.store import Store

Kind = Literal["signin", "session"]

LINK_MINUTES = 10
_ADDRESSES = "intentd:addresses"
"""Where each daemon's console is, by the id of its home. A worker's own settings may not say."""
_TOKEN = re.compile(r"(signin|session)-[0-9a-f]{40}-([a-z0-9-]{1,40})")


class Pass(Value):
    user: str
    account: str = ""
    """The chat account that asked for it. It is good only while that account is this user's."""
    conversation: str = ""
    """Where a link was said. It is good only while nobody else can read that."""
    until: int


class Issued(NamedTuple):
    token: str
    changes: list[Change]


def _passes(kind: Kind, user: str) -> Collection[Pass]:
    return Collection(f"passes:{kind}:{user}", Pass)


def _digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()


async def issuing(store: Store, kind: Kind, new: Pass) -> Issued:
    """Those that have expired go, and so do the oldest beyond the limit."""
    passes, token = _passes(kind, new.user), f"{kind}-{secrets.token_hex(20)}-{new.user}"
    held, now = await asyncio.gather(passes.all(store), store.now())
    ends = sorted(((each.value.until, digest) for digest, each in held.items()), reverse=True)
    stale = [digest for place, (until, digest) in enumerate(ends, 1) if until <= now or place >= limits.SIGN_INS]
    return Issued(
        token,
        [
            *(command("HDEL", passes.key, digest) for digest in stale),
            *passes.put(_digest(token), new, 0),
            command("PEXPIREAT", passes.key, max([new.until, *(until for until, _ in ends)])),
        ],
    )


async def found(store: Store, kind: Kind, token: str) -> Pass | None:
    if not (parts := _TOKEN.fullmatch(token)) or parts[1] != kind:
        return None
    held, now = await asyncio.gather(_passes(kind, parts[2]).get(store, _digest(token)), store.now())
    return held.value if held and now < held.value.until else None


def ending(kind: Kind, user: str, token: str) -> list[Change]:
    """Of several commits that hold these, one goes through."""
    return _passes(kind, user).drop(_digest(token), 1)


def ending_all(user: str) -> Change:
    return command("DEL", _passes("signin", user).key, _passes("session", user).key)


async def new_link(
    store: Store, address: str, user: str, *, account: str = "", conversation: str = "", page: str | None = None
) -> tuple[str, list[Change]]:
    """The token is in the fragment, which neither a proxy's log nor a chat platform's preview is sent."""
    until = await store.now() + LINK_MINUTES * 60_000
    link = await issuing(store, "signin", Pass(user=user, account=account, conversation=conversation, until=until))
    return f"{address}/sign-in{f'?next={quote(page)}' if page else ''}#{link.token}", link.changes


def announcing(home: str, address: str) -> Change:
    return command("HSET", _ADDRESSES, home, address)


async def address_of(store: Store, home: str) -> str | None:
    address: str | None = await store.read("HGET", _ADDRESSES, home)
    return address
