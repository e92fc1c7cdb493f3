"""Work that a request does by itself. It is no job, but rules, budgets and the audit trail apply as to any other."""

from collections.abc import Sequence
from uuid import uuid4

from intents.origin import Origin
from runtime.channels import users
from runtime.processor.work import Work
from runtime.services import Services
from runtime.web.callers import Caller
from runtime.web.common import promptly
from workers.blobs import Blobs
from workers.changes import Change, add, retire, submit
from workers.journal import Journal

_KEPT_MS = 3_600_000


async def work_for(
    services: Services, caller: Caller, text: str = "", user: str | None = None, *, unattended: bool = True
) -> Work:
    store, user, name = services.store, caller.speaking_as(user), uuid4().hex
    key = f"intentd:request:{name}"

    async def commit(changes: Sequence[Change], *, cancellable: bool) -> None:
        await submit(store, [*changes, add(key, {"live": 0}), retire(key, _KEPT_MS)])

    async with promptly():
        zone, now = await users.zone_of(store, user) or services.settings.timezone, await store.now()
    origin = Origin(
        user=user,
        conversation=users.own_conversation(user),
        zone=zone,
        request_id=name,
        request=text,
        home=services.home_id,
        unattended=unattended,
    )
    return Work(
        services=services,
        library=await services.loader.current(),
        origin=caller.signing(origin),
        now_ms=now,
        journal=Journal(name, key, {}),
        blobs=Blobs(store, key),
        commit=commit,
    )
