"""Who is let in. An account is CHANNEL:ID; several can be one user's."""

import secrets

from intents.base import Value
from runtime.channels import users
from runtime.channels.interface import ChannelOptions
from runtime.ids import short_id
from workers.changes import Change, command, expect_field, set_fields
from workers.records import Collection, Versioned
from workers.store import Store

ACCOUNTS = "intentd:accounts"
"""A hash from each account that has been paired or linked to its user."""
CODE_LASTS_MS = 3_600_000
_LINK_LASTS_MS = 600_000
_REMIND_AFTER_MS = 600_000
_MOST_WAITING = 50


class Pairing(Value):
    code: str
    account: str
    name: str
    conversation: str
    at: int
    """When the sender was last told the code."""


PAIRINGS = Collection("pairings", Pairing)


def _link_key(code: str) -> str:
    return f"intentd:link:{code.lower()}"


def _latest_link_key(user: str) -> str:
    return f"intentd:latest-link:{user}"


def offering_link(code: str, user: str) -> list[Change]:
    """Only a user's latest code counts, so that there is just one to withdraw."""
    return [
        command("SET", _link_key(code), user, "PX", _LINK_LASTS_MS),
        set_fields(_latest_link_key(user), {"code": code}),
        command("PEXPIRE", _latest_link_key(user), _LINK_LASTS_MS),
    ]


def withdrawing_link(user: str) -> Change:
    return command("DEL", _latest_link_key(user))


def using_link(code: str, user: str) -> list[Change]:
    return [expect_field(_latest_link_key(user), "code", code.lower()), withdrawing_link(user)]


async def maker_of_link(store: Store, code: str) -> str | None:
    user: str | None = await store.read("GET", _link_key(code))
    return user if user and await store.read("HGET", _latest_link_key(user), "code") == code.lower() else None


def new_code(length: int) -> str:
    """It has a digit, by which `pair CODE` and `link CODE` are told from ordinary speech."""
    return short_id(secrets.token_hex(16), length=length - 1) + secrets.choice("23456789")


def admitting(account: str, user: str) -> Change:
    return command("HSET", ACCOUNTS, account, user)


async def user_of(
    store: Store, channel: str, options: ChannelOptions, sender: str, room: str | None = None
) -> str | None:
    """None for a stranger."""
    if sender in options.owners:
        return users.OWNER
    known: str | None = await store.read("HGET", ACCOUNTS, f"{channel}:{sender}")
    is_listed = sender in options.users or room in options.rooms
    return known or (users.user_id(channel, sender) if is_listed else None)


async def accounts_of(store: Store, user: str) -> list[str]:
    return sorted(account for account, of in (await store.hash(ACCOUNTS)).items() if of == user)


async def aliases_of(store: Store, user: str, account: str) -> tuple[str, ...]:
    return tuple(sorted({users.named(each) for each in (account, *await accounts_of(store, user))}))


async def waiting(store: Store, now_ms: int) -> list[Versioned[Pairing]]:
    return [each for each in (await PAIRINGS.all(store)).values() if now_ms - each.value.at < CODE_LASTS_MS]


async def pairing(store: Store, account: str, name: str, conversation: str) -> tuple[str, list[Change]] | None:
    """The code to tell a stranger, and the changes that store it. None if they are to get no answer this time."""
    now, found = await store.now(), await PAIRINGS.all(store)
    stale = {each: old for each, old in found.items() if now - old.value.at >= CODE_LASTS_MS}
    own = None if account in stale else found.get(account)
    if (own and now - own.value.at < _REMIND_AFTER_MS) or (own is None and len(found) - len(stale) >= _MOST_WAITING):
        return None
    new = Pairing(
        code=own.value.code if own else new_code(8), account=account, name=name, conversation=conversation, at=now
    )
    dropping = [change for each, old in stale.items() if each != account for change in PAIRINGS.drop(each, old.version)]
    return new.code, [*dropping, *PAIRINGS.put(account, new, found[account].version if account in found else 0)]
