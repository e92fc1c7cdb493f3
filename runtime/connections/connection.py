"""One account in use, and how a performer gets the right one."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from secrets import token_hex
from typing import Generic

from pydantic import SecretStr

from intents.errors import PermanentError
from intents.origin import Origin
from intents.wording import one_line
from roles.context import Exchange
from runtime.channels.users import OWNER, home_of
from runtime.connections.records import RECORDS, Record, connect_command, place, save
from runtime.connections.service import AccountT, Service
from runtime.guards import secrecy
from runtime.processor.work import Step
from runtime.services import Services
from workers.changes import Change, ConflictError, submit


class NotConnectedError(PermanentError):
    pass


class Connection(Generic[AccountT]):
    def __init__(self, services: Services, service: Service[AccountT], record: Record, saved: bool = True) -> None:
        self.services = services
        self.settings = services.settings
        self.service = service
        self.record = record
        self.account = service.account_from(record.values)
        self._saved = saved
        if saved or record.user == OWNER:  # or a member could have any word hidden from everyone, by trying it
            secrecy.learn(self.account)

    @property
    def secrets(self) -> list[str]:
        return [value.get_secret_value() for _, value in self.account if isinstance(value, SecretStr)]

    async def expire(self, reason: str) -> PermanentError:
        """Call it when the service refuses the account, and raise what it returns. Its user is told once."""
        reason = one_line(secrecy.without_secrets(reason), 300).rstrip(".") or "no reason was given"
        if not self._saved:
            return PermanentError(f"{self.service.title} refused it: {reason}.")
        store, expired = self.services.store, self.record.model_copy(update={"expired": reason})
        while (found := await RECORDS.get(store, expired.place)) and found.value == self.record:
            with suppress(ConflictError):
                await submit(store, [*RECORDS.put(expired.place, expired, found.version), *await self._alert(expired)])
        return PermanentError(_remedy(self.service.title, expired))

    async def _alert(self, expired: Record) -> list[Change]:
        home = await home_of(self.services.store, expired.user)
        origin = Origin(user=expired.user, conversation=home, request_id=f"expired-{expired.id}")
        notice = Exchange(reply=f"⚠ {_remedy(self.service.title, expired)}", user=expired.user, outside=True)
        return self.services.conversations.saying(origin, notice)


def _remedy(title: str, record: Record) -> str:
    return (
        f"The connection to {title} has expired or was revoked ({record.expired}). "
        f"To connect it again, run `{record.command}` where intentd runs."
    )


async def connection_for(step: Step, *wanted: Service[AccountT]) -> Connection[AccountT]:
    """The user's own connection to the first of these services that has one, or else a shared one.

    Their own is passed over where others can read along. An expired one is never passed over for a shared one, as
    the work would then be done in somebody else's account.
    """
    services, user = step.work.services, step.origin.user
    for holder in _holders(step):
        held = await _held(services, holder, wanted)
        for service, record in held:
            if not record.expired:
                step.work.personal |= not record.shared
                return Connection(services, service, record)
        if held:
            raise PermanentError(_remedy(held[0][0].title, held[0][1]))
    commands = " or ".join(f"`{connect_command(each.name, user, not step.origin.private)}`" for each in wanted)
    titles = " or ".join(each.title for each in wanted)
    if step.origin.private:
        raise NotConnectedError(f"You have no connection to {titles}. Run {commands} where intentd runs.")
    raise NotConnectedError(
        f"Others can read along here, so I use only a shared connection, and there is none to {titles}. "
        f"Ask me where nobody else is reading, or share one with {commands}."
    )


async def connection_where(
    step: Step, service: Service[AccountT], fits: Callable[[AccountT], bool]
) -> Connection[AccountT] | None:
    """As `connection_for`, among the accounts that fit, for work that can also do without one."""
    services = step.work.services
    held = await asyncio.gather(*(RECORDS.get(services.store, place(service.name, each)) for each in _holders(step)))
    for record in (each.value for each in held if each):
        if fits(service.account_from(record.values)):
            if record.expired:
                raise PermanentError(_remedy(service.title, record))
            step.work.personal |= not record.shared
            return Connection(services, service, record)
    return None


def _holders(step: Step) -> tuple[str | None, ...]:
    return (step.origin.user, None) if step.origin.private else (None,)


async def _held(
    services: Services, holder: str | None, wanted: tuple[Service[AccountT], ...]
) -> list[tuple[Service[AccountT], Record]]:
    found = [(each, await RECORDS.get(services.store, place(each.name, holder))) for each in wanted]
    return [(service, stored.value) for service, stored in found if stored]


async def connect(
    services: Services, service: Service[AccountT], user: str, shared: bool, values: dict[str, str]
) -> Record:
    """Tries the values, and only then saves them in place of any earlier connection."""
    record = Record(
        service=service.name, user=user, shared=shared, since=datetime.now(UTC), id=token_hex(8), values=values
    )
    label = await service.check(Connection(services, service, record, saved=False))
    secrecy.learn(service.account_from(values))
    record = record.model_copy(update={"label": one_line(secrecy.without_secrets(label))})
    await save(services.store, record)
    return record
