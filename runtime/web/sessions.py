"""Turns a link into a session, and a session's cookie into a caller."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from runtime import passes
from runtime.channels import access, conversations, users
from runtime.channels.interface import ChannelOptions
from runtime.ids import short_id
from runtime.services import Services
from runtime.web.callers import Caller
from workers.changes import ConflictError, submit


class Sessions:
    def __init__(self, services: Services, address: str, channels: Mapping[str, ChannelOptions]) -> None:
        self._store = services.store
        self._channels = channels
        self.settings = services.settings
        self.address = address
        is_secure = address.startswith("https:")
        # Cookies know no ports, so each installation names its own.
        name = f"{'__Host-' if is_secure else ''}intentd-{short_id(services.home_id, str(services.home.path))}"
        self.cookie: dict[str, Any] = {"key": name, "secure": is_secure, "httponly": True, "samesite": "strict"}

    async def begin(self, link: str) -> Caller | None:
        """Uses the link up."""
        store = self._store
        if (held := await self._valid("signin", link)) is None:
            return None
        until = await store.now() + self.settings.session_ms
        session = await passes.issuing(store, "session", passes.Pass(user=held.user, account=held.account, until=until))
        with suppress(ConflictError):
            await submit(store, [*passes.ending("signin", held.user, link), *session.changes], frees_space=True)
            return Caller(held.user, session.token)
        return None

    async def end(self, caller: Caller) -> None:
        with suppress(ConflictError):
            await submit(self._store, passes.ending("session", caller.user, caller.session), frees_space=True)

    async def caller(self, session: str) -> Caller | None:
        if (held := await self._valid("session", session)) is None:
            return None
        store, user = self._store, held.user
        names, aliases = await asyncio.gather(
            users.names_of(store, [user]), access.aliases_of(store, user, held.account or user)
        )
        return Caller(user, session, "" if user == users.OWNER else names[user], held.account, aliases)

    async def user_of(self, account: str) -> str | None:
        """Whose chat account it is now, if it is let in."""
        channel, _, sender = account.partition(":")
        options = self._channels.get(channel)
        return await access.user_of(self._store, channel, options, sender) if options else None

    async def _valid(self, kind: passes.Kind, token: str) -> passes.Pass | None:
        if (held := await passes.found(self._store, kind, token)) is None:
            return None
        if held.account and await self.user_of(held.account) != held.user:
            return None
        if held.conversation and not await conversations.is_private(self._store, held.conversation, held.user):
            return None
        return held
